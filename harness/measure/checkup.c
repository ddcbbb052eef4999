/* The checks of `doctor` that concern the machine. Each tries the thing itself where it can. */
#include "config.h"

#include "checkup.h"

#include "json_value.h"
#include "machine/hypervisor.h"
#include "machine/msr_device.h"
#include "rdpmc_pfm.h"
#include "reference.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>

#define MSR_INTEL_PREFETCH_CONTROL 0x1a4
#define INTEL_PREFETCHERS 0xf
#define MSR_AMD_PREFETCH_CONTROL 0xc0000108 /* since Zen 4 */
#define AMD_PREFETCHERS 0x2f

struct checkup {
    json_t *rows;
    const struct session *session;
    struct rdpmc_cpu cpu;
    enum rdpmc_access access;
    struct rdpmc_error reason;
};

void checkup_set_cause(json_t *row, const char *text)
{
    const char *run = strstr(text, "run '"), *command = run ? run + strlen("run '") : NULL;
    const char *close = command ? strchr(command, '\'') : NULL;
    int length = (int)strlen(text);

    /* A command at the very end moves to the remedy; one within the sentence is repeated there. */
    if (close && !close[1] && run - text > 2 && run[-2] == ';')
        length = (int)(run - text) - 2;
    json_object_set_new(row, "detail", json_sprintf("%.*s", length, text));
    json_object_set_new(row, "remedy",
                        close ? json_stringn(command, (size_t)(close - command)) : json_string(""));
}

static void report(const struct checkup *checkup, const char *check, const char *status,
                   json_t *text)
{
    json_t *row = json_pack("{ss ss}", "check", check, "status", status);

    checkup_set_cause(row, text ? json_string_value(text) : "");
    json_decref(text);
    json_array_append_new(checkup->rows, row);
}

static void check_access(const struct checkup *checkup)
{
    const enum rdpmc_access access = checkup->access;
    const struct rdpmc_cpu *cpu = &checkup->cpu;
    int64_t level;

    if (access == RDPMC_ACCESS_NO_PMU)
        report(checkup, "PMU", "problem", json_string(checkup->reason.text));
    else
        report(checkup, "PMU", "ok",
               json_sprintf("%s, with %u general and %u fixed counters of %u bits", cpu->core->name,
                            cpu->general_counters, cpu->fixed_counters, cpu->counter_width));
    if (access == RDPMC_ACCESS_DENIED)
        report(checkup, "paranoid level", "problem", json_string(checkup->reason.text));
    else if (!rdpmc_read_setting(RDPMC_PARANOID_PATH, &level))
        report(checkup, "paranoid level", "problem", json_string("this kernel has no perf_event"));
    else if (level > 2)
        report(checkup, "paranoid level", "note",
               json_sprintf("%" PRId64 ": only root may count, and at 3 not through stock PAPI; "
                            "run 'sudo sysctl kernel.perf_event_paranoid=2'",
                            level));
    else
        report(checkup, "paranoid level", "ok",
               json_sprintf("%" PRId64 ": anyone may count %s", level,
                            level == 2 ? "user mode" : "user and kernel mode"));
    if (access == RDPMC_ACCESS_NO_RDPMC)
        report(checkup, "rdpmc", "problem", json_string(checkup->reason.text));
    else if (access == RDPMC_ACCESS_READY)
        report(checkup, "rdpmc", "ok", json_string("allowed"));
    else
        report(checkup, "rdpmc", "note", json_string("not tried, since no event opens"));
}

