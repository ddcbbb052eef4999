/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An emulated core PMU: Intel's architectural one, or AMD's core counters. It knows nothing of
 * QEMU.
 *
 * Translated code only adds to the tallies. The counters catch up with them whenever they are read
 * or reprogrammed, and at the start of the first block after one could have overflowed. */
#ifndef RIG_PMU_H
#define RIG_PMU_H

#include <stdbool.h>
#include <stdint.h>

#define PMU_WIDTH 48
#define PMU_COUNT_MASK ((UINT64_C(1) << PMU_WIDTH) - 1)
#define PMU_GENERAL_MAX 8
#define PMU_FIXED_MAX 4
#define PMU_CLOCKS 2
#define PMU_FIXED0 32 /* its bit in the global registers */

/* What is counted; an event is a sum of these. The last three groups go by who had the line. */
enum pmu_tally {
    PMU_INSTRUCTIONS,
    PMU_BRANCHES,
    PMU_SPLIT_LOADS,
    PMU_SPLIT_STORES,
    PMU_UPDATES, /* a load and a store of one address by one instruction */
    PMU_LOAD_L1,
    PMU_LOAD_L2,
    PMU_LOAD_L3,
    PMU_LOAD_RAM,
    PMU_STORE_L1,
    PMU_STORE_L2,
    PMU_STORE_L3,
    PMU_STORE_RAM,
    PMU_LINE_L1,
    PMU_LINE_L2,
    PMU_LINE_L3,
    PMU_LINE_RAM,
    PMU_TALLIES
};

enum pmu_mode {
    PMU_KERNEL,
    PMU_USER,
    PMU_MODES
};

enum pmu_core {
    PMU_INTEL_CORE,
    PMU_INTEL_ATOM,
    PMU_ZEN
};

struct pmu_model {
    enum pmu_core core;
    uint32_t version, general, fixed;
    bool hybrid;
};

/* One CPU's. */
struct pmu {
    uint64_t tallies[PMU_MODES][PMU_TALLIES];
    uint64_t poll_at[PMU_MODES]; /* the instructions after which a counter may have overflowed */
    uint64_t last_load;          /* its address */
    struct pmu_caches *caches;   /* NULL until the first block runs */

    struct pmu_model model;
    uint64_t seen[PMU_MODES][PMU_TALLIES];
    uint64_t count[PMU_FIXED0 + PMU_FIXED_MAX], select[PMU_GENERAL_MAX];
    uint64_t fixed_control, global_control, global_status, extra[4], clock;
    bool wants_interrupt; /* the caller delivers it, and clears this */
};

#endif
