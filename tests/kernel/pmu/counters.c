/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counters, as they follow the tallies. */
#include "counters.h"

#include "events.h"

#include <string.h>

#define ECX_FIXED (1U << 30)
#define LONGEST_POLL 100000

#define EVTSEL_USR (1U << 16)
#define EVTSEL_OS (1U << 17)
#define EVTSEL_INT (1U << 20)
#define EVTSEL_EN (1U << 22)
#define EVTSEL_CODE UINT64_C(0xfff84ffff) /* with edge, invert and the counter mask */
#define FIXED_OS 1U
#define FIXED_USR 2U
#define FIXED_INT 8U
#define CODE_INSTRUCTIONS 0x00c0

/* A fixed counter's setting is put in the form of an event select. */
static uint64_t select_of(const struct pmu *pmu, uint32_t counter)
{
    if (counter < PMU_FIXED0)
        return pmu->select[counter];

    const uint64_t bits = pmu->fixed_control >> 4 * (counter - PMU_FIXED0);
    return CODE_INSTRUCTIONS | (bits & (FIXED_OS | FIXED_USR) ? EVTSEL_EN : 0) |
           (bits & FIXED_OS ? EVTSEL_OS : 0) | (bits & FIXED_USR ? EVTSEL_USR : 0) |
           (bits & FIXED_INT ? EVTSEL_INT : 0);
}

static uint64_t new_events(const struct pmu *pmu, uint64_t select, enum pmu_mode mode)
{
    if (!(select & (mode == PMU_USER ? EVTSEL_USR : EVTSEL_OS)))
        return 0;
    return pmu_event_total(pmu->model.core, select & EVTSEL_CODE, pmu->tallies[mode]) -
           pmu_event_total(pmu->model.core, select & EVTSEL_CODE, pmu->seen[mode]);
}

void pmu_catch_up(struct pmu *pmu)
{
    uint64_t headroom = LONGEST_POLL;

    for (uint64_t enabled = pmu->global_control; enabled; enabled &= enabled - 1) {
        const uint32_t counter = (uint32_t)__builtin_ctzll(enabled);
        const uint64_t select = select_of(pmu, counter);
        uint64_t *count = &pmu->count[counter];

        if (!(select & EVTSEL_EN))
            continue;
        *count += new_events(pmu, select, PMU_KERNEL) + new_events(pmu, select, PMU_USER);
        if (*count > PMU_COUNT_MASK) {
            *count &= PMU_COUNT_MASK;
            pmu->global_status |= UINT64_C(1) << counter;
            pmu->wants_interrupt |= (select & EVTSEL_INT) != 0;
        }
        if (PMU_COUNT_MASK + 1 - *count < headroom)
            headroom = PMU_COUNT_MASK + 1 - *count;
    }
    memcpy(pmu->seen, pmu->tallies, sizeof pmu->seen);
    for (uint32_t mode = 0; mode < PMU_MODES; mode++)
        pmu->poll_at[mode] = pmu->tallies[mode][PMU_INSTRUCTIONS] + (headroom + 1) / 2;
}

bool pmu_rdpmc(struct pmu *pmu, uint32_t ecx, uint64_t *value)
{
    const bool general = ecx < pmu->model.general;

    if (!general && ecx - ECX_FIXED >= pmu->model.fixed)
        return false;
    pmu_catch_up(pmu);
    *value = pmu->count[general ? ecx : ecx - ECX_FIXED + PMU_FIXED0];
    return true;
}
