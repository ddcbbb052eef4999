/* The geometry of a core's caches. */
#ifndef CACHE_H
#define CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Every x86-64 CPU has had 64-byte lines, and the kernels' assembly relies on it. */
#define LINE_BYTES 64
#define PAGE_BYTES ((size_t)4096)

struct cache {
    uint64_t bytes; /* 0 if unknown */
    uint32_t ways;  /* 0 if unknown */
};

struct caches {
    struct cache l1d, l2, llc, l1i;
    bool tree_plru; /* the virtual PMU was asked for tree-PLRU in place of LRU */
};

#endif
