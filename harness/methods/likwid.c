/* likwid: the marker API, set up through its environment variables as likwid-perfctr -m would. */
#include "config.h"

#include "method.h"
#include "witness.h"

#include "events/spelling.h"
#include "machine/msr_device.h"
#include "rdpmc_cpu.h"

#include <errno.h>
#include <likwid.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define REGION "r"
#define APPENDED_EVENTS_MAX 4 /* LIKWID adds the fixed counters to every list */
#define OR_FORCE "; --likwid-force takes the counters anyway"

static uint32_t event_count, counters[PASS_EVENTS_MAX];

static bool uses_perf_event(void)
{
    init_configuration();
    return get_configuration()->daemonMode == ACCESSMODE_PERF;
}

static void set_number(const char *variable, uint32_t number)
{
    char text[16];

    snprintf(text, sizeof text, "%u", number);
    setenv(variable, text, 1);
}

/* Linux's own choice is free and suits the event. Without it, the counters go in order. */
static void choose_counters(const struct job *job, const struct rdpmc_cpu *cpu)
{
    uint32_t next = 0;

    event_count = job->event_count;
    for (uint32_t i = 0; i < event_count; i++) {
        const uint32_t fixed = cpu->fixed_counters ? fixed_counter_of(job->events[i].raw) : 0;

        counters[i] = job->events[i].counter;
        if (counters[i] == COUNTER_UNKNOWN)
            counters[i] = fixed ? fixed : next++;
    }
}

static bool is_enabled(int device, const struct rdpmc_cpu *cpu, uint32_t ecx)
{
    uint64_t value;

    if (ecx & RDPMC_ECX_FIXED)
        return rdpmc_msr_read(device, MSR_INTEL_FIXED_CONTROL, &value) &&
               (value >> FIXED_CONTROL_BITS * (ecx - RDPMC_ECX_FIXED) & FIXED_CONTROL_DOMAINS);
    return rdpmc_msr_read(device, rdpmc_msr_of_control(cpu->core->vendor, ecx), &value) &&
           value & EVTSEL_ENABLE;
}

/* LIKWID takes any non-zero event select for a counter in use, but Linux leaves its last event
 * there, disabled. And LIKWID takes Intel's fixed counters without asking. So we look ourselves. */
static int check_counters_idle(int device, const struct rdpmc_cpu *cpu, struct rdpmc_error *error)
{
    uint64_t value;

    if (cpu->fixed_counters && rdpmc_msr_read(device, MSR_INTEL_FIXED_CONTROL, &value) && value)
        return rdpmc_fail(error, -EPERM,
                          "a fixed counter is in use, probably by the NMI watchdog: run 'sudo "
                          "sysctl kernel.nmi_watchdog=0'" OR_FORCE);
    for (uint32_t i = 0; i < event_count; i++) {
        if (!(counters[i] & RDPMC_ECX_FIXED) && is_enabled(device, cpu, counters[i]))
            return rdpmc_fail(error, -EPERM, "PMC%u is in use" OR_FORCE, counters[i]);
    }
    return 0;
}

static int choose_access(const struct job *job, const struct rdpmc_cpu *cpu,
                         struct rdpmc_error *error)
{
    int64_t watchdog = 0;

    if (uses_perf_event()) {
        setenv("LIKWID_MODE", "-1", 1);
        set_number("LIKWID_PERF_PID", (uint32_t)getpid()); /* which needs no privilege */
        return 0;
    }

    const int device = msr_device_open(job->cpu, error);
    if (device >= 0) {
        const int status = job->likwid_force ? 0 : check_counters_idle(device, cpu, error);

        close(device);
        setenv("LIKWID_MODE", "0", 1);
        setenv("LIKWID_FORCE", "1", 1);
        return status;
    }

    const char *daemon = get_configuration()->daemonPath;
    struct stat file;
    if (device != -EACCES || !daemon || stat(daemon, &file) ||
        !(file.st_mode & (S_ISUID | S_ISGID)))
        return rdpmc_fail(error, device,
                          "this LIKWID works through the msr device: %s, or configure "
                          "--with-likwid a perf_event build",
                          error->text);
    rdpmc_read_setting("/proc/sys/kernel/nmi_watchdog", &watchdog);
    if (watchdog && cpu->fixed_counters && !job->likwid_force)
        return rdpmc_fail(error, -EPERM,
                          "LIKWID would take the NMI watchdog's counter: run 'sudo sysctl "
                          "kernel.nmi_watchdog=0'" OR_FORCE);
    setenv("LIKWID_MODE", "1", 1);
    if (job->likwid_force)
        setenv("LIKWID_FORCE", "1", 1);
    return 0;
}

static int list_events(const struct job *job, const struct rdpmc_cpu *cpu,
                       struct rdpmc_error *error)
{
    char list[PASS_EVENTS_MAX * sizeof(struct spelling)];
    size_t length = 0;

    for (uint32_t i = 0; i < event_count; i++) {
        const struct job_event *event = &job->events[i];
        const struct spelling name =
            spell_for_likwid(&event->event, event->raw, counters[i], cpu->core->vendor);

        if (!name.text[0])
            return rdpmc_fail(error, -ENOTSUP, "LIKWID has no spelling for %s", event->name);
        length +=
            (size_t)snprintf(list + length, sizeof list - length, "%s%s", i ? "," : "", name.text);
    }
    setenv("LIKWID_EVENTS", list, 1);
    return 0;
}

