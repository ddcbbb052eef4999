/* Whether LIKWID's groups of events can be served, and from which counters. LIKWID still parses the
 * groups and encodes the events. */
#include "plan.h"

#include "fastpath/opens.h"
#include "library.h"
#include "permit.h"

#include <cpuid.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LEAF_EXTENDED_FEATURES 0x80000001
#define HAS_RDTSCP (1U << 27)
#define LEAF_AMD_SIZES 0x80000008
#define HAS_RDPRU (1U << 4)
#define RDPRU_MPERF 0
#define RDPRU_APERF 1

struct marker_plan marker_plan;

/* What LIKWID has opened for the core of its first CPU, in the order of its events. */
static struct observed {
    struct rdpmc_event events[RDPMC_GROUP_MAX];
    uint32_t count;
    bool counts_others;
} observed;

static void observe(const struct perf_event_attr *attr, int32_t task, int32_t cpu, uint64_t flags)
{
    const bool is_raw = attr->type == PERF_TYPE_RAW || attr->type == marker_plan.cpu.pmu.type;

    if (cpu != marker_plan.cpus[0] || (!is_raw && attr->type != PERF_TYPE_HARDWARE))
        return;
    observed.counts_others |= (task > 0 && task != getpid()) || flags & PERF_FLAG_PID_CGROUP;
    if (observed.count < RDPMC_GROUP_MAX)
        observed.events[observed.count] =
            (struct rdpmc_event){is_raw ? RDPMC_EVENT_RAW : RDPMC_EVENT_GENERIC,
                                 (attr->exclude_user ? 0 : RDPMC_DOMAIN_USER) |
                                     (attr->exclude_kernel ? 0 : RDPMC_DOMAIN_KERNEL),
                                 attr->config, attr->config1};
    observed.count++;
}

static void call_observed(void (*call)(void))
{
    observed = (struct observed){.count = 0};
    opens_observer = observe;
    call();
    opens_observer = NULL;
}

static int read_cpus(struct rdpmc_error *error)
{
    const char *const list = getenv("LIKWID_THREADS") ?: "";
    bool is_listed[MARKER_CPUS_MAX] = {false};
    char *end;

    marker_plan.cpu_count = 0;
    for (const char *next = list;; next = end + 1) {
        const uint64_t cpu = strtoul(next, &end, 10);

        if (end == next || cpu >= MARKER_CPUS_MAX || (*end && *end != ','))
            break;
        if (!is_listed[cpu])
            marker_plan.cpus[marker_plan.cpu_count++] = (uint16_t)cpu;
        is_listed[cpu] = true;
        if (!*end)
            return 0;
    }
    return rdpmc_fail(error, -EINVAL, "LIKWID_THREADS is '%s', which is not a list of CPU numbers",
                      list);
}

static int check_cpu(struct rdpmc_error *error)
{
    const struct rdpmc_cpu *cpu = &marker_plan.cpu;
    uint32_t unused, features = 0;

    if (rdpmc_access_probe(cpu, error) != RDPMC_ACCESS_READY)
        return error->code;
    if (cpu->hybrid)
        return rdpmc_fail(error, -ENOTSUP, "this CPU has two kinds of core");
    if (cpu->counter_width != PAPI_RDPMC_USUAL_WIDTH)
        return rdpmc_fail(error, -ENOTSUP, "this CPU's counters have %u bits", cpu->counter_width);
    __get_cpuid(LEAF_EXTENDED_FEATURES, &unused, &unused, &unused, &features);
    return features & HAS_RDTSCP ? 0 : rdpmc_fail(error, -ENOTSUP, "this CPU has no rdtscp");
}

/* The N of a name such as PMC3 or PMC3:KERNEL; or -1. */
static int32_t number_after(const char *prefix, const char *name)
{
    const size_t length = strlen(prefix);
    char *end;

    if (strncmp(name, prefix, length) != 0)
        return -1;

    const int64_t number = strtol(name + length, &end, 10);
    return end > name + length && (!*end || *end == ':') ? (int32_t)number : -1;
}

/* On AMD, LIKWID's fixed counters are plain registers. Nearly all its groups have the two clocks.
 */
static int add_clock(struct marker_group *group, uint32_t event, const char *name,
                     struct rdpmc_error *error)
{
    const int32_t number = number_after("FIXC", name);
    uint32_t unused, features = 0;

    __get_cpuid(LEAF_AMD_SIZES, &unused, &features, &unused, &unused);
    if (number != 1 && number != 2)
        return rdpmc_advise(
            rdpmc_error_set(error, -ENOTSUP, "only the kernel can read AMD's %s", name),
            "count RETIRED_INSTRUCTIONS instead");
    if (!(features & HAS_RDPRU))
        return rdpmc_advise(
            rdpmc_error_set(
                error, -ENOTSUP,
                "%s needs the rdpru instruction, which Zen 1 and most virtual machines lack", name),
            "use a group without FIXC1 and FIXC2");
    group->ecx[group->values] = number == 1 ? RDPRU_APERF : RDPRU_MPERF;
    group->value_of[event] = group->values++;
    return 0;
}

/* rdpmc would fault on a counter that the CPU does not have. */
static int add_counter(struct marker_group *group, uint32_t event, const char *name,
                       struct rdpmc_error *error)
{
    const int32_t general = number_after("PMC", name), fixed = number_after("FIXC", name);
    const struct rdpmc_cpu *cpu = &marker_plan.cpu;

