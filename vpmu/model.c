/* Encodings are from libpfm4's Broadwell table; perf's generic events and the constraints are from
 * Linux's arch/x86/events/intel/core.c. */
#include "model.h"

#include <linux/perf_event.h>
#include <stddef.h>

#include "evtsel.h"

#define T(name) (UINT64_C(1) << TALLY_##name)
#define PAST_L2(kind) (T(kind##_FROM_LLC) | T(kind##_FROM_MEMORY))
#define PAST_L1(kind) (T(kind##_FROM_L2) | PAST_L2(kind))
#define BRANCHES (T(JUMPS) | T(CALLS) | T(RETURNS) | T(CONDITIONALS))
#define PAST_LLC(kind) T(kind##_FROM_MEMORY)
#define DEMAND(past) (past(READ) | past(RFO) | past(CODE))
#define LLC_REFERENCES (DEMAND(PAST_L2) | PAST_L2(HINT))
#define LLC_MISSES (DEMAND(PAST_LLC) | PAST_LLC(HINT))

/* FP_ARITH_INST_RETIRED takes any union of its six unit masks. */
#define FP_1(umask)                                                                                \
    {                                                                                              \
        (umask) << 8 | 0xc7, ANY, (umask)*T(SCALAR_DOUBLE), 0                                      \
    }
#define FP_2(umask) FP_1(umask), FP_1((umask) + 1)
#define FP_4(umask) FP_2(umask), FP_2((umask) + 2)
#define FP_8(umask) FP_4(umask), FP_4((umask) + 4)
#define FP_16(umask) FP_8(umask), FP_8((umask) + 8)

#define ANY GENERAL_MASK
#define FIXED(number) (1U << (GENERAL_COUNTERS + (number)))

#define CONFIG_INSTRUCTIONS 0x00c0
#define CONFIG_OFFCORE_RESPONSE 0x01b7

/* The first three are what the fixed counters count. */
static const struct model models[] = {
    {CONFIG_INSTRUCTIONS, ANY | FIXED(0), T(INSTRUCTIONS), 0},
    /* Nominal cycles */
    {0x003c, ANY | FIXED(1), T(INSTRUCTIONS), 0},
    {0x0300, FIXED(2), T(INSTRUCTIONS), 0},
    {0x013c, ANY, T(INSTRUCTIONS), 0},
    /* BR_INST_RETIRED */
    {0x00c4, ANY, BRANCHES, 0},
    {0x01c4, ANY, T(CONDITIONALS), 0},
    {0x02c4, ANY, T(CALLS), 0},
    {0x04c4, ANY, BRANCHES, 0},
    {0x08c4, ANY, T(RETURNS), 0},
    {0x10c4, ANY, T(NOT_TAKEN), 0},
    {0x20c4, ANY, BRANCHES, T(NOT_TAKEN)},
    /* MEM_UOPS_RETIRED */
    {0x41d0, ANY, T(SPLIT_LOADS), 0},
    {0x42d0, ANY, T(SPLIT_STORES), 0},
    {0x81d0, ANY, T(LOADS), 0},
    {0x82d0, ANY, T(STORES), 0},
    /* MEM_LOAD_UOPS_RETIRED */
    {0x01d1, ANY, T(LOADS), PAST_L1(LOAD)},
    {0x02d1, ANY, T(LOAD_FROM_L2), 0},
    {0x04d1, ANY, T(LOAD_FROM_LLC), 0},
    {0x08d1, ANY, PAST_L1(LOAD), 0},
    {0x10d1, ANY, PAST_L2(LOAD), 0},
    {0x20d1, ANY, T(LOAD_FROM_MEMORY), 0},
    /* L1D.REPLACEMENT */
    {0x0151, ANY, PAST_L1(READ) | PAST_L1(RFO), 0},
    /* ICACHE.MISSES */
    {0x0280, ANY, PAST_L1(CODE), 0},
    /* L2_RQSTS; Intel's later lists spell the hit events with 0xc0 for 0x40. */
    {0x2124, ANY, PAST_L2(READ), 0},
    {0x2224, ANY, PAST_L2(RFO), 0},
    {0x2424, ANY, PAST_L2(CODE), 0},
    {0x2724, ANY, DEMAND(PAST_L2), 0},
    {0x3f24, ANY, LLC_REFERENCES, 0},
    {0x4124, ANY, T(READ_FROM_L2), 0},
    {0x4224, ANY, T(RFO_FROM_L2), 0},
    {0x4424, ANY, T(CODE_FROM_L2), 0},
    {0xc124, ANY, T(READ_FROM_L2), 0},
    {0xc224, ANY, T(RFO_FROM_L2), 0},
    {0xc424, ANY, T(CODE_FROM_L2), 0},
    {0xe124, ANY, PAST_L1(READ), 0},
    {0xe224, ANY, PAST_L1(RFO), 0},
    {0xe424, ANY, PAST_L1(CODE), 0},
    {0xe724, ANY, DEMAND(PAST_L1), 0},
    {0xff24, ANY, DEMAND(PAST_L1) | PAST_L1(HINT), 0},
    /* L2_TRANS, L2_LINES_IN.ALL */
    {0x01f0, ANY, PAST_L1(READ), 0},
    {0x02f0, ANY, PAST_L1(RFO), 0},
    {0x04f0, ANY, PAST_L1(CODE), 0},
    {0x07f1, ANY, LLC_REFERENCES, 0},
    /* OFFCORE_REQUESTS */
    {0x01b0, ANY, PAST_L2(READ), 0},
    {0x02b0, ANY, PAST_L2(CODE), 0},
    {0x04b0, ANY, PAST_L2(RFO), 0},
    {0x08b0, ANY, PAST_L2(READ) | PAST_L2(HINT), 0},
    /* LONGEST_LAT_CACHE */
    {0x412e, ANY, LLC_MISSES, 0},
    {0x4f2e, ANY, LLC_REFERENCES, 0},
    FP_1(1),
    FP_2(2),
    FP_4(4),
    FP_8(8),
    FP_16(16),
    FP_16(32),
    FP_16(48),
};

