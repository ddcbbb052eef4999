/* The life of a perf event. An operation on an event also reaches those inherited from it. */
#ifndef VPMU_EVENT_H
#define VPMU_EVENT_H

#include "machine.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name being declared. */
#define FOR_EACH_SLOT(each)                                                                        \
    for (struct event *each = machine.events; each < machine.events + machine.events_end; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Copies a description into a free slot, at the end of its task's list and not yet scheduled.
 * Without a leader it leads itself. NULL if the table is full. */
struct event *event_create(const struct event *description);
void event_destroy(struct event *event);

void event_enable(struct event *event);
void event_disable(struct event *event);
void event_reset(struct event *event);
struct reading event_read(struct event *event);

/* Ends an event with its task. An inherited one leaves its count to its parent, and is freed. */
void event_retire(struct event *event);

#endif
