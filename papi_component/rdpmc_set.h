/* A group of counters that belongs to one thread, and their counts since start or reset. */
#ifndef RDPMC_SET_H
#define RDPMC_SET_H

#include "rdpmc_blanks.h"

#define RDPMC_LOST_COUNTER                                                                         \
    "counts were missed: Linux took a counter away, or the thread moved to another kind of core"
#define RDPMC_LOST_AT_FORK "the counters stayed with the parent at fork"
#define RDPMC_LOST_REMEDY "PAPI_reset starts counting again"

/* The count is `total - base`. */
struct rdpmc_tally {
    const papi_rdpmc_page_t *page; /* NULL if it takes a system call */
    uint64_t base;
    uint64_t time_lost; /* the event's time without a counter, as of the start */
    uint64_t total;
    uint64_t raw; /* a bare counter's last value */
};

enum rdpmc_state {
    RDPMC_STOPPED,
    RDPMC_RUNNING,
    RDPMC_LOST /* counts were missed; reads fail until a reset */
};

struct rdpmc_set {
    uintptr_t thread; /* that opened the group; 0 in a forked child, and once it has exited */
    enum rdpmc_state state;
    papi_rdpmc_fence_t fence;
    uint32_t count;
    bool is_bare, allow_syscall;
    bool has_usual_counters; /* Linux's own, of the usual width, which rdpmc reads */
    bool bound;              /* an inline reader may point at the group's pages, or at its blanks */
    struct rdpmc_tally tallies[RDPMC_GROUP_MAX];

    const char *loss; /* why it is RDPMC_LOST */
    enum rdpmc_domain domain;
    const char *names[RDPMC_GROUP_MAX];
    struct rdpmc_page_key keys[RDPMC_GROUP_MAX];
    struct rdpmc_group group;
    struct rdpmc_blank *blanks;
    struct rdpmc_set *next;
};

/* Opens the named events for the calling thread, in place of the set's present ones. */
int rdpmc_set_assign(struct rdpmc_set *set, const char *const *names, uint32_t count,
                     struct rdpmc_error *error);
int rdpmc_set_choose_domain(struct rdpmc_set *set, enum rdpmc_domain domain,
                            struct rdpmc_error *error);

int rdpmc_set_start(struct rdpmc_set *set, struct rdpmc_error *error);
void rdpmc_set_stop(struct rdpmc_set *set);

/* Zeroes the counts. If they were lost, it gets the counters back first. */
int rdpmc_set_reset(struct rdpmc_set *set, struct rdpmc_error *error);

/* Brings each tally up to date; if that fails, rdpmc_set_explain says why. */
bool rdpmc_set_sample(struct rdpmc_set *set);

/* -ESTALE: counts were lost. -EINVAL: this is not the set's thread. */
int rdpmc_set_explain(const struct rdpmc_set *set, struct rdpmc_error *error);

/* Points an inline reader at a running set, in the order of its counters. */
int rdpmc_set_bind(struct rdpmc_set *set, papi_rdpmc_reader_t *reader, struct rdpmc_error *error);

/* Gives back all that the set holds. Its inline readers end here. */
void rdpmc_set_release(struct rdpmc_set *set);

/* Releases the sets that threads left behind. */
void rdpmc_set_release_all(void);

PAPI_RDPMC_INLINE bool rdpmc_set_is_usual(const struct rdpmc_set *set)
{
    return set->thread == papi_rdpmc_thread() && set->state == RDPMC_RUNNING &&
           set->has_usual_counters;
}

/* The counts in the usual case, in fewer steps than rdpmc_set_sample; call that if this fails.
 * Linux schedules a group as one, so the first event's time lost stands for all. */
PAPI_RDPMC_INLINE bool rdpmc_set_read_usual(const struct rdpmc_set *set, long long *counts)
{
    const struct rdpmc_tally *tally = set->tallies, *const end = tally + set->count;

    if (!rdpmc_set_is_usual(set) || set->fence != PAPI_RDPMC_FENCE_LFENCE ||
        tally->page->time_enabled - tally->page->time_running != tally->time_lost)
        return false;
    papi_rdpmc_fence(PAPI_RDPMC_FENCE_LFENCE);
    do {
        uint64_t total;

        if (!papi_rdpmc_sample_total(tally->page, &total))
            return false;
        *counts++ = (long long)(total - tally->base);
    } while (++tally != end);
    papi_rdpmc_fence(PAPI_RDPMC_FENCE_LFENCE);
    return true;
}

#endif
