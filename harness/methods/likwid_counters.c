/* LIKWID takes any non-zero event select for a counter in use, but Linux leaves its last event
 * there, disabled. And it takes Intel's fixed counters without asking. So we look ourselves. */
#include "likwid_counters.h"

#include "machine/msr_device.h"

#include <errno.h>

static uint32_t fixed_counter_for(const struct job_event *event, const struct rdpmc_cpu *cpu)
{
    return cpu->fixed_counters ? fixed_counter_of(event->raw) : 0;
}

/* On Intel it clears the global enable register, and with it every counter, at each read. */
static int check_intel_is_idle(const struct job *job, const struct counter_use *use,
                               struct rdpmc_error *error)
{
    if (rdpmc_watchdog_is_on()) {
        rdpmc_error_set(error, -EPERM, "LIKWID would take the NMI watchdog's counter");
        return rdpmc_advise_command(rdpmc_error_advise(error, ADVICE_FORCE), COMMAND_NO_WATCHDOG);
    }
    if (use->general || use->fixed) {
        rdpmc_error_set(error, -EPERM, "%s%d of CPU %u is in use, and LIKWID would stop it",
                        use->general ? "PMC" : "FIXED",
                        __builtin_ctz(use->general ? use->general : use->fixed), job->cpu);
        return rdpmc_advise(error, "wait for that program to end, or " ADVICE_FORCE);
    }
    return 0;
}

int likwid_counters_by_msr(uint32_t *counters, const struct job *job, const struct rdpmc_cpu *cpu,
                           const struct counter_use *use, struct rdpmc_error *error)
{
    const bool amd = cpu->core->vendor == RDPMC_VENDOR_AMD;
    const uint32_t all = (1U << cpu->general_counters) - 1;
    uint32_t unused = all, idle = all & ~use->general;

    if (!amd && !job->likwid_force && check_intel_is_idle(job, use, error))
        return -EPERM;
    for (uint32_t i = 0; i < job->event_count; i++) {
        const struct job_event *event = &job->events[i];
        const uint32_t fixed = fixed_counter_for(event, cpu);

        /* Linux's choice suits the event. On AMD every counter does. */
        counters[i] = event->counter == COUNTER_UNKNOWN && fixed ? fixed : event->counter;
        if (counters[i] != COUNTER_UNKNOWN && !amd)
            continue;
        if (!idle && (!job->likwid_force || !unused))
            return rdpmc_advise(
                rdpmc_error_set(error, -EPERM,
                                "only %u of CPU %u's counters are free, for %u events", i, job->cpu,
                                job->event_count),
                ADVICE_FORCE);
        counters[i] = (uint32_t)__builtin_ctz(idle ? idle : unused);
        idle &= ~(1U << counters[i]);
        unused &= ~(1U << counters[i]);
    }
    return 0;
}

/* On Intel it adds instructions and both kinds of cycles to every list, and opens all apart. */
int likwid_counters_by_perf_event(uint32_t *counters, const struct job *job,
                                  const struct rdpmc_cpu *cpu, struct rdpmc_error *error)
{
    uint32_t general = 0, fixed_used = 0;

    for (uint32_t i = 0; i < job->event_count; i++) {
        const uint32_t fixed = fixed_counter_for(&job->events[i], cpu);
        const uint32_t bit = 1U << (fixed & ~RDPMC_ECX_FIXED);

        /* Under a fixed counter's name it counts user mode alone, whatever the options say. */
        if (fixed && !(fixed_used & bit) && job->events[i].event.domain == RDPMC_DOMAIN_USER) {
            counters[i] = fixed;
            fixed_used |= bit;
        } else {
            counters[i] = general++;
        }
    }
    if (!cpu->fixed_counters || general != cpu->general_counters || !rdpmc_watchdog_is_on())
        return 0;
    rdpmc_error_set(
        error, -EPERM,
        "LIKWID adds cycles to the %u events, and the NMI watchdog holds their fixed counter",
        job->event_count);
    rdpmc_error_advise(error, "use --group %u", general - 1);
    return rdpmc_advise_command(error, COMMAND_NO_WATCHDOG);
}
