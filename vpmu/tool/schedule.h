/* Decides which of a task's groups are on the counters, as Linux does. */
#ifndef VPMU_SCHEDULE_H
#define VPMU_SCHEDULE_H

#include "machine.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name being declared. */
#define FOR_EACH_EVENT(each, task)                                                                 \
    for (struct event *each = (task)->events; each; each = each->next)

/* The leader comes first. */
#define FOR_EACH_MEMBER(each, leader)                                                              \
    for (struct event *each = (leader); each; each = schedule_next_member(each))
/* NOLINTEND(bugprone-macro-parentheses) */

struct event *schedule_next_member(const struct event *member);

/* Whether the group, with one more event, would fit a PMU that nobody else uses. */
bool schedule_could_fit(struct event *leader, const struct model *added);

/* Takes every group off the counters, and puts back those that fit. */
void schedule_task(struct task *task);

/* Takes an event off its counter; a leader takes its group along. */
void schedule_out(struct event *event);

/* Counts a task's work, and multiplexes when that is due. True if an instruction counter ran. */
bool schedule_advance(struct task *task, const struct tallies *work);

#endif
