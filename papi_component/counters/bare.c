/* A counter that stands still reads 0 like one whose event did not occur. This tells them apart. */
#include "bare.h"

#include "../papi_rdpmc_page.h"
#include "msr.h"

#include <errno.h>
#include <inttypes.h>

#define PROBE_ROUNDS 1000                /* reference cycles advance in steps of up to a hundred */
#define FIXED_COUNTERS_THAT_NEVER_REST 3 /* instructions, and both kinds of cycles */

bool rdpmc_bare_advances(uint32_t ecx)
{
    const uint64_t before = papi_rdpmc_raw(ecx);

    for (volatile uint32_t round = 0; round < PROBE_ROUNDS; round++)
        continue;
    getppid();
    return papi_rdpmc_raw(ecx) != before;
}

static int refuse_idle(const struct rdpmc_cpu *cpu, uint32_t cpu_number, uint32_t ecx,
                       struct rdpmc_error *error)
{
    return rdpmc_advise(
        rdpmc_error_set(
            error, -ENODATA,
            "%s%u is not counting on CPU %u: nobody programmed it, or Linux has used the PMU since",
            ecx & RDPMC_ECX_FIXED ? "FIXED" : "PMC", ecx & ~RDPMC_ECX_FIXED, cpu_number),
        "write MSR %#x again, or name an event in its place, such as INSTRUCTIONS",
        rdpmc_msr_of_control(cpu->core->vendor, ecx));
}

static int check_registers(int device, const struct rdpmc_cpu *cpu, uint32_t cpu_number,
                           uint32_t ecx, struct rdpmc_error *error)
{
    const enum rdpmc_vendor vendor = cpu->core->vendor;
    const uint32_t global =
        vendor == RDPMC_VENDOR_AMD ? MSR_AMD_GLOBAL_CONTROL : MSR_INTEL_GLOBAL_CONTROL;
    const uint64_t bit = UINT64_C(1) << (ecx & ~RDPMC_ECX_FIXED)
                                     << (ecx & RDPMC_ECX_FIXED ? GLOBAL_CONTROL_FIXED_SHIFT : 0);
    uint64_t enabled;

    if (!rdpmc_msr_setting(device, vendor, ecx))
        return refuse_idle(cpu, cpu_number, ecx, error);
    if (!cpu->has_global_control || !rdpmc_msr_read(device, global, &enabled) || enabled & bit)
        return 0;
    return rdpmc_advise_command(
        rdpmc_error_set(error, -ENODATA,
                        "the counter is programmed, but off in the global control register"),
        "sudo wrmsr -p %u %#x %#" PRIx64, cpu_number, global, enabled | bit);
}

int rdpmc_bare_check(const struct rdpmc_cpu *cpu, uint32_t cpu_number, uint32_t ecx,
                     struct rdpmc_error *error)
{
    /* Linux writes its event back whenever it enables the PMU, which opening any event makes it do.
     */
    if (cpu->core->vendor == RDPMC_VENDOR_AMD && ecx == 0 && rdpmc_watchdog_is_on())
        return rdpmc_advise_command(
            rdpmc_error_advise(rdpmc_error_set(error, -ENODATA, "PMC0 belongs to the NMI watchdog"),
                               "program another counter"),
            "sudo sysctl kernel.nmi_watchdog=0");
    if (rdpmc_bare_advances(ecx))
        return 0;

    const int device = rdpmc_msr_open(cpu_number);
    if (device < 0)
        return ecx - RDPMC_ECX_FIXED < FIXED_COUNTERS_THAT_NEVER_REST
                   ? refuse_idle(cpu, cpu_number, ecx, error)
                   : 0;

    const int status = check_registers(device, cpu, cpu_number, ecx, error);
    close(device);
    return status;
}