/* LIKWID reports failure by printing. A worker's standard error is a file that it can read. */
static int check_complaints(struct rdpmc_error *error)
{
    char text[4096] = "", *rest = text;

    fflush(NULL);
    if (pread(STDERR_FILENO, text, sizeof text - 1, 0) <= 0)
        return 0;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (strcasestr(line, "unsupported processor"))
            return rdpmc_fail(error, -ENOTSUP,
                              "this CPU is newer than LIKWID " LIKWID_RELEASE
                              "; configure --with-likwid a newer one");
        if (strstr(line, "in use"))
            return rdpmc_fail(error, -EPERM, "LIKWID says: %s" OR_FORCE, line);
        if (strstr(line, "ERROR") || strstr(line, "WARN:") || strstr(line, "counters failed"))
            return rdpmc_fail(error, -EIO, "LIKWID says: %s", line);
    }
    return 0;
}

/* When it cannot set its counters up, its markers still succeed, and every count is 0. So we look
 * for the events: among our descriptors, or in the registers. Only the daemon hides them. */
static int check_counting(const struct job *job, const struct rdpmc_cpu *cpu,
                          struct rdpmc_error *error)
{
    /* The watch stays on: a perf_event build does not say when it was multiplexed either. */
    if (uses_perf_event())
        return witness_attach() >= event_count
                   ? 0
                   : rdpmc_fail(error, -EIO, "LIKWID did not open its events, and would count 0");

    struct rdpmc_error by_daemon;
    const int device = msr_device_open(job->cpu, &by_daemon);
    int status = 0;

    if (device < 0)
        return 0;
    for (uint32_t i = 0; i < event_count && !status; i++) {
        if (!is_enabled(device, cpu, counters[i]))
            status = rdpmc_fail(error, -EIO, "LIKWID did not start %s, and would count 0",
                                job->events[i].name);
    }
    close(device);
    return status;
}

static void call_pair(void)
{
    likwid_markerStartRegion(REGION);
    likwid_markerStopRegion(REGION);
}

static int open_markers(const struct job *job, struct rdpmc_error *error)
{
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    choose_counters(job, &cpu);

    int status = list_events(job, &cpu, error);
    if (!status)
        status = choose_access(job, &cpu, error);
    if (status)
        return status;
    set_number("LIKWID_THREADS", job->cpu);
    setenv("LIKWID_FILEPATH", "likwid-markers", 1);
    likwid_markerInit();
    likwid_markerThreadInit();

    const int registered = likwid_markerRegisterRegion(REGION);
    status = check_complaints(error);
    if (!status && registered == -EFAULT)
        return rdpmc_fail(error, -EIO, "LIKWID did not start, and did not say why");
    if (!status)
        status = check_counting(job, &cpu, error);
    if (status && registered != -EFAULT)
        likwid_markerClose();
    return status;
}

ALWAYS_INLINE enum verdict region(const struct workload *workload, enum kernel_id id,
                                  uint32_t copies, int64_t *counts)
{
    struct prepared state;

    (void)counts;
    workload_prepare(workload, id, &state);

    int code = likwid_markerStartRegion(REGION);
    workload_run(&state, id, copies);
    code |= likwid_markerStopRegion(REGION);
    return code ? VERDICT_FAILED : VERDICT_GOOD;
}

DEFINE_WINDOWS(region);

/* The marker file rounds its numbers; likwid_markerGetRegion does not. */
static enum verdict measure(const struct trial *trial, int64_t *counts, struct rdpmc_error *error)
{
    double values[PASS_EVENTS_MAX + APPENDED_EVENTS_MAX], seconds, sum = 0;
    int listed = sizeof values / sizeof values[0], calls = 0;

    if (run_window(region_table, trial, counts) != VERDICT_GOOD)
        return rdpmc_fail(error, VERDICT_FAILED, "LIKWID's marker calls failed");
    likwid_markerGetRegion(REGION, &listed, values, &seconds, &calls);
    likwid_markerResetRegion(REGION);
    if (witness_judge(VERDICT_GOOD) == VERDICT_LOST)
        return VERDICT_LOST;
    if (calls != 1 || listed < (int)event_count)
        return rdpmc_fail(error, VERDICT_FAILED, "LIKWID did not record the region");
    for (uint32_t i = 0; i < (uint32_t)listed; i++) {
        if (i < event_count && isnan(values[i]))
            return rdpmc_fail(error, VERDICT_FAILED, "LIKWID dropped event %u of the pass", i + 1);
        if (i < event_count)
            counts[i] = (int64_t)values[i];
        sum += values[i];
    }
    /* The appended counters see LIKWID's own instructions, so they cannot truly be zero. */
    if (listed > (int)event_count && sum == 0)
        return rdpmc_fail(error, VERDICT_FAILED, "LIKWID's counters stand still");
    return VERDICT_GOOD;
}

static void print_library(void)
{
    fputs(LIKWID_RELEASE " ", stdout);
    fputs(uses_perf_event() ? "through perf_event" : "through the msr device", stdout);

    const bool known = topology_init() == 0 && get_cpuInfo()->short_name &&
                       *get_cpuInfo()->short_name &&
                       strcmp(get_cpuInfo()->short_name, "unknown") != 0;
    if (known)
        printf(", and knows this CPU as %s\n", get_cpuInfo()->short_name);
    else
        puts(", but this CPU is newer than it; run './compare --with-likwid=PREFIX'");
}

static const struct method likwid = {
    .name = "likwid",
    .open = open_markers,
    .close = likwid_markerClose,
    .measure = measure,
    .call = call_pair,
    .print_library = print_library,
};
REGISTER_METHOD(likwid);
