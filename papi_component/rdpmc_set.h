/* An event set: counts since start or reset, read with as few instructions and lines as can be. */
#ifndef RDPMC_SET_H
#define RDPMC_SET_H

#include "rdpmc_group.h"

#define RDPMC_LINE_BYTES 64

/* What the last full read learnt from an event's page. It holds while the lock is unchanged. */
struct rdpmc_slot {
    long long value; /* the result, where PAPI fetches it */
    const papi_rdpmc_page_t *page;
    uint32_t lock, ecx;
    uint64_t raw;   /* the counter's value then */
    uint64_t count; /* and the count that it stood for */
};

#define RDPMC_SLOT_STRIDE (sizeof(struct rdpmc_slot) / sizeof(long long))

enum rdpmc_state {
    RDPMC_STOPPED,
    RDPMC_RUNNING,
    RDPMC_LOST /* counts were missed; reads fail until a reset */
};

/* Takes the address of a closed event's page, and tells inline readers "not on a counter". */
struct rdpmc_blank {
    papi_rdpmc_page_t page;
    struct rdpmc_blank *next;
};

struct rdpmc_set {
    /* A one-event read touches this line of the set and no other. */
    _Alignas(RDPMC_LINE_BYTES) uintptr_t stack_bottom; /* of the owning thread */
    uint32_t fast_bytes; /* stack_bytes while the fast path applies, else 0 */
    uint32_t slot_bytes; /* of the slots in use */
    uint64_t mask;
    struct rdpmc_slot slots[RDPMC_GROUP_MAX];

    uint64_t base[RDPMC_GROUP_MAX];      /* the kernel's total at start or reset */
    uint64_t time_lost[RDPMC_GROUP_MAX]; /* and its time without a counter */
    const char *loss;                    /* why it is RDPMC_LOST */
    uintptr_t thread;                    /* that opened the group; 0 in a forked child */
    pid_t thread_id; /* a thread's address is reused after it exits; its id is not */
    enum rdpmc_state state;
    papi_rdpmc_fence_t fence;
    enum rdpmc_domain domain;
    uint32_t count;
    bool allow_syscall;
    bool bound; /* an inline reader may point at the group's pages */
    const char *names[RDPMC_GROUP_MAX];
    uint32_t stack_bytes;
    struct rdpmc_group group;
    struct rdpmc_blank *blanks;
    struct rdpmc_set *next;
};

/* Opens the named events for the calling thread, in place of the set's present ones. */
int rdpmc_set_assign(struct rdpmc_set *set, const char *const *names, uint32_t count,
                     struct rdpmc_error *error);
int rdpmc_set_choose_domain(struct rdpmc_set *set, enum rdpmc_domain domain,
                            struct rdpmc_error *error);
void rdpmc_set_choose_fence(struct rdpmc_set *set, papi_rdpmc_fence_t fence);

int rdpmc_set_start(struct rdpmc_set *set, struct rdpmc_error *error);
void rdpmc_set_stop(struct rdpmc_set *set);

/* Zeroes the counts. If they were lost, it gets the counters back first. */
int rdpmc_set_reset(struct rdpmc_set *set, struct rdpmc_error *error);

/* Fills each slot's value. -ESTALE: counts were lost. -EINVAL: this is not the set's thread. */
int rdpmc_set_read(struct rdpmc_set *set, struct rdpmc_error *error);

/* Points an inline reader at a running set, in the order of its slots. */
int rdpmc_set_bind(struct rdpmc_set *set, papi_rdpmc_reader_t *reader, struct rdpmc_error *error);

/* Gives back all that the set holds. Its inline readers end here. */
void rdpmc_set_release(struct rdpmc_set *set);

/* Releases the sets that threads left behind. */
void rdpmc_set_release_all(void);

/* False if Linux has touched a counter since the last full read. */
PAPI_RDPMC_INLINE bool rdpmc_set_read_slots(struct rdpmc_set *set, papi_rdpmc_fence_t fence)
{
    struct rdpmc_slot *slot = set->slots;
    const char *const end = (char *)slot + set->slot_bytes;

    papi_rdpmc_fence(fence);
    do {
        /* Before, because a stale index can fault. After, because it can go stale in between. */
        if (__builtin_expect(slot->page->lock != slot->lock, 0))
            return false;

        const uint64_t raw = papi_rdpmc_raw(slot->ecx);
        if (__builtin_expect(slot->page->lock != slot->lock, 0))
            return false;

        const uint64_t count = slot->count + ((raw - slot->raw) & set->mask);
        slot->value = (long long)count;
    } while ((char *)++slot != end);
    papi_rdpmc_fence(fence);
    return true;
}

/* The usual case of rdpmc_set_read; call that if this is false. It knows the owner by its stack,
 * since asking for the thread's identity would cost one more cache line. */
PAPI_RDPMC_INLINE bool rdpmc_set_read_fast(struct rdpmc_set *set)
{
    uintptr_t stack;

    __asm__("mov %%rsp, %0" : "=r"(stack));
    return __builtin_expect(stack - set->stack_bottom < set->fast_bytes, 1) &&
           rdpmc_set_read_slots(set, PAPI_RDPMC_FENCE_LFENCE);
}

#endif