/* perf's LLC events, by operation and result. They differ only in a second register. */
static const struct model offcore_models[2][2] = {
    {{CONFIG_OFFCORE_RESPONSE, ANY, PAST_L2(READ), 0},
     {CONFIG_OFFCORE_RESPONSE, ANY, T(READ_FROM_MEMORY), 0}},
    {{CONFIG_OFFCORE_RESPONSE, ANY, PAST_L2(RFO), 0},
     {CONFIG_OFFCORE_RESPONSE, ANY, T(RFO_FROM_MEMORY), 0}},
};

static const uint16_t hardware_events[PERF_COUNT_HW_MAX] = {
    [PERF_COUNT_HW_CPU_CYCLES] = 0x003c,          [PERF_COUNT_HW_INSTRUCTIONS] = 0x00c0,
    [PERF_COUNT_HW_CACHE_REFERENCES] = 0x4f2e,    [PERF_COUNT_HW_CACHE_MISSES] = 0x412e,
    [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 0x00c4, [PERF_COUNT_HW_BUS_CYCLES] = 0x013c,
    [PERF_COUNT_HW_REF_CPU_CYCLES] = 0x0300,
};

/* By cache, operation (read, write) and result (access, miss). */
static const uint16_t cache_events[PERF_COUNT_HW_CACHE_MAX][2][2] = {
    [PERF_COUNT_HW_CACHE_L1D] = {{0x81d0, 0x0151}, {0x82d0, 0}},
    [PERF_COUNT_HW_CACHE_L1I] = {{0, 0x0280}, {0, 0}},
    [PERF_COUNT_HW_CACHE_DTLB] = {{0x81d0, 0}, {0x82d0, 0}},
    [PERF_COUNT_HW_CACHE_BPU] = {{0x00c4, 0}, {0, 0}},
};

const struct model *model_of_evtsel(uint64_t evtsel)
{
    /* Edge, invert, counter mask and any-thread remain, and so match nothing. */
    const uint64_t config =
        evtsel & ~(uint64_t)(EVTSEL_USR | EVTSEL_OS | EVTSEL_PIN | EVTSEL_INT | EVTSEL_EN);

    for (size_t i = 0; i < sizeof models / sizeof models[0]; i++) {
        if (models[i].config == config)
            return &models[i];
    }
    return NULL;
}

const struct model *model_of_fixed_counter(uint32_t number)
{
    return number < FIXED_COUNTERS ? &models[number] : NULL;
}

const struct model *model_of_hardware_event(uint32_t config)
{
    return config < PERF_COUNT_HW_MAX ? model_of_evtsel(hardware_events[config]) : NULL;
}

const struct model *model_of_cache_event(uint32_t config)
{
    const uint8_t cache = config, operation = config >> 8, result = config >> 16;

    if (cache >= PERF_COUNT_HW_CACHE_MAX || operation > PERF_COUNT_HW_CACHE_OP_WRITE ||
        result > PERF_COUNT_HW_CACHE_RESULT_MISS)
        return NULL;
    if (cache == PERF_COUNT_HW_CACHE_LL)
        return &offcore_models[operation][result];
    return model_of_evtsel(cache_events[cache][operation][result]);
}

static uint64_t sum(uint64_t mask, const struct tallies *tallies)
{
    uint64_t total = 0;

    for (; mask; mask &= mask - 1)
        total += tallies->of[__builtin_ctzll(mask)];
    return total;
}

uint64_t model_count(const struct model *model, const struct tallies *tallies)
{
    return sum(model->plus, tallies) - sum(model->minus, tallies);
}

bool model_is_cycles(const struct model *model)
{
    return model && model->plus == T(INSTRUCTIONS) && model->config != CONFIG_INSTRUCTIONS;
}

bool model_is_instructions(const struct model *model)
{
    return model && model->config == CONFIG_INSTRUCTIONS;
}

bool model_depends_on_caches(const struct model *model)
{
    return (model->plus | model->minus) >> TALLY_FIRST_OF_CACHES;
}
