/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Cycles and slots equal instructions. */
#include "events.h"

struct event {
    uint16_t code;
    uint32_t plus, minus; /* masks of tallies */
};

#define SPAN(first, last) ((2U << PMU_##last) - (1U << PMU_##first))
#define ONE(tally) SPAN(tally, tally)
#define LOADS SPAN(LOAD_L1, LOAD_RAM)
#define STORES SPAN(STORE_L1, STORE_RAM)
#define LOAD_MISSES SPAN(LOAD_L2, LOAD_RAM)
#define STORE_MISSES SPAN(STORE_L2, STORE_RAM)
#define L1_FILLS SPAN(LINE_L2, LINE_RAM)
#define L2_FILLS SPAN(LINE_L3, LINE_RAM)

/* clang-format off */
#define EVERY_INTEL_CORE                                                                           \
    {0x00c0, ONE(INSTRUCTIONS), 0}, {0x01c0, ONE(INSTRUCTIONS), 0},                                \
    {0x003c, ONE(INSTRUCTIONS), 0}, {0x013c, ONE(INSTRUCTIONS), 0},                                \
    {0x00c4, ONE(BRANCHES), 0}, {0x4f2e, L2_FILLS, 0}, {0x412e, ONE(LINE_RAM), 0},                 \
    {0x81d0, LOADS, 0}, {0x82d0, STORES, 0}, {0x83d0, LOADS | STORES, ONE(UPDATES)},               \
    {0x41d0, ONE(SPLIT_LOADS), 0}, {0x42d0, ONE(SPLIT_STORES), 0},                                 \
    {0x01d1, ONE(LOAD_L1), 0}, {0x02d1, ONE(LOAD_L2), 0}

static const struct event intel_core[] = {
    EVERY_INTEL_CORE,
    {0x04c4, ONE(BRANCHES), 0},
    {0x04d1, ONE(LOAD_L3), 0}, {0x08d1, LOAD_MISSES, 0},
    {0x10d1, SPAN(LOAD_L3, LOAD_RAM), 0}, {0x20d1, ONE(LOAD_RAM), 0},
    {0x0151, L1_FILLS, 0},
    {0xe124, LOAD_MISSES, 0}, {0xe224, STORE_MISSES, 0},
    {0x01f0, LOAD_MISSES, 0}, {0x02f0, STORE_MISSES, 0},
    {0},
};

/* Crestmont's */
static const struct event intel_atom[] = {
    EVERY_INTEL_CORE,
    {0x40d1, LOAD_MISSES, 0}, {0x80d1, SPAN(LOAD_L3, LOAD_RAM), 0},
    {0},
};

static const struct event zen[] = {
    {0x00c0, ONE(INSTRUCTIONS), 0}, {0x0076, ONE(INSTRUCTIONS), 0}, {0x00c2, ONE(BRANCHES), 0},
    /* Event 0x29 has a bit each for pure loads, pure stores and updates. */
    {0x0129, LOADS, ONE(UPDATES)}, {0x0229, STORES, ONE(UPDATES)}, {0x0429, ONE(UPDATES), 0},
    {0x0529, LOADS, 0}, {0x0629, STORES, 0}, {0x0729, LOADS | STORES, ONE(UPDATES)},
    {0x0040, LOADS | STORES, 0},
    {0x0141, LOAD_MISSES, 0}, {0x5b43, LOAD_MISSES | STORE_MISSES, 0},
    {0x5f43, LOAD_MISSES | STORE_MISSES, 0}, {0xdf43, LOAD_MISSES | STORE_MISSES, 0},
    {0x5f44, L1_FILLS, 0}, {0xdf44, L1_FILLS, 0}, {0xff44, L1_FILLS, 0},
    {0xc860, L1_FILLS, 0}, {0xe860, L1_FILLS, 0}, {0xff60, L1_FILLS, 0},
    {0x0864, L2_FILLS, 0}, {0x0964, L2_FILLS, 0}, {0x4843, ONE(LINE_RAM), 0},
    {0},
};
/* clang-format on */

static uint64_t sum(uint32_t mask, const uint64_t tallies[PMU_TALLIES])
{
    uint64_t total = 0;

    for (; mask; mask &= mask - 1)
        total += tallies[__builtin_ctz(mask)];
    return total;
}

uint64_t pmu_event_total(enum pmu_core core, uint64_t code, const uint64_t tallies[PMU_TALLIES])
{
    static const struct event *const tables[] = {
        [PMU_INTEL_CORE] = intel_core, [PMU_INTEL_ATOM] = intel_atom, [PMU_ZEN] = zen};
    const struct event *event = tables[core];

    while (event->code && event->code != code)
        event++;
    return sum(event->plus, tallies) - sum(event->minus, tallies);
}
