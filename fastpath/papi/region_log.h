/* A thread's high-level regions, in the order in which they began. They are written out at exit. */
#ifndef REGION_LOG_H
#define REGION_LOG_H

#include "thread_line.h"

enum region_kind {
    REGION_NONE, /* zeroed memory: the end of a block's regions */
    REGION_OPEN,
    REGION_CLOSED,
    REGION_READING /* of PAPI_hl_read; its parent is the region that was read */
};

/* It starts a cache line. An open region has the values at its begin; the others have differences.
 * The name follows the values. */
struct region {
    uint16_t kind;
    bool has_readings;
    uint32_t number; /* among its thread's regions; it gets that at exit */
    struct region *parent;
    uint64_t cycles;
    long long values[];
};

struct region_block {
    _Alignas(LINE_BYTES) struct region_block *next;
    char *limit;
};

struct region_log {
    struct region_block *first, *last;
};

/* Moves the line's cursor to a new block with room for `bytes`. False if memory has run out. */
bool region_log_grow(struct region_log *log, struct thread_line *line, size_t bytes);

/* Gives back the memory after the line's cursor, for a thread that records no more. */
void region_log_trim(const struct thread_line *line);

/* A place in a log whose regions have `events` values. */
struct region_walk {
    struct region_block *block;
    struct region *region; /* NULL before the first */
    uint32_t events;
};

/* Steps to the next region or reading; NULL after the last. */
struct region *region_log_next(struct region_walk *walk);

PAPI_RDPMC_INLINE char *region_name(struct region *region, uint32_t events)
{
    return (char *)&region->values[events];
}

#endif
