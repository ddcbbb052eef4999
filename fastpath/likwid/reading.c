/* What a start or a stop needs to read the counters. */
#include "reading.h"

#include <string.h>

struct marker_setting marker_setting;
__thread struct marker_thread marker_thread;

void marker_begin_turn(uint32_t number)
{
    static uint32_t turns;
    const struct marker_group *group = &marker_plan.groups[number];
    struct marker_turn turn = {++turns, (uint8_t)number, group->counters, group->values,
                               marker_plan.uses_perf_event};

    /* A preloaded library's thread-local variables have the same place in each thread. */
    marker_setting.thread_offset = (int32_t)((uintptr_t)&marker_thread - papi_rdpmc_thread());
    marker_setting.has_thread_register = rdpmc_has_thread_register();
    for (uint32_t i = 0; i < group->values; i++)
        marker_setting.ecx[i] = (uint8_t)(group->ecx[i] << MARKER_ECX_ROTATION |
                                          group->ecx[i] >> (32 - MARKER_ECX_ROTATION));
    for (uint32_t i = 0; i < marker_plan.cpu_count; i++)
        marker_setting.measured[marker_plan.cpus[i] / 8] |= 1 << marker_plan.cpus[i] % 8;
    __atomic_store(&marker_setting.turn, &turn, __ATOMIC_RELEASE);
}

void marker_end_turns(void)
{
    __atomic_store(&marker_setting.turn, &(struct marker_turn){0}, __ATOMIC_RELEASE);
    memset(marker_setting.measured, 0, sizeof marker_setting.measured);
}
