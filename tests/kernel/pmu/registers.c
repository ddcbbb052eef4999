/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The PMU's model-specific registers. */
#include "registers.h"

#include "counters.h"

#include <stddef.h>

#define MSR_PMC0 0xc1
#define MSR_EVTSEL0 0x186
#define MSR_OFFCORE_RSP0 0x1a6
#define MSR_FIXED_COUNTER0 0x309
#define MSR_CAPABILITIES 0x345
#define MSR_FIXED_CONTROL 0x38d
#define MSR_GLOBAL_STATUS 0x38e
#define MSR_GLOBAL_CONTROL 0x38f
#define MSR_GLOBAL_STATUS_RESET 0x390
#define MSR_LOAD_LATENCY 0x3f6 /* followed by the front end's */
#define MSR_FULL_WIDTH_PMC0 0x4c1
#define GLOBAL_METRICS (UINT64_C(1) << 48) /* Linux takes them for granted on a hybrid's P-core */
#define CAPABILITY_FULL_WIDTH (1U << 13)

#define MSR_AMD_OLD_EVTSEL0 0xc0010000
#define MSR_AMD_OLD_PMC0 0xc0010004
#define AMD_OLD_COUNTERS 4
#define MSR_AMD_EVTSEL0 0xc0010200 /* each is followed by its counter */
#define MSR_AMD_GLOBAL_STATUS 0xc0000300
#define MSR_AMD_GLOBAL_CONTROL 0xc0000301
#define MSR_AMD_GLOBAL_STATUS_RESET 0xc0000302

#define ALL UINT64_MAX

struct msr {
    enum {
        NOT_OURS,
        ABSENT, /* on this model */
        PLAIN,
        READ_ONLY,
        SIGN_EXTENDED,
        CLEARS_BITS
    } kind;
    uint64_t *place;
    uint64_t writable; /* writing any other bit faults */
    uint64_t kept;
};

static uint64_t low_bits(uint32_t count)
{
    return (UINT64_C(1) << count) - 1;
}

static uint64_t existing_counters(const struct pmu *pmu)
{
    return low_bits(pmu->model.general) | low_bits(pmu->model.fixed) << PMU_FIXED0;
}

static struct msr provided(bool exists, struct msr msr)
{
    return exists ? msr : (struct msr){.kind = ABSENT};
}

static struct msr find_intel_counter(struct pmu *pmu, uint32_t address)
{
    const uint32_t narrow = address - MSR_PMC0, wide = address - MSR_FULL_WIDTH_PMC0,
                   select = address - MSR_EVTSEL0, fixed = address - MSR_FIXED_COUNTER0,
                   general = pmu->model.general;

    if (narrow < PMU_GENERAL_MAX)
        return provided(narrow < general,
                        (struct msr){SIGN_EXTENDED, &pmu->count[narrow], ALL, PMU_COUNT_MASK});
    if (wide < PMU_GENERAL_MAX)
        return provided(wide < general,
                        (struct msr){PLAIN, &pmu->count[wide], PMU_COUNT_MASK, ALL});
    if (select < PMU_GENERAL_MAX)
        return provided(select < general,
                        (struct msr){PLAIN, &pmu->select[select], UINT32_MAX, ALL});
    if (fixed < PMU_FIXED_MAX)
        return provided(fixed < pmu->model.fixed,
                        (struct msr){PLAIN, &pmu->count[PMU_FIXED0 + fixed], PMU_COUNT_MASK, ALL});
    return (struct msr){.kind = NOT_OURS};
}

static struct msr find_intel(struct pmu *pmu, uint32_t address)
{
    static uint64_t capabilities = CAPABILITY_FULL_WIDTH;

