/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The PMU's model-specific registers. */
#ifndef RIG_REGISTERS_H
#define RIG_REGISTERS_H

#include "pmu.h"

#define MSR_AMD_CLOCK0 0xc00000e7 /* MPERF, then APERF */

enum pmu_access {
    PMU_NOT_OURS,
    PMU_DONE,
    PMU_FAULT
};

enum pmu_access pmu_read_msr(struct pmu *pmu, uint32_t msr, uint64_t *value);
enum pmu_access pmu_write_msr(struct pmu *pmu, uint32_t msr, uint64_t value);

#endif
