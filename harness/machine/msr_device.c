/* The msr device with the remedy for its absence, and what its registers hold for an event. */
#include "msr_device.h"

#include "remedy.h"

#include <errno.h>
#include <string.h>

int msr_device_open(uint32_t cpu, struct rdpmc_error *error)
{
    const int device = rdpmc_msr_open(cpu);

    if (device >= 0)
        return device;
    if (device == -EACCES || device == -EPERM)
        return rdpmc_advise_command(
            rdpmc_error_set(error, -EACCES, "/dev/cpu/%u/msr needs root", cpu), "sudo pmc-compare");
    return rdpmc_advise_command(
        rdpmc_error_set(error, -ENOENT, "/dev/cpu/%u/msr: %s", cpu, strerror(-device)),
        "sudo modprobe msr");
}

uint32_t msr_device_remedies(uint32_t cpu)
{
    const int device = rdpmc_msr_open(cpu);

    if (device < 0)
        return (device == -ENOENT ? REMEDY_MSR_DRIVER : 0) | (geteuid() ? REMEDY_ROOT : 0);
    close(device);
    return 0;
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
