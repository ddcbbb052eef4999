/* The counters' model-specific registers, and the device that reads them. */
#include "msr_device.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#define MSR_INTEL_COUNTER 0xc1
#define MSR_INTEL_EVENT_SELECT 0x186
#define MSR_INTEL_FIXED_COUNTER 0x309
#define MSR_AMD_EVENT_SELECT 0xc0010200 /* each is followed by its counter */

int msr_device_open(uint32_t cpu, struct rdpmc_error *error)
{
    char path[32];

    snprintf(path, sizeof path, "/dev/cpu/%u/msr", cpu);

    const int device = open(path, O_RDONLY | O_CLOEXEC);
    if (device >= 0)
        return device;
    if (errno == EACCES || errno == EPERM)
        return rdpmc_fail(error, -EACCES, "%s needs root; run 'sudo pmc-compare'", path);
    return rdpmc_fail(error, -ENOENT, "%s: %s; run 'sudo modprobe msr'", path, strerror(errno));
}

uint32_t msr_of_counter(enum rdpmc_vendor vendor, uint32_t ecx)
{
    if (vendor == RDPMC_VENDOR_AMD)
        return msr_of_event_select(vendor, ecx) + 1;
    return ecx & RDPMC_ECX_FIXED ? MSR_INTEL_FIXED_COUNTER + (ecx - RDPMC_ECX_FIXED)
                                 : MSR_INTEL_COUNTER + ecx;
}

uint32_t msr_of_event_select(enum rdpmc_vendor vendor, uint32_t index)
{
    return vendor == RDPMC_VENDOR_AMD ? MSR_AMD_EVENT_SELECT + 2 * index
                                      : MSR_INTEL_EVENT_SELECT + index;
}

uint64_t event_select_value(uint64_t raw, enum rdpmc_domain domain)
{
    return raw | EVTSEL_ENABLE | (domain & RDPMC_DOMAIN_USER ? EVTSEL_USR : 0) |
           (domain & RDPMC_DOMAIN_KERNEL ? EVTSEL_OS : 0);
}

uint32_t fixed_counter_of(uint64_t raw)
{
    static const uint64_t events[] = {0x00c0, 0x003c, 0x0300};

    for (uint32_t i = 0; i < sizeof events / sizeof events[0]; i++) {
        if (raw == events[i])
            return RDPMC_ECX_FIXED | i;
    }
    return 0;
}
