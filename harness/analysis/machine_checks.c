/* The checks of `doctor` that concern the machine. Each tries the thing itself where it can. */
#include "config.h"

#include "machine_checks.h"

#include "events/tables.h"
#include "machine/hypervisor.h"
#include "machine/msr_device.h"
#include "machine/parts.h"
#include "measure/reference.h"
#include "measure/versions.h"
#include "papi_component/events/pfm.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>

#define MSR_INTEL_PREFETCH_CONTROL 0x1a4
#define INTEL_PREFETCHERS 0xf
#define MSR_AMD_PREFETCH_CONTROL 0xc0000108 /* since Zen 4 */
#define AMD_PREFETCHERS 0x2f

const char *const check_status_names[] = {"ok", "note", "problem", NULL};

struct machine {
    const struct topology *topology;
    struct rdpmc_cpu cpu;
    enum rdpmc_access access;
    struct rdpmc_error denial; /* unless it is ready */
};

/* The caller may add a remedy. */
static G_GNUC_PRINTF(3, 4) struct check
    found(const char *name, enum check_status status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const struct check check = {name, status, text_vprintf(format, arguments), ""};
    va_end(arguments);
    return check;
}

static struct check with_remedy(const char *command, struct check check)
{
    check.remedy = command;
    return check;
}

static struct check failed(const char *name, enum check_status status,
                           const struct rdpmc_error *error)
{
    const struct reason reason = reason_of(error);

    return (struct check){name, status, reason.detail, reason.command};
}

static struct check check_pmu(const struct machine *machine)
{
    const struct rdpmc_cpu *cpu = &machine->cpu;

    if (machine->access == RDPMC_ACCESS_NO_PMU)
        return failed("PMU", CHECK_PROBLEM, &machine->denial);
    return found("PMU", CHECK_OK, "%s, with %u general and %u fixed counters of %u bits",
                 cpu->core->name, cpu->general_counters, cpu->fixed_counters, cpu->counter_width);
}

static struct check check_paranoid_level(const struct machine *machine)
{
    static const char name[] = "paranoid level";
    int64_t level;

    if (machine->access == RDPMC_ACCESS_DENIED)
        return failed(name, CHECK_PROBLEM, &machine->denial);
    if (!rdpmc_read_setting(RDPMC_PARANOID_PATH, &level))
        return found(name, CHECK_PROBLEM, "this kernel has no perf_event");
    if (level > 2)
        return with_remedy(COMMAND_PARANOID,
                           found(name, CHECK_NOTE,
                                 "%" PRId64
                                 ": only root may count, and at 3 stock PAPI refuses even root",
                                 level));
    return found(name, CHECK_OK, "%" PRId64 ": anyone may count %s", level,
                 level == 2 ? "user mode" : "user and kernel mode");
}

static struct check check_rdpmc(const struct machine *machine)
{
    if (machine->access == RDPMC_ACCESS_NO_RDPMC)
        return failed("rdpmc", CHECK_PROBLEM, &machine->denial);
    if (machine->access == RDPMC_ACCESS_READY)
        return found("rdpmc", CHECK_OK, "allowed");
    return found("rdpmc", CHECK_NOTE, "not tried, since no event opens");
}

static uint32_t free_general_counters(const struct rdpmc_cpu *cpu)
{
    struct rdpmc_event events[RDPMC_GROUP_MAX];
    uint32_t count = MIN(cpu->general_counters, RDPMC_GROUP_MAX);

    for (uint32_t i = 0; i < count; i++)
        events[i] = (struct rdpmc_event){RDPMC_EVENT_GENERIC, RDPMC_DOMAIN_USER,
                                         PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0};
    for (; count > 0; count--) {
        struct rdpmc_error ignored;
        struct rdpmc_group group;
        const bool counts = rdpmc_group_open(&group, cpu, events, count, true, &ignored) == 0 &&
                            rdpmc_group_enable(&group, &ignored) == 0;

        rdpmc_group_close(&group);
        if (counts)
            break;
    }
    return count;
}

