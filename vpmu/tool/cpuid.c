/* One Broadwell package with a core for each CPU of the host, and the simulated caches. */
#include "cpuid.h"

#include "../vpmu.h"
#include "machine.h"

#define LEAF_VERSION 0x1
#define LEAF_CACHES 0x4
#define LEAF_PMU 0xa
#define LEAF_TOPOLOGY 0xb
#define LEAF_BRAND 0x80000002
#define LEAF_L2 0x80000006
#define BRAND_LEAVES 3

#define VERSION_WORD ((CPU_MODEL >> 4) << 16 | 6 << 8 | (CPU_MODEL & 0xf) << 4 | CPU_STEPPING)
#define FEATURE_HYPERVISOR (1U << 31)
#define CLFLUSH_QUADWORDS (LINE_BYTES / 8)

#define CACHE_DATA 1
#define CACHE_CODE 2
#define CACHE_UNIFIED 3
#define CACHE_SELF_INITIALISING (1U << 8)

#define PMU_VERSION 3
#define ARCHITECTURAL_EVENTS 7
#define NO_MISPREDICTION_EVENT (1U << 6)

#define TOPOLOGY_THREAD 1
#define TOPOLOGY_CORE 2

struct answer {
    uint32_t eax, ebx, ecx, edx;
};

static uint32_t at_most(uint32_t value, uint32_t limit)
{
    return value < limit ? value : limit;
}

static uint32_t cpu_number_bits(void)
{
    return machine.settings.cpus > 1 ? 32 - __builtin_clz(machine.settings.cpus - 1) : 0;
}

static struct answer describe_cache(uint32_t subleaf)
{
    const struct geometry *simulated = machine.settings.caches;
    const uint32_t cores = 1U << cpu_number_bits();
    const struct {
        uint32_t type, level, sharers;
        struct geometry geometry;
    } caches[] = {
        {CACHE_DATA, 1, 1, simulated[LEVEL_L1D]},
        {CACHE_CODE, 1, 1, machine.settings.l1i},
        {CACHE_UNIFIED, 2, 1, simulated[LEVEL_L2]},
        {CACHE_UNIFIED, 3, cores, simulated[LEVEL_LLC]},
    };

    if (subleaf >= LENGTH(caches))
        return (struct answer){0};
    return (struct answer){
        .eax = caches[subleaf].type | caches[subleaf].level << 5 | CACHE_SELF_INITIALISING |
               (caches[subleaf].sharers - 1) << 14 | (at_most(cores, 64) - 1) << 26,
        .ebx = (LINE_BYTES - 1) | (caches[subleaf].geometry.ways - 1) << 22,
        .ecx = caches[subleaf].geometry.sets - 1,
    };
}

/* This older leaf has a code for the ways; 7 means "see leaf 4". */
static struct answer describe_l2(void)
{
    static const uint8_t codes[WAYS_MAX + 1] = {
        [1] = 1, [2] = 2, [4] = 4, [8] = 6, [16] = 8, [32] = 10, [48] = 11, [64] = 12};
    const struct geometry l2 = machine.settings.caches[LEVEL_L2];
    const uint32_t kilobytes = at_most(l2.sets * l2.ways / (1024 / LINE_BYTES), UINT16_MAX);

    return (struct answer){.ecx = kilobytes << 16 | (codes[l2.ways] ? codes[l2.ways] : 7) << 12 |
                                  LINE_BYTES};
}

static struct answer describe_pmu(void)
{
    if (machine_has_fault(FAULT_NO_PMU))
        return (struct answer){0};
    return (struct answer){
        .eax =
            PMU_VERSION | GENERAL_COUNTERS << 8 | COUNTER_BITS << 16 | ARCHITECTURAL_EVENTS << 24,
        .ebx = NO_MISPREDICTION_EVENT,
        .edx = FIXED_COUNTERS | COUNTER_BITS << 5,
    };
}

static struct answer describe_topology(uint32_t subleaf)
{
    if (subleaf == 0)
        return (struct answer){0, 1, TOPOLOGY_THREAD << 8, host_cpu()};
    if (subleaf == 1)
        return (struct answer){cpu_number_bits(), machine.settings.cpus, TOPOLOGY_CORE << 8 | 1,
                               host_cpu()};
    return (struct answer){0, 0, (uint8_t)subleaf, host_cpu()};
}

static void amend(struct answer *answer, uint32_t leaf, uint32_t subleaf)
{
    static const char brand[BRAND_LEAVES * sizeof *answer] = CPU_BRAND;

    switch (leaf) {
    case LEAF_VERSION:
        answer->eax = VERSION_WORD;
        answer->ebx =
            host_cpu() << 24 | at_most(1U << cpu_number_bits(), 128) << 16 | CLFLUSH_QUADWORDS << 8;
        answer->ecx |= FEATURE_HYPERVISOR;
        break;
    case LEAF_CACHES:
        *answer = describe_cache(subleaf);
        break;
    case LEAF_PMU:
        *answer = describe_pmu();
        break;
    case LEAF_TOPOLOGY:
        *answer = describe_topology(subleaf);
        break;
    case LEAF_BRAND ... LEAF_BRAND + BRAND_LEAVES - 1:
        VG_(memcpy)(answer, &brand[(leaf - LEAF_BRAND) * sizeof *answer], sizeof *answer);
        break;
    case LEAF_L2:
        *answer = describe_l2();
        break;
    case VPMU_CPUID_LEAF:
        answer->eax = VPMU_CPUID_LEAF;
        VG_(memcpy)((char *)answer + sizeof answer->eax, VPMU_SIGNATURE, sizeof VPMU_SIGNATURE - 1);
        break;
    default:
        break;
    }
}

void cpuid_amend(VexGuestAMD64State *guest, uint64_t leaf, uint64_t subleaf)
{
    struct answer answer = {guest->guest_RAX, guest->guest_RBX, guest->guest_RCX, guest->guest_RDX};

    amend(&answer, leaf, subleaf);
    guest->guest_RAX = answer.eax;
    guest->guest_RBX = answer.ebx;
    guest->guest_RCX = answer.ecx;
    guest->guest_RDX = answer.edx;
}
