/* Names what an event that is not modelled would need, by Broadwell's encodings. */
#include "model.h"

#include <linux/perf_event.h>
#include <stddef.h>

#define ANY_UMASK 0x00ff
#define ONE_UMASK 0xffff
#define COUNTER_MASK_BITS 0xff000000 /* with one, an event counts cycles */

const char *const omission_names[OMISSIONS] = {
    [OMISSION_CYCLES] = "cycles",
    [OMISSION_TLBS] = "TLBs",
    [OMISSION_PREDICTION] = "branch prediction",
    [OMISSION_PIPELINE] = "the pipeline or its stalls",
    [OMISSION_SNOOPS] = "snoops or offcore responses",
    [OMISSION_PREFETCHERS] = "hardware prefetchers",
    [OMISSION_WRITE_BACKS] = "write-backs",
    [OMISSION_OTHER] = "every event of its CPU",
};

/* Each list ends with 0. */
static const struct {
    enum omission omission;
    uint16_t mask, configs[13];
} families[] = {
    {OMISSION_CYCLES, ONE_UMASK, {0x003c, 0x013c, 0x0300}},
    {OMISSION_TLBS, ANY_UMASK, {0x08, 0x49, 0x4f, 0x85, 0xae, 0xbc, 0xbd}},
    {OMISSION_PREDICTION, ANY_UMASK, {0x88, 0x89, 0xc5, 0xe6}},
    {OMISSION_PIPELINE,
     ANY_UMASK,
     {0x0d, 0x0e, 0x48, 0x60, 0x79, 0x9c, 0xa1, 0xa2, 0xa3, 0xb1, 0xc2, 0xc3}},
    {OMISSION_SNOOPS, ANY_UMASK, {0xb7, 0xbb, 0xd2, 0xd3}},
    {OMISSION_PREFETCHERS, ONE_UMASK, {0x3024, 0x3824, 0x5024, 0xd824, 0xf824, 0x08f0}},
    {OMISSION_WRITE_BACKS, ONE_UMASK, {0x10f0, 0x40f0, 0x5027, 0x06f2}},
};

static enum omission omission_of_raw(uint64_t config)
{
    for (size_t i = 0; i < sizeof families / sizeof families[0]; i++) {
        for (const uint16_t *known = families[i].configs; *known; known++) {
            if ((config & families[i].mask) == *known)
                return families[i].omission;
        }
    }
    return config & COUNTER_MASK_BITS ? OMISSION_PIPELINE : OMISSION_OTHER;
}

enum omission model_omission(uint32_t type, uint64_t config)
{
    const uint8_t which = config, operation = config >> 8;

    if (type == PERF_TYPE_RAW)
        return omission_of_raw(config);
    if (type == PERF_TYPE_HARDWARE)
        return model_of_hardware_event(which)         ? OMISSION_CYCLES
               : which == PERF_COUNT_HW_BRANCH_MISSES ? OMISSION_PREDICTION
                                                      : OMISSION_PIPELINE;
    if (type != PERF_TYPE_HW_CACHE)
        return OMISSION_OTHER;
    return which == PERF_COUNT_HW_CACHE_DTLB || which == PERF_COUNT_HW_CACHE_ITLB ? OMISSION_TLBS
           : which == PERF_COUNT_HW_CACHE_BPU             ? OMISSION_PREDICTION
           : operation == PERF_COUNT_HW_CACHE_OP_PREFETCH ? OMISSION_PREFETCHERS
                                                          : OMISSION_OTHER;
}
