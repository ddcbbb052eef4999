/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which PMU a CPU has, and what CPUID says of it and of the caches. */
#ifndef RIG_MODEL_H
#define RIG_MODEL_H

#include "pmu.h"

struct pmu_cpu {
    bool amd;
    uint32_t signature; /* leaf 1's EAX */
    uint32_t last_extended_leaf;
    uint32_t core;
};

struct pmu_leaf {
    uint32_t eax, ebx, ecx, edx;
};

void pmu_power_on(struct pmu *pmu, const struct pmu_cpu *cpu);

/* Amends QEMU's answer. */
void pmu_cpuid(const struct pmu *pmu, uint32_t number, uint32_t subleaf, struct pmu_leaf *leaf);

#endif