static uint32_t free_general_counters(const struct rdpmc_cpu *cpu)
{
    struct rdpmc_event events[RDPMC_GROUP_MAX];
    uint32_t count =
        cpu->general_counters < RDPMC_GROUP_MAX ? cpu->general_counters : RDPMC_GROUP_MAX;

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

static void check_watchdog(const struct checkup *checkup)
{
    const bool counts = checkup->access <= RDPMC_ACCESS_NO_RDPMC;
    const uint32_t all = checkup->cpu.general_counters,
                   idle = counts ? free_general_counters(&checkup->cpu) : all;
    const bool enabled = rdpmc_watchdog_is_on();

    if (enabled && counts && idle == all)
        report(checkup, "NMI watchdog", "note",
               json_string("on; it holds the fixed counter for cycles, which then take a general "
                           "one, and it keeps out a LIKWID that uses the msr device; run 'sudo "
                           "sysctl kernel.nmi_watchdog=0'"));
    else if (enabled && counts)
        report(checkup, "NMI watchdog", "problem",
               json_sprintf("on, and only %u of %u general counters are free; run 'sudo sysctl "
                            "kernel.nmi_watchdog=0'",
                            idle, all));
    else if (idle < all)
        report(checkup, "NMI watchdog", "problem",
               json_sprintf(
                   "off, but something else holds counters: %u of %u general counters are free",
                   idle, all));
    else
        report(checkup, "NMI watchdog", "ok", json_string(enabled ? "on" : "off"));
}

static void check_msr_and_prefetchers(const struct checkup *checkup)
{
    const bool intel = checkup->cpu.core->vendor == RDPMC_VENDOR_INTEL;
    const uint32_t address = intel ? MSR_INTEL_PREFETCH_CONTROL : MSR_AMD_PREFETCH_CONTROL,
                   cpu = checkup->session->topology.cpu;
    const uint64_t off = intel ? INTEL_PREFETCHERS : AMD_PREFETCHERS;
    struct rdpmc_error error;
    const int device = msr_device_open(cpu, &error);
    uint64_t value;

    report(checkup, "msr device", device < 0 ? "note" : "ok",
           json_string(device < 0 ? error.text : "readable"));
    if (device < 0 || !rdpmc_msr_read(device, address, &value))
        report(checkup, "prefetchers", "note",
               json_string("their state is not readable; assume that they are on"));
    else if ((value & off) == off)
        report(checkup, "prefetchers", "ok", json_string("off"));
    else
        report(checkup, "prefetchers", "note",
               json_sprintf("on, so cache events depart from the known answers; run 'sudo "
                            "wrmsr -p %u %#x %#" PRIx64 "'",
                            cpu, address, value | off));
    if (device >= 0)
        close(device);
}

static void check_topology(const struct checkup *checkup)
{
    const struct topology *topology = &checkup->session->topology;
    const char *hypervisor = hypervisor_name();

    if (inside_virtual_pmu())
        report(checkup, "hypervisor", "note",
               json_string("the virtual PMU: everything here is simulated"));
    else if (inside_emulator())
        report(checkup, "hypervisor", "note",
               json_string("QEMU's software CPU: the counters and the clock are emulated"));
    else if (hypervisor)
        report(checkup, "hypervisor", "note",
               json_sprintf("%s: cpuid traps, and rdpmc may", hypervisor));
    else
        report(checkup, "hypervisor", "ok", json_string("none"));
    if (topology->siblings[0])
        report(checkup, "SMT", "note",
               json_sprintf("CPU %u shares its L1 with CPU %s; run 'echo off | sudo tee "
                            "/sys/devices/system/cpu/smt/control'",
                            topology->cpu, topology->siblings));
    else
        report(checkup, "SMT", "ok", json_string("the core shows no sibling"));
    if (checkup->cpu.pmu.hybrid)
        report(checkup, "core kinds", "note",
               json_sprintf("%u; CPU %u is %s, counted by %s; keep your threads on one kind",
                            topology->core_kinds, topology->cpu, checkup->cpu.core->name,
                            checkup->cpu.pmu.name));
    else if (checkup->cpu.hybrid)
        report(checkup, "core kinds", "note",
               json_sprintf("several, which this Linux does not know; CPU %u is %s; keep your "
                            "threads on one kind",
                            topology->cpu, checkup->cpu.core->name));
    else
        report(checkup, "core kinds", "ok", json_string("one PMU serves every core"));
}

static void check_software(const struct checkup *checkup, const json_t *versions)
{
    static const struct {
        const char *key, *name, *program;
    } tools[] = {
        {"papi", "our libpapi", "worker-component"}, {"papi_stock", "stock libpapi", "worker-papi"},
        {"likwid", "LIKWID", LIKWID_WORKER},         {"perf", "perf", NULL},
        {"valgrind", "virtual PMU", VPMU_PROGRAM},
    };
    struct rdpmc_pfm_walk walk = {0};
    bool knows_core = false;

    for (size_t i = 0; i < sizeof tools / sizeof tools[0]; i++) {
        const char *version = text_field(versions, tools[i].key),
                   *detail = text_field(json_object_get(versions, "details"), tools[i].key);
        struct rdpmc_error cause = {"missing; " PERF_REMEDY};

        if (*version) {
            report(checkup, tools[i].name, strstr(detail, "newer than") ? "problem" : "ok",
                   json_sprintf("%s%s%s", version, *detail ? ", " : "", detail));
            continue;
        }
        if (tools[i].program && !part_is_missing(tools[i].program, &cause))
            rdpmc_error_format(&cause,
                               "%s does not start; load its library's module, or build again",
                               tools[i].program);
        report(checkup, tools[i].name, "problem", json_string(cause.text));
    }
    /* On an Intel CPU that it does not know, libpfm4 offers the architectural events alone. */
    while (!knows_core && rdpmc_pfm_next(&walk))
        knows_core = strchr(walk.name, ':') != NULL;
    if (knows_core)
        report(checkup, "libpfm4", "ok", json_string("knows this CPU"));
    else
        report(checkup, "libpfm4", "problem",
               json_string("this CPU is newer than libpfm4, so stock PAPI and event names fail "
                           "while aliases and raw codes "
                           "work; run './compare --with-libpfm4=PREFIX --with-papi-src=TARBALL'"));
}

void checkup_reference(json_t *rows, const struct session *session, const struct settings *settings)
{
    static const char *const statuses[] = {[REFERENCE_UNCHECKED] = "note",
                                           [REFERENCE_CLEAN] = "ok",
                                           [REFERENCE_TOUCHES_MEMORY] = "problem"};
    const struct reference_check *check = reference_check(session, settings);
    const struct rdpmc_cost *cost = reference_check_trap(session);

    if (cost->measured)
        report(&(struct checkup){.rows = rows}, "rdpmc's cost", cost->traps ? "problem" : "ok",
               json_sprintf("%" PRIu64 " TSC ticks, so it %s", cost->ticks,
                            cost->traps ? "traps to a hypervisor, whose code evicts lines"
                                        : "does not trap"));
    report(&(struct checkup){.rows = rows}, "reference", statuses[check->state],
           json_sprintf("%s%s%s", check->state == REFERENCE_UNCHECKED ? "not checked: " : "",
                        session->source.simulated && check->state != REFERENCE_UNCHECKED
                            ? "on the virtual PMU, "
                            : "",
                        check->finding.text));
}

void checkup_machine(json_t *rows, const struct session *session, const json_t *versions)
{
    struct checkup checkup = {.rows = rows, .session = session};

    rdpmc_cpu_detect(&checkup.cpu);
    checkup.access = source_probe_hardware(&checkup.reason);
    check_access(&checkup);
    check_watchdog(&checkup);
    check_msr_and_prefetchers(&checkup);
    check_topology(&checkup);
    check_software(&checkup, versions);
}
