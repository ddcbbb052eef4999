/* A perf event's use of its counter, and the user page that describes it. The arithmetic is that
 * of Linux's arch/x86/events/core.c. */
#ifndef VPMU_COUNTER_H
#define VPMU_COUNTER_H

#include "machine.h"

void counter_start(struct event *event, int32_t counter);
void counter_stop(struct event *event);

/* Takes what the counter has counted into the event's count. */
void counter_collect(struct event *event);

/* Serves the interrupt of a counter that has passed zero. */
void counter_rewind(struct event *event);

/* Events until the counter passes zero; not positive once it has. */
int64_t counter_headroom(const struct event *event);

union user_page *counter_page(const struct event *event);
void counter_publish(const struct event *event);

/* The task has gone into the real kernel; later, perhaps, another thread runs in its place. */
void counter_note_sleep(struct task *task, bool gave_way);
void counter_note_waking(struct task *task);

#endif
