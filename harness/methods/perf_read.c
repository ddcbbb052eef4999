/* perf-read: one read() of the whole group on its leader's descriptor. */
#include "method.h"

#include "papi_component/counters/group.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

struct group_reading {
    uint64_t events, time_enabled, time_running, counts[PASS_EVENTS_MAX];
};

static int descriptors[PASS_EVENTS_MAX];
static uint32_t open_count;

static void close_events(void)
{
    while (open_count)
        close(descriptors[--open_count]);
}

static int open_events(const struct job *job, struct rdpmc_error *error)
{
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    for (; open_count < job->event_count; open_count++) {
        struct perf_event_attr attr = rdpmc_event_attr(&job->events[open_count].event, &cpu.pmu);

        attr.read_format |= PERF_FORMAT_GROUP;
        attr.disabled = attr.pinned = open_count == 0;
        descriptors[open_count] =
            (int)syscall(SYS_perf_event_open, &attr, 0, -1, open_count ? descriptors[0] : -1,
                         PERF_FLAG_FD_CLOEXEC);
        if (descriptors[open_count] < 0) {
            rdpmc_error_set(error, -EIO, "perf_event_open: %s", strerror(errno));
            close_events();
            return -EIO;
        }
    }
    ioctl(descriptors[0], PERF_EVENT_IOC_ENABLE, 0);
    return 0;
}

ALWAYS_INLINE enum verdict two_reads(const struct workload *workload, enum kernel_id id,
                                     uint32_t copies, int64_t *counts)
{
    struct group_reading start, stop;
    struct prepared state;
    int leader = descriptors[0];

    IN_REGISTER(leader);
    workload_prepare(workload, id, &state);

    const ssize_t first = read(leader, &start, sizeof start);
    workload_run(&state, id, copies);

    /* A pinned group that lost its counters reads as end of file. */
    if (read(leader, &stop, sizeof stop) <= 0 || first <= 0 ||
        stop.time_enabled - start.time_enabled != stop.time_running - start.time_running)
        return VERDICT_LOST;
    for (uint32_t i = 0; i < open_count; i++)
        counts[i] = (int64_t)(stop.counts[i] - start.counts[i]);
    return VERDICT_GOOD;
}

DEFINE_WINDOWS(two_reads);

static enum verdict measure(const struct trial *trial, int64_t *counts, struct rdpmc_error *error)
{
    (void)error;
    return run_window(two_reads_table, trial, counts);
}

static void call_read(void)
{
    struct group_reading reading;

    if (read(descriptors[0], &reading, sizeof reading) < 0)
        return;
}

METHOD(perf_read, .open = open_events, .close = close_events, .measure = measure, .call = call_read,
       .reopens = true);
