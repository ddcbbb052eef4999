/* By the control registers, or else by rdpmc: since 5.14, Linux zeroes the counters that it has
 * finished with before it lets a task read them. */
#include "counter_use.h"

#include "papi_component/counters/bare.h"
#include "papi_component/counters/msr.h"

#define LEFT_AT_BOOT 0xffff /* in one counter, by Linux's test of the PMU */

bool counter_use_permit_rdpmc(struct rdpmc_group *group, const struct rdpmc_cpu *cpu)
{
    struct rdpmc_error ignored;

    return rdpmc_group_open(group, cpu, &(struct rdpmc_event){.kind = RDPMC_EVENT_BARE}, 1, false,
                            &ignored) == 0;
}

static bool is_used(int device, const struct rdpmc_cpu *cpu, uint32_t ecx)
{
    if (device >= 0)
        return rdpmc_msr_setting(device, cpu->core->vendor, ecx) != 0;

    const uint64_t count = papi_rdpmc_raw(ecx);
    return (count && count != LEFT_AT_BOOT) || rdpmc_bare_advances(ecx);
}

static uint32_t used_among(int device, const struct rdpmc_cpu *cpu, uint32_t first, uint32_t count)
{
    uint32_t used = 0;

    for (uint32_t i = 0; i < count; i++)
        used |= (uint32_t)is_used(device, cpu, first + i) << i;
    return used;
}

struct counter_use counter_use_here(const struct rdpmc_cpu *cpu)
{
    const int device = rdpmc_msr_open((uint32_t)sched_getcpu());
    struct rdpmc_group group;

    if (device < 0 && !counter_use_permit_rdpmc(&group, cpu))
        return (struct counter_use){.known = false};

    const struct counter_use use = {true, used_among(device, cpu, 0, cpu->general_counters),
                                    used_among(device, cpu, RDPMC_ECX_FIXED, cpu->fixed_counters)};
    if (device < 0)
        rdpmc_group_close(&group);
    else
        close(device);
    return use;
}
