/* What is kept of some calls of one region. Its memory does not grow with their number. */
#ifndef CALL_SUMS_H
#define CALL_SUMS_H

#include "median.h"
#include "region_call.h"

struct event_sums {
    const struct modelled_event *event;
    struct median of[AUDIT_FIGURES];
    struct median wrong[AUDIT_CAUSES]; /* the truth of wrong calls, with what each reported */
    uint64_t foreign_calls, wrong_first_calls;
    double unseen;
    struct miss_table misses; /* of the event: tally is 0, and the counts are its own */
};

/* It starts zeroed. */
struct call_sums {
    struct median syscalls;
    struct tallies work; /* the program's */
    uint32_t traits;
    const char *set_up;
    LIST(struct event_sums) events;
};

/* `call` has been judged. `is_first`: of this region in its thread. */
void call_sums_add(struct call_sums *sums, const struct region_call *call, bool is_first);
void call_sums_merge(struct call_sums *sums, const struct call_sums *other);

/* NULL if no call had that event. */
struct event_sums *call_sums_of(const struct call_sums *sums, const struct modelled_event *event);

/* It can be used again. */
void call_sums_free(struct call_sums *sums);

#endif
