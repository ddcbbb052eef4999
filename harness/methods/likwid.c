/* likwid and likwid-rdpmc: the marker API, set up through its environment variables as
 * likwid-perfctr -m would. The second has the front of drop-in mode preloaded. */
#include "config.h"

#include "likwid_counters.h"
#include "method.h"
#include "user_pages.h"

#include "events/spelling.h"
#include "machine/msr_device.h"

#include <errno.h>
#include <likwid.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define REGION "r"
#define TIMED_REGION "t" /* its calls must not add to those of a window */
#define COMMAND_NEWER_LIKWID "./compare --with-likwid=PREFIX"
#define FRONT_SAYS "papi-rdpmc: " /* as when it leaves the markers to LIKWID */
#define FIRST_DESCRIPTORS 64
#define APPENDED_EVENTS_MAX 4 /* LIKWID adds the fixed counters to every list */

static struct rdpmc_cpu cpu;
static uint32_t event_count, counters[PASS_EVENTS_MAX];

/* Where we may read the registers: the device, and what LIKWID wrote for each event. */
static int device = -1;
static uint64_t settings[PASS_EVENTS_MAX];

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

/* The daemon detaches itself, but stays the other end of our only socket besides the job's. */
static pid_t find_daemon(void)
{
    for (int socket = JOB_SOCKET + 1; socket < FIRST_DESCRIPTORS; socket++) {
        struct ucred peer;

        if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0)
            return peer.pid;
    }
    return 0;
}

static bool counts_whole_cpu(pid_t *daemon)
{
    if (uses_perf_event())
        return false;
    *daemon = device < 0 ? find_daemon() : 0;
    return true;
}

/* On any other CPU 5.2.2 calls a null pointer as it starts. */
static bool knows_cpu(void)
{
    return topology_init() == 0 && get_cpuInfo()->short_name && *get_cpuInfo()->short_name &&
           strcmp(get_cpuInfo()->short_name, "unknown") != 0;
}

static int refuse_cpu(struct rdpmc_error *error)
{
    rdpmc_error_set(error, -ENOTSUP, "this CPU is newer than LIKWID " LIKWID_RELEASE "%s",
                    cpu.hybrid ? ", and no release up to 5.5 knows a hybrid one" : "");
    return cpu.hybrid ? -ENOTSUP : rdpmc_advise_command(error, COMMAND_NEWER_LIKWID);
}

static bool has_daemon(void)
{
    const char *daemon = get_configuration()->daemonPath;
    struct stat file;

    return daemon && stat(daemon, &file) == 0 && file.st_mode & (S_ISUID | S_ISGID);
}

static uint32_t remedies(const struct job *job)
{
    if (job->stand_in || !knows_cpu() || uses_perf_event() ||
        likwid_cannot_count(&job->events[0].event, job->events[0].raw, cpu.core->vendor))
        return 0;
    return (msr_device_remedies(job->cpu) & (has_daemon() ? REMEDY_MSR_DRIVER : ~0U)) |
           (cpu.fixed_counters && !job->likwid_force && rdpmc_watchdog_is_on() ? REMEDY_WATCHDOG
                                                                               : 0);
}

static int choose_access(const struct job *job, struct rdpmc_error *error)
{
    if (uses_perf_event()) {
        setenv("LIKWID_MODE", "-1", 1);
        set_number("LIKWID_PERF_PID", (uint32_t)getpid()); /* which needs no privilege */
        return likwid_counters_by_perf_event(counters, job, &cpu, error);
    }
    device = msr_device_open(job->cpu, error);
    if (device < 0 && (device != -EACCES || !has_daemon()))
        return rdpmc_advise(rdpmc_error_wrap(error, device,
                                             "this LIKWID works through the msr device: %s",
                                             error->cause),
                            "configure --with-likwid a perf_event build");

    const struct counter_use use = counter_use_here(&cpu);
    setenv("LIKWID_MODE", device < 0 ? "1" : "0", 1);
    if (use.known || job->likwid_force) /* or else it must judge for itself */
        setenv("LIKWID_FORCE", "1", 1);
    return likwid_counters_by_msr(counters, job, &cpu, &use, error);
}

static int check_events(const struct job *job, struct rdpmc_error *error)
{
    for (const struct job_event *event = job->events; event < job->events + event_count; event++) {
        const char *cause = likwid_cannot_count(&event->event, event->raw, cpu.core->vendor);

        if (cause)
            return rdpmc_fail(error, -ENOTSUP, "LIKWID cannot count %s: %s", event->name, cause);
    }
    return 0;
}

