/* The events that the virtual PMU models, by their Broadwell encodings. */
#ifndef VPMU_MODEL_H
#define VPMU_MODEL_H

#include <stdbool.h>

#include "tally.h"

/* Counters are numbered: the general ones, then the fixed ones. */
#define GENERAL_COUNTERS 4
#define FIXED_COUNTERS 3
#define COUNTERS (GENERAL_COUNTERS + FIXED_COUNTERS)
#define GENERAL_MASK ((1U << GENERAL_COUNTERS) - 1)
#define COUNTER_BITS 48
#define COUNTER_MASK ((UINT64_C(1) << COUNTER_BITS) - 1)
#define ECX_FIXED (1U << 30)

struct model {
    uint16_t config;
    uint8_t counters;     /* a mask of those that can count it */
    uint64_t plus, minus; /* masks of tallies */
};

/* What is not modelled. */
enum omission {
    OMISSION_CYCLES,
    OMISSION_TLBS,
    OMISSION_PREDICTION,
    OMISSION_PIPELINE,
    OMISSION_SNOOPS,
    OMISSION_PREFETCHERS,
    OMISSION_WRITE_BACKS,
    OMISSION_OTHER,
    OMISSIONS
};

/* Each follows the words "does not simulate". */
extern const char *const omission_names[OMISSIONS];

/* Why an event has no model, or only a nominal one. `type` and `config` are perf_event's. */
enum omission model_omission(uint32_t type, uint64_t config);

/* Each gives NULL for an event that is not modelled. */
const struct model *model_of_evtsel(uint64_t evtsel);
const struct model *model_of_fixed_counter(uint32_t number);
const struct model *model_of_hardware_event(uint32_t config);
const struct model *model_of_cache_event(uint32_t config);

uint64_t model_count(const struct model *model, const struct tallies *tallies);

/* Such a model is nominal: it counts instructions. */
bool model_is_cycles(const struct model *model);
bool model_is_instructions(const struct model *model);
bool model_depends_on_caches(const struct model *model);

#endif
