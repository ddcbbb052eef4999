/* A counter must be programmed and enabled, and Linux must let everybody run rdpmc. */
#include "exec_counters.h"

#include "events/term.h"
#include "machine/msr_device.h"
#include "machine/process.h"
#include "measure/session.h"
#include "papi_component/counters/bare.h"
#include "papi_component/counters/group.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define FIXED_OS 1U
#define FIXED_USR 2U

struct wanted_counter {
    uint32_t ecx;
    uint64_t evtsel;
};

typedef LIST(struct wanted_counter) wanted_counters;

static int parse(struct wanted_counter *counter, const char *text, const struct rdpmc_core *core,
                 struct rdpmc_error *error)
{
    char *end;
    const uint64_t ecx = strtoull(text, &end, g_str_has_prefix(text, "0x") ? 16 : 10);
    struct term term;

    if (!g_ascii_isdigit(*text) || *end != '=' || ecx > UINT32_MAX)
        return rdpmc_fail(error, -EINVAL,
                          "expected N=EVENT, such as 0=0x4108D1 or 0=L1D_LOAD_MISS");
    if (term_parse(&term, end + 1, core, RDPMC_DOMAIN_USER, error))
        return rdpmc_error_code(error);
    if (!term.raw || term.event.config1)
        return rdpmc_fail(error, -EINVAL, "one event-select register cannot hold this event");
    if (ecx & RDPMC_ECX_FIXED && fixed_counter_of(term.raw) != ecx)
        return rdpmc_fail(error, -EINVAL,
                          "the fixed counters 0x40000000 to 0x40000002 count only instructions, "
                          "cycles and ref-cycles, in that order");
    *counter =
        (struct wanted_counter){(uint32_t)ecx, event_select_value(term.raw, term.event.domain)};
    return 0;
}

static int parse_all(wanted_counters *counters, text_list options, const struct rdpmc_core *core,
                     struct rdpmc_error *error)
{
    LIST_FOR_EACH (text, options) {
        struct wanted_counter counter;

        if (parse(&counter, *text, core, error))
            return rdpmc_wrap(error, -EINVAL, "--counter %s: %s", *text, error->cause);
        LIST_FOR_EACH (earlier, *counters) {
            if (earlier->ecx == counter.ecx)
                return rdpmc_fail(error, -EINVAL, "--counter %s: that counter is given twice",
                                  *text);
        }
        list_add(*counters, counter);
    }
    return 0;
}

/* Choosing libpfm4's table drops its variables, which the program may need. */
static void load_tables(struct cpu_model cpu)
{
    g_auto(GStrv) before = g_get_environ();

    tables_select(&cpu);
    for (char **variable = before; *variable; variable++) {
        if (g_str_has_prefix(*variable, "LIBPFM_"))
            putenv((char *)text_intern(*variable));
    }
}

int exec_counters_simulate(text_list options, text_list *argv, struct rdpmc_error *error)
{
    wanted_counters counters LIST_AUTO = {0};

    load_tables(session_virtual_cpu());
    if (parse_all(&counters, options, session_virtual_cpu().core, error))
        return error->code;
    LIST_FOR_EACH (counter, counters)
        list_add(*argv, text_printf("--counter=%#x=%#" PRIx64, counter->ecx, counter->evtsel));
    return 0;
}

static void leave_quietly(int signal)
{
    _exit(signal);
}

/* Only root may read the setting. */
static bool may_run_rdpmc(void)
{
    const pid_t child = fork();

    if (child == 0) {
        signal(SIGSEGV, leave_quietly);
        papi_rdpmc_raw(0);
        _exit(0);
    }
    return child > 0 && process_wait(child) == 0;
}

/* What rdpmc_msr_setting gives for it. */
static uint64_t setting_of(const struct wanted_counter *counter)
{
    if (!(counter->ecx & RDPMC_ECX_FIXED))
        return counter->evtsel;
    return (counter->evtsel & EVTSEL_USR ? FIXED_USR : 0) |
           (counter->evtsel & EVTSEL_OS ? FIXED_OS : 0);
}

static uint64_t enable_bit(uint32_t ecx)
{
    return UINT64_C(1) << (ecx & ~RDPMC_ECX_FIXED)
                       << (ecx & RDPMC_ECX_FIXED ? GLOBAL_CONTROL_FIXED_SHIFT : 0);
}