static struct check check_watchdog(const struct machine *machine)
{
    static const char name[] = "NMI watchdog";
    const bool counts = machine->access <= RDPMC_ACCESS_NO_RDPMC, enabled = rdpmc_watchdog_is_on();
    const uint32_t all = machine->cpu.general_counters,
                   idle = counts ? free_general_counters(&machine->cpu) : all;

    if (enabled && counts && idle == all)
        return with_remedy(
            COMMAND_NO_WATCHDOG,
            found(name, CHECK_NOTE,
                  "on; it holds the fixed counter for cycles, which then take a general one, and "
                  "it keeps out a LIKWID that uses the msr device"));
    if (enabled && counts)
        return with_remedy(COMMAND_NO_WATCHDOG,
                           found(name, CHECK_PROBLEM,
                                 "on, and only %u of %u general counters are free", idle, all));
    if (idle < all)
        return found(name, CHECK_PROBLEM,
                     "off, but something else holds counters: %u of %u general counters are free",
                     idle, all);
    return found(name, CHECK_OK, "%s", enabled ? "on" : "off");
}

static struct check check_msr_device(const struct machine *machine)
{
    struct rdpmc_error error;
    const int device = msr_device_open(machine->topology->cpu, &error);

    if (device < 0)
        return failed("msr device", CHECK_NOTE, &error);
    close(device);
    return found("msr device", CHECK_OK, "readable");
}

static struct check check_prefetchers(const struct machine *machine)
{
    static const char name[] = "prefetchers";
    const bool intel = machine->cpu.core->vendor == RDPMC_VENDOR_INTEL;
    const uint32_t address = intel ? MSR_INTEL_PREFETCH_CONTROL : MSR_AMD_PREFETCH_CONTROL;
    const uint64_t off = intel ? INTEL_PREFETCHERS : AMD_PREFETCHERS;
    const int device = rdpmc_msr_open(machine->topology->cpu);
    uint64_t value;
    const bool readable = device >= 0 && rdpmc_msr_read(device, address, &value);

    if (device >= 0)
        close(device);
    if (!readable)
        return found(name, CHECK_NOTE, "their state is not readable; assume that they are on");
    if ((value & off) == off)
        return found(name, CHECK_OK, "off");
    return with_remedy(
        text_printf("sudo wrmsr -p %u %#x %#" PRIx64, machine->topology->cpu, address, value | off),
        found(name, CHECK_NOTE, "on, so cache events depart from the known answers"));
}

static struct check check_hypervisor(const struct machine *machine)
{
    static const char name[] = "hypervisor";

    (void)machine;
    if (inside_virtual_pmu())
        return found(name, CHECK_NOTE, "the virtual PMU: everything here is simulated");
    if (inside_emulator())
        return found(name, CHECK_NOTE,
                     "QEMU's software CPU: the counters and the clock are emulated");
    if (hypervisor_name())
        return found(name, CHECK_NOTE, "%s: cpuid traps, and rdpmc may", hypervisor_name());
    return found(name, CHECK_OK, "none");
}

static struct check check_smt(const struct machine *machine)
{
    const struct topology *topology = machine->topology;

    if (!topology->siblings[0])
        return found("SMT", CHECK_OK, "the core shows no sibling");
    return with_remedy("echo off | sudo tee /sys/devices/system/cpu/smt/control",
                       found("SMT", CHECK_NOTE, "CPU %u shares its L1 with CPU %s", topology->cpu,
                             topology->siblings));
}

static struct check check_core_kinds(const struct machine *machine)
{
    static const char name[] = "core kinds";
    const struct rdpmc_cpu *cpu = &machine->cpu;

