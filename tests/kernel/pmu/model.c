/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which PMU a CPU has, and what CPUID says of it and of the caches. */
#include "model.h"

#include "cache.h"

#define LEAF_FEATURES 0x01
#define LEAF_CACHE_DESCRIPTORS 0x02
#define LEAF_CACHES 0x04
#define LEAF_MORE_FEATURES 0x07
#define LEAF_PMU 0x0a
#define LEAF_CORE_KIND 0x1a
#define LEAF_AMD_FEATURES 0x80000001
#define LEAF_AMD_L1 0x80000005
#define LEAF_L2_L3 0x80000006
#define LEAF_AMD_SIZES 0x80000008
#define LEAF_AMD_CACHES 0x8000001d
#define LEAF_AMD_PMU 0x80000022

#define HAS_CAPABILITIES_MSR (1U << 15)
#define IS_HYBRID (1U << 15)
#define AMD_HAS_RDPRU (1U << 4)
#define AMD_HAS_TOPOLOGY (1U << 22)
#define AMD_HAS_SIX_COUNTERS (1U << 23)
#define SEE_LEAF_4 0xff01
#define KIND_REDWOOD_COVE 0x40000002
#define KIND_CRESTMONT 0x20000002

#define CACHE_TYPE 0x1fU
#define INSTRUCTION_CACHE 2
#define LINE_BYTES (1U << PMU_LINE_BITS)
/* In the old leaves: the ways' code, one line a tag, and the line's size. */
#define L1_SHAPE (PMU_WAYS << 16 | 1U << 8 | LINE_BYTES)
#define EIGHT_WAY_SHAPE (6U << 12 | 1U << 8 | LINE_BYTES)

static struct pmu_model intel_model(const struct pmu_cpu *cpu)
{
    switch ((cpu->signature >> 12 & 0xf0) | (cpu->signature >> 4 & 0xf)) {
    case 0xaa: /* Meteor Lake. Its first core here is a P-core, and its second an E-core. */
        return (struct pmu_model){cpu->core ? PMU_INTEL_ATOM : PMU_INTEL_CORE, 5, 8, 3, true};
    case 0x6a: /* Ice Lake */
    case 0x8f: /* Sapphire Rapids */
        return (struct pmu_model){PMU_INTEL_CORE, 5, 8, 4, false};
    case 0x5e: /* Skylake */
        return (struct pmu_model){PMU_INTEL_CORE, 4, 4, 3, false};
    default:
        return (struct pmu_model){PMU_INTEL_CORE, 3, 4, 3, false};
    }
}

void pmu_power_on(struct pmu *pmu, const struct pmu_cpu *cpu)
{
    const uint32_t amd_version = cpu->last_extended_leaf >= LEAF_AMD_PMU ? 2 : 1;

    pmu->model =
        cpu->amd ? (struct pmu_model){PMU_ZEN, amd_version, 6, 0, false} : intel_model(cpu);
    pmu->global_control = (1U << pmu->model.general) - 1;
    pmu->caches = pmu_caches_of_core(cpu->core);
}

static uint32_t kibibytes(uint32_t level)
{
    return pmu_cache_sets[level] * PMU_WAYS * LINE_BYTES >> 10;
}

/* QEMU's list of levels stays, and so does who shares them. */
static void describe_cache(struct pmu_leaf *leaf)
{
    const uint32_t level = (leaf->eax >> 5 & 7) - 1;

    if (level >= PMU_LEVELS || (leaf->eax & CACHE_TYPE) == INSTRUCTION_CACHE)
        return;
    leaf->ebx = (PMU_WAYS - 1) << 22 | (LINE_BYTES - 1);
    leaf->ecx = pmu_cache_sets[level] - 1;
    leaf->edx = 0; /* not inclusive, and not hashed */
}

static void amend_intel(const struct pmu_model *model, uint32_t number, uint32_t subleaf,
                        struct pmu_leaf *leaf)
{
    const bool recent = model->version >= 5;

    switch (number) {
    case LEAF_FEATURES:
        leaf->ecx |= HAS_CAPABILITIES_MSR;
        break;
    case LEAF_CACHE_DESCRIPTORS:
        *leaf = (struct pmu_leaf){.eax = SEE_LEAF_4};
        break;
    case LEAF_CACHES:
        describe_cache(leaf);
        break;
    case LEAF_MORE_FEATURES:
        leaf->edx |= model->hybrid && subleaf == 0 ? IS_HYBRID : 0;
        break;
    case LEAF_PMU:
        leaf->eax = model->version | model->general << 8 | PMU_WIDTH << 16 | (recent ? 8 : 7) << 24;
        leaf->ecx = recent ? (1U << model->fixed) - 1 : 0;
        leaf->edx = model->fixed | PMU_WIDTH << 5;
        break;
    case LEAF_CORE_KIND:
        if (model->hybrid)
            leaf->eax = model->core == PMU_INTEL_ATOM ? KIND_CRESTMONT : KIND_REDWOOD_COVE;
        break;
    case LEAF_L2_L3:
        *leaf = (struct pmu_leaf){.ecx = kibibytes(1) << 16 | EIGHT_WAY_SHAPE};
        break;
    default:
        break;
    }
}

static void amend_amd(const struct pmu_model *model, uint32_t number, struct pmu_leaf *leaf)
{
    switch (number) {
    case LEAF_AMD_FEATURES:
        leaf->ecx |= AMD_HAS_TOPOLOGY | AMD_HAS_SIX_COUNTERS;
        break;
    case LEAF_AMD_L1:
        leaf->ecx = kibibytes(0) << 24 | L1_SHAPE;
        break;
    case LEAF_L2_L3:
        leaf->ecx = kibibytes(1) << 16 | EIGHT_WAY_SHAPE;
        leaf->edx = kibibytes(2) / 512 << 18 | EIGHT_WAY_SHAPE;
        break;
    case LEAF_AMD_SIZES:
        leaf->ebx |= AMD_HAS_RDPRU;
        leaf->edx |= (PMU_CLOCKS - 1) << 16;
        break;
    case LEAF_AMD_CACHES:
        describe_cache(leaf);
        break;
    case LEAF_AMD_PMU:
        if (model->version >= 2)
            *leaf = (struct pmu_leaf){.eax = 1, .ebx = model->general};
        break;
    default:
        break;
    }
}

void pmu_cpuid(const struct pmu *pmu, uint32_t number, uint32_t subleaf, struct pmu_leaf *leaf)
{
    if (pmu->model.core == PMU_ZEN)
        amend_amd(&pmu->model, number, leaf);
    else
        amend_intel(&pmu->model, number, subleaf, leaf);
}