static void list_events(const struct job *job)
{
    char list[PASS_EVENTS_MAX * sizeof(struct spelling)];
    size_t length = 0;

    for (uint32_t i = 0; i < event_count; i++) {
        const struct job_event *event = &job->events[i];
        const struct spelling name =
            spell_for_likwid(&event->event, event->raw, counters[i], cpu.core->vendor);

        length +=
            (size_t)snprintf(list + length, sizeof list - length, "%s%s", i ? "," : "", name.text);
    }
    setenv("LIKWID_EVENTS", list, 1);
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
            return refuse_cpu(error);
        if (!strncmp(line, FRONT_SAYS, strlen(FRONT_SAYS)))
            return rdpmc_fail(error, -ENOTSUP, "%s", line + strlen(FRONT_SAYS));
        if (strstr(line, "in use"))
            return rdpmc_advise(rdpmc_error_set(error, -EPERM, "LIKWID says: %s", line),
                                ADVICE_FORCE);
        if (strstr(line, "ERROR") || strstr(line, "WARN:") || strstr(line, "counters failed"))
            return rdpmc_fail(error, -EIO, "LIKWID says: %s", line);
    }
    return 0;
}

/* When it cannot set its counters up, its markers still succeed, and every count is 0. So we look
 * for the events: among our descriptors, or in the registers. Only the daemon hides them. */
static int check_counting(const struct job *job, struct rdpmc_error *error)
{
    /* The watch stays on: a perf_event build does not say when it was multiplexed either. */
    if (uses_perf_event())
        return user_pages_attach() >= event_count
                   ? 0
                   : rdpmc_fail(error, -EIO, "LIKWID did not open its events, and would count 0");
    for (uint32_t i = 0; device >= 0 && i < event_count; i++) {
        settings[i] = rdpmc_msr_setting(device, cpu.core->vendor, counters[i]);
        if (!settings[i])
            return rdpmc_fail(error, -EIO, "LIKWID did not start %s, and would count 0",
                              job->events[i].name);
    }
    return 0;
}

/* Linux does not know that they are taken, and gives them to whoever asks next. */
static bool has_kept_its_counters(void)
{
    for (uint32_t i = 0; device >= 0 && i < event_count; i++) {
        if (rdpmc_msr_setting(device, cpu.core->vendor, counters[i]) != settings[i])
            return false;
    }
    return true;
}

static void call_pair(void)
{
    likwid_markerStartRegion(TIMED_REGION);
    likwid_markerStopRegion(TIMED_REGION);
}

static int open_markers(const struct job *job, struct rdpmc_error *error)
{
    if (job->stand_in && !uses_perf_event())
        return rdpmc_fail(error, -ENXIO, "the stand-in has no msr device");
    rdpmc_cpu_detect(&cpu);
    event_count = job->event_count;

    int status = knows_cpu() ? check_events(job, error) : refuse_cpu(error);
    if (!status)
        status = choose_access(job, error);
    if (status)
        return status;
    list_events(job);
    set_number("LIKWID_THREADS", job->cpu);
    setenv("LIKWID_FILEPATH", "likwid-markers", 1);
    likwid_markerInit();
    likwid_markerThreadInit();

    const int registered = likwid_markerRegisterRegion(REGION);
    status = check_complaints(error);
    if (!status && registered == -EFAULT)
        return rdpmc_fail(error, -EIO, "LIKWID did not start, and did not say why");
    if (!status)
        status = check_counting(job, error);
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
    if (user_pages_judge(VERDICT_GOOD) == VERDICT_LOST)
        return VERDICT_LOST;
    if (!has_kept_its_counters())
        return rdpmc_fail(error, VERDICT_FAILED, "Linux gave LIKWID's counters to another program");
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
    if (knows_cpu())
        printf(", and knows this CPU as %s\n", get_cpuInfo()->short_name);
    else
        puts(", but this CPU is newer than it\n" COMMAND_NEWER_LIKWID);
}

#define MARKERS                                                                                    \
    .open = open_markers, .close = likwid_markerClose, .measure = measure,                         \
    .counts_whole_cpu = counts_whole_cpu, .call = call_pair
METHOD(likwid, MARKERS, .remedies = remedies, .print_library = print_library);
METHOD(likwid_rdpmc, MARKERS, .remedies = remedies);
