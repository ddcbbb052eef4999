/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The helpers for cpuid, rdmsr, wrmsr, rdpmc, rdpru and pause, and the overflow interrupt. */
#include "qemu/osdep.h"

#include "cpu.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "hw/i386/apic_internal.h"
#include "qemu/main-loop.h"
#include "qemu/seqlock.h"
#include "softmmu/timers-state.h"
#include "tcg/helper-tcg.h"

#include "../pmu/cache.h"
#include "../pmu/counters.h"
#include "../pmu/model.h"
#include "../pmu/registers.h"

#define MISC_HAS_PMU_BUT_NO_BTS_OR_PEBS (1U << 7 | 1U << 11 | 1U << 12)

/* What `run --rdpmc-traps` charges an rdpmc in user mode. */
#define TRAP_NANOSECONDS 1500
#define TRAP_LINES 24

/* Each pause leaves the translated code, which is slow. At 1 ns, Linux's waits by the clock would
 * take a third of the boot. */
#define PAUSE_NANOSECONDS 500

static bool rdpmc_traps;

/* Linux always asks for an NMI. Intel masks the APIC's entry as it delivers; AMD does not. */
static void interrupt_if_wanted(CPUX86State *env)
{
    if (!env->pmu.wants_interrupt)
        return;

    uint32_t *entry = &APIC_COMMON(env_archcpu(env)->apic_state)->lvt[APIC_LVT_PERFORM];
    CPUState *cpu = env_cpu(env);
    const uint32_t can_do_io = cpu->can_do_io;

    env->pmu.wants_interrupt = false;
    cpu->can_do_io = 1; /* -icount aborts on an interrupt that is raised outside I/O */
    qemu_mutex_lock_iothread();
    if (!(*entry & APIC_LVT_MASKED))
        cpu_interrupt(cpu, CPU_INTERRUPT_NMI);
    if (env->pmu.model.core != PMU_ZEN)
        *entry |= APIC_LVT_MASKED;
    qemu_mutex_unlock_iothread();
    cpu->can_do_io = can_do_io;
}

/* A CPU's first block polls before it does anything else. */
void helper_pmu_poll(CPUX86State *env)
{
    if (!env->pmu.caches) {
        const CPUState *cpu = env_cpu(env);

        pmu_power_on(&env->pmu,
                     &(struct pmu_cpu){IS_AMD_CPU(env), env->cpuid_version, env->cpuid_xlevel,
                                       (uint32_t)(cpu->cpu_index / cpu->nr_threads)});
        rdpmc_traps = getenv("RIG_RDPMC_TRAPS") != NULL;
    }
    pmu_catch_up(&env->pmu);
    interrupt_if_wanted(env);
}

void helper_pmu_cpuid(CPUX86State *env)
{
    target_ulong *registers = env->regs;
    const uint32_t number = registers[R_EAX], subleaf = registers[R_ECX];

    helper_cpuid(env);

    struct pmu_leaf leaf = {registers[R_EAX], registers[R_EBX], registers[R_ECX], registers[R_EDX]};
    pmu_cpuid(&env->pmu, number, subleaf, &leaf);
    registers[R_EAX] = leaf.eax;
    registers[R_EBX] = leaf.ebx;
    registers[R_ECX] = leaf.ecx;
    registers[R_EDX] = leaf.edx;
}

static void give_result(CPUX86State *env, uint64_t value)
{
    env->regs[R_EAX] = (uint32_t)value;
    env->regs[R_EDX] = value >> 32;
    interrupt_if_wanted(env);
}

void helper_pmu_rdmsr(CPUX86State *env)
{
    uint64_t value;
    const enum pmu_access access = pmu_read_msr(&env->pmu, env->regs[R_ECX], &value);

    if (env->pmu.model.core != PMU_ZEN)
        env->msr_ia32_misc_enable |= MISC_HAS_PMU_BUT_NO_BTS_OR_PEBS;
    if (access == PMU_FAULT)
        raise_exception_ra(env, EXCP0D_GPF, GETPC());
    if (access == PMU_DONE)
        give_result(env, value);
    else
        helper_rdmsr(env);
}

void helper_pmu_wrmsr(CPUX86State *env)
{
    const enum pmu_access access = pmu_write_msr(
        &env->pmu, env->regs[R_ECX], env->regs[R_EDX] << 32 | (uint32_t)env->regs[R_EAX]);

    if (access == PMU_FAULT)
        raise_exception_ra(env, EXCP0D_GPF, GETPC());
    if (access == PMU_DONE)
        interrupt_if_wanted(env);
    else
        helper_wrmsr(env);
}

/* A hypervisor's code takes time and evicts lines, and the guest's counters see none of it. */
static void run_hypervisor(CPUX86State *env)
{
    timers_state.qemu_icount_bias += TRAP_NANOSECONDS;
    for (uint64_t line = 1; line <= TRAP_LINES; line++)
        pmu_cache_touch(env->pmu.caches, line);
}

void helper_pmu_rdpmc(CPUX86State *env)
{
    const bool user = env->hflags & HF_CPL_MASK;
    uint64_t value;

    if ((user && !(env->cr[4] & CR4_PCE_MASK)) || !pmu_rdpmc(&env->pmu, env->regs[R_ECX], &value))
        raise_exception_ra(env, EXCP0D_GPF, GETPC());
    if (user && rdpmc_traps)
        run_hypervisor(env);
    give_result(env, value);
}

/* The carry flag says whether ECX names a register. */
void helper_pmu_rdpru(CPUX86State *env)
{
    const uint32_t number = env->regs[R_ECX];
    uint64_t value = 0;

    if (env->pmu.model.core != PMU_ZEN)
        raise_exception_ra(env, EXCP06_ILLOP, GETPC());
    CC_SRC = number < PMU_CLOCKS ? CC_C : 0;
    if (number < PMU_CLOCKS)
        pmu_read_msr(&env->pmu, MSR_AMD_CLOCK0 + number, &value);
    give_result(env, value);
}

void helper_pmu_pause(CPUX86State *env, int length)
{
    timers_state.qemu_icount_bias += PAUSE_NANOSECONDS;
    helper_pause(env, length);
}
