/* When a stopped set may keep its counters, so that it starts again without a system call.
 *
 * It must not change anyone else's counts. So it parks only if it leaves half of the general
 * counters, and nobody else uses one. It gives way before any event is opened in the process. */
#ifndef PARKING_H
#define PARKING_H

#include "hot_set.h"

/* The set that this thread started last, served or not, for each kind but HOT_OTHER_KIND. */
void parking_note_start(int set, enum hot_kind kind);

/* Whether that set is still running, and counts this thread. */
bool parking_thread_runs(enum hot_kind kind);

/* Starts the counters of a served set, and decides whether its stop may park it. */
int parking_start_counters(struct hot_set *hot, struct rdpmc_error *error);

/* The same for a set that stays stopped; false, with nothing started, where no set may park. */
bool parking_take_counters(struct hot_set *hot);

/* Parks such a set if it may, and otherwise really stops it. */
void parking_park(struct hot_set *hot);

/* For a set that has just been parked, although its `review_at` has come. */
void parking_review(struct hot_set *hot);

/* Really stops the set if it is parked, and has a running one's stop ask again. */
void parking_release(struct hot_set *hot);

/* The same for the sets that this thread started. */
void parking_release_own(void);

/* For a parked set that its thread has marked as running, and that cannot go on as it is. */
void parking_undo_start(struct hot_set *hot);

/* No set parks again, in any thread. */
void parking_forbid(void);

#endif
