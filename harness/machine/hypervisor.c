/* What stands between this process and the CPU, by CPUID. */
#include "hypervisor.h"

#include "vpmu.h"

#include <cpuid.h>
#include <stdint.h>
#include <string.h>

#define HYPERVISOR_PRESENT (1u << 31)

static const char *signature(void)
{
    static uint32_t words[4];
    uint32_t eax;

    __cpuid(VPMU_CPUID_LEAF, eax, words[0], words[1], words[2]);
    return (const char *)words;
}

bool inside_virtual_pmu(void)
{
    return !strcmp(signature(), VPMU_SIGNATURE);
}

bool inside_emulator(void)
{
    return !strcmp(signature(), EMULATOR_SIGNATURE);
}

const char *clock_cpu_kind(void)
{
    return inside_emulator() ? "emulated" : "real";
}

const char *hypervisor_name(void)
{
    uint32_t eax, ebx, ecx, edx;

    __cpuid(1, eax, ebx, ecx, edx);
    if (!(ecx & HYPERVISOR_PRESENT) && !inside_virtual_pmu() && !inside_emulator())
        return NULL;
    return strcmp(signature(), "KVMKVMKVM") ? signature() : "KVM";
}