    switch (address) {
    case MSR_OFFCORE_RSP0:
    case MSR_OFFCORE_RSP0 + 1:
        return (struct msr){PLAIN, &pmu->extra[address - MSR_OFFCORE_RSP0], ALL, ALL};
    case MSR_LOAD_LATENCY:
    case MSR_LOAD_LATENCY + 1:
        return (struct msr){PLAIN, &pmu->extra[address - MSR_LOAD_LATENCY + 2], ALL, ALL};
    case MSR_FIXED_CONTROL:
        return (struct msr){PLAIN, &pmu->fixed_control, low_bits(4 * pmu->model.fixed), ALL};
    case MSR_GLOBAL_CONTROL:
        return (struct msr){PLAIN, &pmu->global_control,
                            existing_counters(pmu) | (pmu->model.hybrid ? GLOBAL_METRICS : 0),
                            existing_counters(pmu)};
    case MSR_GLOBAL_STATUS:
        return (struct msr){.kind = READ_ONLY, .place = &pmu->global_status};
    case MSR_GLOBAL_STATUS_RESET:
        return (struct msr){CLEARS_BITS, &pmu->global_status, ALL, ALL};
    case MSR_CAPABILITIES:
        return (struct msr){.kind = READ_ONLY, .place = &capabilities};
    default:
        return find_intel_counter(pmu, address);
    }
}

static struct msr find_amd(struct pmu *pmu, uint32_t address)
{
    const bool has_global = pmu->model.version >= 2;
    uint32_t offset = address - MSR_AMD_EVTSEL0;

    if (address - MSR_AMD_OLD_EVTSEL0 < AMD_OLD_COUNTERS)
        offset = 2 * (address - MSR_AMD_OLD_EVTSEL0);
    else if (address - MSR_AMD_OLD_PMC0 < AMD_OLD_COUNTERS)
        offset = 2 * (address - MSR_AMD_OLD_PMC0) + 1;
    if (offset < 2 * pmu->model.general)
        return offset % 2 ? (struct msr){PLAIN, &pmu->count[offset / 2], ALL, PMU_COUNT_MASK}
                          : (struct msr){PLAIN, &pmu->select[offset / 2], ALL, ALL};
    switch (address) {
    case MSR_AMD_CLOCK0:
    case MSR_AMD_CLOCK0 + 1: /* the core runs at twice its nominal rate */
        pmu->clock = (pmu->tallies[PMU_USER][PMU_INSTRUCTIONS] +
                      pmu->tallies[PMU_KERNEL][PMU_INSTRUCTIONS]) /
                     (address == MSR_AMD_CLOCK0 ? 2 : 1);
        return (struct msr){.kind = READ_ONLY, .place = &pmu->clock};
    case MSR_AMD_GLOBAL_STATUS:
        return provided(has_global, (struct msr){.kind = READ_ONLY, .place = &pmu->global_status});
    case MSR_AMD_GLOBAL_CONTROL:
        return provided(has_global,
                        (struct msr){PLAIN, &pmu->global_control, ALL, existing_counters(pmu)});
    case MSR_AMD_GLOBAL_STATUS_RESET:
        return provided(has_global, (struct msr){CLEARS_BITS, &pmu->global_status, ALL, ALL});
    default:
        return (struct msr){.kind = NOT_OURS};
    }
}

static struct msr find(struct pmu *pmu, uint32_t address)
{
    return pmu->model.core == PMU_ZEN ? find_amd(pmu, address) : find_intel(pmu, address);
}

enum pmu_access pmu_read_msr(struct pmu *pmu, uint32_t msr, uint64_t *value)
{
    const struct msr found = find(pmu, msr);

    if (!found.place)
        return found.kind == NOT_OURS ? PMU_NOT_OURS : PMU_FAULT;
    pmu_catch_up(pmu);
    *value = found.kind == CLEARS_BITS ? 0 : *found.place;
    return PMU_DONE;
}

enum pmu_access pmu_write_msr(struct pmu *pmu, uint32_t msr, uint64_t value)
{
    const struct msr found = find(pmu, msr);

    if (found.kind == NOT_OURS)
        return PMU_NOT_OURS;
    if (!found.place || found.kind == READ_ONLY || value & ~found.writable)
        return PMU_FAULT;
    pmu_catch_up(pmu);
    if (found.kind == CLEARS_BITS)
        *found.place &= ~value;
    else
        *found.place =
            (found.kind == SIGN_EXTENDED ? (uint64_t)(int32_t)value : value) & found.kept;
    pmu_catch_up(pmu); /* for the new distance to an overflow */
    return PMU_DONE;
}