static uint32_t global_control(const struct rdpmc_cpu *cpu)
{
    return cpu->core->vendor == RDPMC_VENDOR_AMD ? MSR_AMD_GLOBAL_CONTROL
                                                 : MSR_INTEL_GLOBAL_CONTROL;
}

static bool is_set_up(int device, const struct rdpmc_cpu *cpu, const struct wanted_counter *counter)
{
    uint64_t enabled;

    return rdpmc_msr_setting(device, cpu->core->vendor, counter->ecx) == setting_of(counter) &&
           (!cpu->has_global_control || !rdpmc_msr_read(device, global_control(cpu), &enabled) ||
            enabled & enable_bit(counter->ecx));
}

/* -ENODATA if one is not set up; -EACCES if the registers cannot be read. */
static int check_registers(const struct rdpmc_cpu *cpu, wanted_counters counters,
                           struct rdpmc_error *error)
{
    cpu_set_t allowed;
    int status = 0;

    sched_getaffinity(0, sizeof allowed, &allowed);
    for (uint32_t number = 0; !status && number < CPU_SETSIZE; number++) {
        if (!CPU_ISSET(number, &allowed))
            continue;

        const int device = msr_device_open(number, error);
        if (device < 0)
            return -EACCES;
        LIST_FOR_EACH (counter, counters) {
            if (!status && !is_set_up(device, cpu, counter))
                status =
                    rdpmc_fail(error, -ENODATA, "counter %#x of CPU %u is not set to that event",
                               counter->ecx, number);
        }
        close(device);
    }
    return status;
}

static void print_commands(const struct rdpmc_cpu *cpu, wanted_counters counters, bool permitted)
{
    uint64_t fixed = 0, enabled = (UINT64_C(1) << cpu->general_counters) - 1;

    if (rdpmc_watchdog_is_on())
        fputs("  sudo sysctl kernel.nmi_watchdog=0\n", stderr);
    if (!permitted)
        fprintf(stderr, "  echo 2 | sudo tee /sys/bus/event_source/devices/%s/rdpmc\n",
                cpu->hybrid ? "cpu_core" : "cpu");
    fputs("  sudo modprobe msr\n", stderr);
    LIST_FOR_EACH (counter, counters) {
        if (counter->ecx & RDPMC_ECX_FIXED)
            fixed |= setting_of(counter) << FIXED_CONTROL_BITS * (counter->ecx & ~RDPMC_ECX_FIXED);
        else
            fprintf(stderr, "  sudo wrmsr -a %#x %#" PRIx64 "\n",
                    rdpmc_msr_of_control(cpu->core->vendor, counter->ecx), counter->evtsel);
    }
    if (fixed)
        fprintf(stderr, "  sudo wrmsr -a %#x %#" PRIx64 "\n", MSR_INTEL_FIXED_CONTROL, fixed);
    /* All of them, as Linux leaves that register. */
    enabled |= ((UINT64_C(1) << cpu->fixed_counters) - 1) << GLOBAL_CONTROL_FIXED_SHIFT;
    if (cpu->has_global_control)
        fprintf(stderr, "  sudo wrmsr -a %#x %#" PRIx64 "\n", global_control(cpu), enabled);
}

int exec_counters_check(text_list options, struct rdpmc_error *error)
{
    wanted_counters counters LIST_AUTO = {0};
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    load_tables(cpu_model_here());
    if (parse_all(&counters, options, cpu.core, error))
        return error->code;
    LIST_FOR_EACH (counter, counters) {
        if ((counter->ecx & ~RDPMC_ECX_FIXED) >=
            (counter->ecx & RDPMC_ECX_FIXED ? cpu.fixed_counters : cpu.general_counters))
            return rdpmc_fail(error, -EINVAL,
                              "--counter %#x: this CPU has %u general counters and %u fixed ones",
                              counter->ecx, cpu.general_counters, cpu.fixed_counters);
    }

    const bool permitted = may_run_rdpmc();
    const int status = permitted ? check_registers(&cpu, counters, error)
                                 : rdpmc_fail(error, -EPERM,
                                              "Linux permits rdpmc only to a process that has a "
                                              "perf event mapped");
    if (!status)
        return 0;
    fprintf(stderr, "pmc-compare: %s%s. These commands set the counters up:\n",
            status == -EACCES ? "the counters are not checked, since " : "", error->cause);
    print_commands(&cpu, counters, permitted);
    return status == -EACCES ? 0 : rdpmc_fail(error, -ENODEV, "the program was not started");
}
