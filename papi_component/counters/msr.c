/* The counters' model-specific registers, and the device that reads them. */
#include "msr.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#define MSR_INTEL_COUNTER 0xc1
#define MSR_INTEL_EVENT_SELECT 0x186
#define MSR_INTEL_FIXED_COUNTER 0x309
#define MSR_AMD_EVENT_SELECT 0xc0010200 /* each is followed by its counter */

int rdpmc_msr_open(uint32_t cpu)
{
    char path[32];

    snprintf(path, sizeof path, "/dev/cpu/%u/msr", cpu);

    const int device = open(path, O_RDONLY | O_CLOEXEC);
    return device < 0 ? -errno : device;
}

uint32_t rdpmc_msr_of_counter(enum rdpmc_vendor vendor, uint32_t ecx)
{
    if (vendor == RDPMC_VENDOR_AMD)
        return rdpmc_msr_of_control(vendor, ecx) + 1;
    return ecx & RDPMC_ECX_FIXED ? MSR_INTEL_FIXED_COUNTER + (ecx - RDPMC_ECX_FIXED)
                                 : MSR_INTEL_COUNTER + ecx;
}

uint32_t rdpmc_msr_of_control(enum rdpmc_vendor vendor, uint32_t ecx)
{
    if (vendor == RDPMC_VENDOR_AMD)
        return MSR_AMD_EVENT_SELECT + 2 * ecx;
    return ecx & RDPMC_ECX_FIXED ? MSR_INTEL_FIXED_CONTROL : MSR_INTEL_EVENT_SELECT + ecx;
}

uint64_t rdpmc_msr_setting(int device, enum rdpmc_vendor vendor, uint32_t ecx)
{
    uint64_t value;

    if (!rdpmc_msr_read(device, rdpmc_msr_of_control(vendor, ecx), &value))
        return 0;
    if (!(ecx & RDPMC_ECX_FIXED))
        return value & EVTSEL_ENABLE && value & (EVTSEL_USR | EVTSEL_OS) ? value : 0;
    value =
        value >> FIXED_CONTROL_BITS * (ecx - RDPMC_ECX_FIXED) & ((1u << FIXED_CONTROL_BITS) - 1);
    return value & FIXED_CONTROL_DOMAINS ? value : 0;
}
