/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counters, as they follow the tallies. */
#ifndef RIG_COUNTERS_H
#define RIG_COUNTERS_H

#include "pmu.h"

void pmu_catch_up(struct pmu *pmu);

/* False if ECX names no counter. */
bool pmu_rdpmc(struct pmu *pmu, uint32_t ecx, uint64_t *value);

#endif
