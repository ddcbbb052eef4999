/* The regions. As in LIKWID they are kept for each CPU and group; here also for each thread, so
 * that only one thread writes each, and a start or a stop takes no lock. */
#ifndef LIKWID_REGION_TABLE_H
#define LIKWID_REGION_TABLE_H

#include "plan.h"

#define MARKER_LINE_BYTES 64
#define MARKER_BUCKET_BITS 7
#define MARKER_SPARE_REGIONS 16
#define MARKER_FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define MARKER_FNV_PRIME UINT64_C(0x100000001b3)

struct marker_totals {
    uint64_t ticks;
    uint32_t calls;
    uint32_t signature; /* of the counters at the last stop; see add_counts */
    uint64_t counts[];  /* by value */
};

/* With four values, a start touches its first line and a stop its first two. */
struct marker_region {
    _Alignas(MARKER_LINE_BYTES) uintptr_t thread; /* 0 while it is free */
    uint64_t key;
    uint64_t started; /* in ticks */
    uint32_t turn;    /* of its start; 0 unless it is open */
    uint32_t opening; /* of the thread's own counters, at its start */
    /* The values at its start, and straight after them the totals. */
    uint64_t
        words[RDPMC_GROUP_MAX + sizeof(struct marker_totals) / sizeof(uint64_t) + RDPMC_GROUP_MAX];

    struct marker_region *children[2]; /* of the same bucket, by the key's next bit */
    struct marker_region *earlier;     /* of the same table */
    uint64_t first_used;               /* in ticks */
    uint64_t shared_ticks; /* in which its CPU ran other tasks of the program, uncounted */
    char *name;
    uint8_t group;
    bool missed_counts, was_reset;
    char short_name[93];
};

/* One CPU's. */
struct marker_table {
    struct marker_region buckets[1 << MARKER_BUCKET_BITS], spares[MARKER_SPARE_REGIONS];
    struct marker_region *latest;
    uint32_t spares_taken;
};

/* A name ends at a null byte or, as Fortran's, after `most` bytes. */
struct marker_name {
    const char *text;
    size_t most;
};

/* It stands for the name and the group: 64 bits tell apart any names that a program has. */
PAPI_RDPMC_INLINE uint64_t marker_key(struct marker_name name, uint8_t group)
{
    uint64_t key = (MARKER_FNV_BASIS ^ group) * MARKER_FNV_PRIME;

    for (size_t i = 0; i < name.most && name.text[i]; i++)
        key = (key ^ (uint8_t)name.text[i]) * MARKER_FNV_PRIME;
    return key;
}

PAPI_RDPMC_INLINE struct marker_region *marker_bucket(struct marker_table *table, uint64_t key)
{
    return &table->buckets[key % (1 << MARKER_BUCKET_BITS)];
}

/* Where the search for the key goes on. `path` starts as the key. */
PAPI_RDPMC_INLINE struct marker_region **marker_child(struct marker_region *region, uint64_t *path)
{
    const uint64_t bit = *path >> MARKER_BUCKET_BITS & 1;

    *path >>= 1;
    return &region->children[bit];
}

/* NULL if the thread has not used it on that table's CPU. */
PAPI_RDPMC_INLINE struct marker_region *marker_find(struct marker_table *table, uint64_t key,
                                                    uintptr_t thread)
{
    struct marker_region *region = marker_bucket(table, key);

    for (uint64_t path = key; region && (region->key != key || region->thread != thread);)
        region = __atomic_load_n(marker_child(region, &path), __ATOMIC_ACQUIRE);
    return region;
}

PAPI_RDPMC_INLINE struct marker_totals *marker_totals(struct marker_region *region, size_t values)
{
    return (struct marker_totals *)&region->words[values];
}

/* Empty tables for the plan's CPUs, indexed by their numbers, in the place of any earlier ones.
 * NULL without memory. */
HIDDEN struct marker_table *region_tables_make(void);

/* The calling thread's, which is added if need be. NULL without memory. */
HIDDEN struct marker_region *region_table_get(struct marker_table *table, struct marker_name name,
                                              uint8_t group);

/* Any thread's with that key, one after the other. Start with NULL, and `path` as the key. */
HIDDEN struct marker_region *region_table_next(struct marker_table *table, uint64_t key,
                                               struct marker_region *last, uint64_t *path);

struct region_visitor {
    void (*visit)(struct region_visitor *visitor, struct marker_region *region);
};

/* The visitor may free the region. */
HIDDEN void region_table_visit(struct marker_table *table, struct region_visitor *visitor);

#endif
