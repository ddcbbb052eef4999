/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Three levels of physically tagged LRU caches. A core has the first two; all share the third. */
#ifndef RIG_CACHE_H
#define RIG_CACHE_H

#include <stdint.h>

#define PMU_LINE_BITS 6
#define PMU_WAYS 8
#define PMU_LEVELS 3

extern const uint32_t pmu_cache_sets[PMU_LEVELS];

struct pmu_caches *pmu_caches_of_core(uint32_t core);

/* Fills the levels before the one that had the line, and returns that one; PMU_LEVELS is memory. */
uint32_t pmu_cache_touch(struct pmu_caches *caches, uint64_t line);

void pmu_cache_flush(struct pmu_caches *caches, uint64_t line);

#endif