    if (cpu->pmu.hybrid)
        return found(
            name, CHECK_NOTE, "%u; CPU %u is %s, counted by %s; keep your threads on one kind",
            machine->topology->core_kinds, machine->topology->cpu, cpu->core->name, cpu->pmu.name);
    if (cpu->hybrid)
        return found(
            name, CHECK_NOTE,
            "several, which this Linux does not know; CPU %u is %s; keep your threads on one kind",
            machine->topology->cpu, cpu->core->name);
    return found(name, CHECK_OK, "one PMU serves every core");
}

static struct check check_library(const struct versions *versions, enum library library,
                                  const char *name)
{
    const char *program = versions_program(library), *remedy = versions->remedies[library];
    struct rdpmc_error error;

    if (versions->of[library])
        return (struct check){name, remedy ? CHECK_PROBLEM : CHECK_OK,
                              text_join(versions->of[library], ", ", versions->details.of[library]),
                              remedy ? remedy : ""};
    if (!program)
        remedy_install(rdpmc_error_set(&error, -ENOENT, "missing"), PERF_PACKAGES);
    else if (part_check(program, &error) == 0)
        rdpmc_error_advise(rdpmc_error_set(&error, -EIO, "%s does not start", program),
                           "load its library's module, or build again");
    return failed(name, CHECK_PROBLEM, &error);
}

/* On an Intel CPU that it does not know, libpfm4 offers the architectural events alone. */
static struct check check_libpfm4(void)
{
    struct cpu_model cpu = cpu_model_here();

    cpu.pfm_name = NULL; /* it must recognise the CPU by itself */
    tables_select(&cpu);
    if (rdpmc_pfm_knows_cpu())
        return found("libpfm4", CHECK_OK, "knows this CPU");
    return with_remedy("./compare --with-libpfm4=PREFIX --with-papi-src=TARBALL",
                       found("libpfm4", CHECK_PROBLEM,
                             "this CPU is newer than libpfm4, so stock PAPI and event names fail "
                             "while aliases and raw codes work"));
}

void check_machine(check_list *checks, const struct session *session,
                   const struct versions *versions)
{
    static struct check (*const functions[])(const struct machine *) = {
        check_pmu,         check_paranoid_level, check_rdpmc, check_watchdog,  check_msr_device,
        check_prefetchers, check_hypervisor,     check_smt,   check_core_kinds};
    static const char *const libraries[LIBRARY_COUNT] = {[LIBRARY_PAPI] = "our libpapi",
                                                         [LIBRARY_STOCK_PAPI] = "stock libpapi",
                                                         [LIBRARY_LIKWID] = "LIKWID",
                                                         [LIBRARY_PERF] = "perf",
                                                         [LIBRARY_VALGRIND] = "virtual PMU"};
    struct machine machine = {.topology = &session->topology};

    rdpmc_cpu_detect(&machine.cpu);
    machine.access = source_probe_hardware(&machine.denial);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        list_add(*checks, functions[i](&machine));
    for (enum library library = 0; library < LIBRARY_COUNT; library++) {
        if (libraries[library])
            list_add(*checks, check_library(versions, library, libraries[library]));
    }
    list_add(*checks, check_libpfm4());
}

void check_reference_window(check_list *checks, const struct session *session,
                            const struct settings *settings)
{
    const struct reference_check *check = reference_check(session, settings);
    const struct rdpmc_cost *cost = reference_check_trap(session);

    if (cost->measured)
        list_add(*checks, found("rdpmc's cost", cost->traps ? CHECK_PROBLEM : CHECK_OK,
                                "%" PRIu64 " TSC ticks, so it %s", cost->ticks,
                                cost->traps ? "traps to a hypervisor, whose code evicts lines"
                                            : "does not trap"));
    if (check->state == REFERENCE_UNCHECKED)
        list_add(*checks, with_remedy(check->finding.command,
                                      found("reference", CHECK_NOTE, "not checked: %s",
                                            check->finding.detail)));
    else
        list_add(*checks,
                 found("reference", check->state == REFERENCE_CLEAN ? CHECK_OK : CHECK_PROBLEM,
                       "%s%s", session->source.simulated ? "on the virtual PMU, " : "",
                       check->finding.detail));
}