    if (!marker_plan.uses_perf_event &&
        (general >= (int32_t)cpu->general_counters || fixed >= (int32_t)cpu->fixed_counters))
        return rdpmc_fail(error, -ENOTSUP, "CPUID does not list the counter %s", name);
    group->ecx[group->counters] =
        general >= 0 ? (uint32_t)general : RDPMC_ECX_FIXED | (uint32_t)fixed;
    group->value_of[event] = group->counters;
    group->values = ++group->counters;
    return 0;
}

static int find_counters(struct marker_group *group, int32_t number, struct rdpmc_error *error)
{
    const int32_t events = likwid()->perfmon_getNumberOfEvents(number);
    const bool is_amd = marker_plan.cpu.core->vendor == RDPMC_VENDOR_AMD;
    uint32_t clocks = 0;

    for (int32_t event = 0; event < events; event++) {
        const char *name = likwid()->perfmon_getCounterName(number, event) ?: "?";
        const bool is_fixed = number_after("FIXC", name) >= 0;

        if (!is_fixed && number_after("PMC", name) < 0)
            return rdpmc_fail(error, -ENOTSUP,
                              "group %d uses %s, and rdpmc reads only the core's counters",
                              number + 1, name);
        if (event == RDPMC_GROUP_MAX)
            return rdpmc_fail(error, -ENOTSUP, "group %d has more than %d events", number + 1,
                              RDPMC_GROUP_MAX);
        group->value_of[group->events++] = MARKER_NO_VALUE;
        if (isnan(likwid()->perfmon_getResult(number, event, 0)))
            continue;
        if (is_fixed && is_amd)
            clocks |= 1U << event;
        else if (add_counter(group, (uint32_t)event, name, error))
            return error->code;
    }
    for (int32_t event = 0; event < events; event++) {
        if (clocks >> event & 1 &&
            add_clock(group, (uint32_t)event, likwid()->perfmon_getCounterName(number, event),
                      error))
            return error->code;
    }
    return group->counters
               ? 0
               : rdpmc_fail(error, -ENOENT, "group %d has no event on a counter", number + 1);
}

/* LIKWID's own events may be pinned too, so they stop for the trial. */
static int take_observed(struct marker_group *group, uint32_t number, struct rdpmc_error *error)
{
    struct rdpmc_group trial;

    if (observed.counts_others)
        return rdpmc_fail(error, -ENOTSUP, "it counts another process, or a cgroup");
    if (observed.count != group->counters)
        return rdpmc_fail(error, -EIO, "it has opened %u of the %u events of group %u",
                          observed.count, group->counters, number + 1);
    memcpy(group->opened, observed.events, sizeof group->opened);
    likwid()->perfmon_stopCounters();

    int status =
        rdpmc_group_open(&trial, &marker_plan.cpu, group->opened, group->counters, false, error);
    if (!status)
        status = rdpmc_group_enable(&trial, error);
    rdpmc_group_close(&trial);
    likwid()->perfmon_startCounters();
    return status ? rdpmc_wrap(error, status, "group %u: %s", number + 1, error->cause) : 0;
}

/* LIKWID opens a group's events only as it switches to it. A whole round leaves it at the first. */
static int observe_each_group(struct rdpmc_error *error)
{
    int status = 0;

    for (uint32_t number = 0; number < marker_plan.group_count; number++) {
        if (!status)
            status = take_observed(&marker_plan.groups[number], number, error);
        call_observed(likwid()->NextGroup);
    }
    return status;
}

static int plan_groups(struct rdpmc_error *error)
{
    /* Of the calls that tell, this is the one that prints nothing. */
    const int32_t count =
        likwid()->perfmon_getCounterName(0, 0) ? likwid()->perfmon_getNumberOfGroups() : 0;

    if (count < 1 || !likwid()->timer_getCycleClock())
        return rdpmc_fail(error, -EIO, "it did not start");
    if (count > MARKER_GROUPS_MAX)
        return rdpmc_fail(error, -ENOTSUP, "there are more than %d groups", MARKER_GROUPS_MAX);
    free(marker_plan.groups);
    if (!(marker_plan.groups = calloc((size_t)count, sizeof *marker_plan.groups)))
        return rdpmc_fail(error, -ENOMEM, "out of memory");
    marker_plan.group_count = (uint32_t)count;
    marker_plan.ticks_per_second = (double)likwid()->timer_getCycleClock();
    for (int32_t number = 0; number < count; number++) {
        if (find_counters(&marker_plan.groups[number], number, error))
            return error->code;
    }
    return 0;
}

static int plan_for_msrs(struct rdpmc_error *error)
{
    const int permit = permit_open(&marker_plan.cpu, error);

    call_observed(likwid()->Init);
    if (permit < 0)
        return permit;

    int status = observed.count
                     ? rdpmc_fail(error, -ENOTSUP,
                                  "it uses perf_event, and its configuration says otherwise")
                     : plan_groups(error);
    if (!status)
        status = permit_rdpmc(permit, error);
    close(permit);
    return status;
}

static int plan_for_perf_event(struct rdpmc_error *error)
{
    call_observed(likwid()->Init);
    return plan_groups(error) ? error->code : observe_each_group(error);
}

int marker_plan_make(struct rdpmc_error *error)
{
    likwid()->init_configuration();

    const struct likwid_configuration *configuration = likwid()->get_configuration();
    marker_plan.uses_perf_event =
        configuration && configuration->access_mode == LIKWID_ACCESS_PERF_EVENT;
    rdpmc_cpu_detect(&marker_plan.cpu);
    if (read_cpus(error) || check_cpu(error)) {
        likwid()->Init();
        return error->code;
    }
    return marker_plan.uses_perf_event ? plan_for_perf_event(error) : plan_for_msrs(error);
}
