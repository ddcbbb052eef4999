/* One pass of papi_rdpmc_measure or of count. It has a perf_event group of its own, and so no PAPI
 * event set that could get in the way of the caller's. */
#include "pass.h"

#include "clock.h"

#include <alloca.h>
#include <errno.h>
#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

/* Disturbed this often in a row, a window counts as too long to go undisturbed. */
#define DISTURBED_MAX 12
/* Without its counters in this many repetitions in a row, a pass is given up. */
#define LOST_MAX 12
#define BUSY_STARTS_MAX 50
#define BUSY_WAIT_US 1000
/* Of a window, the time that other tasks may have where they add to the counts. */
#define FOREIGN_SHARE_MAX 0.001

/* The stack moves by a line through the L1's 64 sets, in steps that have no factor in common. */
#define LAYOUTS 64
#define LAYOUT_STEP 37
#define LAYOUT_LINE_BYTES 64

struct sampling {
    struct measure_pass *pass;
    struct rdpmc_group group;
    papi_rdpmc_reader_t reader;
    /* What whole windows of the task counted, the discarded ones too. */
    double least[PAPI_RDPMC_EVENTS_MAX], most[PAPI_RDPMC_EVENTS_MAX];
    bool has_totals;
};

static int start(struct sampling *sampling, struct rdpmc_error *error)
{
    const struct measure_pass *pass = sampling->pass;
    struct rdpmc_group *group = &sampling->group;
    int status = rdpmc_group_open(group, pass->cpu, pass->events, pass->count, false, error);

    if (!status)
        status = rdpmc_group_enable(group, error);
    if (!status)
        status = rdpmc_group_bind(group, &sampling->reader, error);
    if (status)
        rdpmc_group_close(group);
    return status;
}

/* Another user of the PMU may hold the counters for a moment only. */
static int start_patiently(struct sampling *sampling, struct rdpmc_error *error)
{
    int status = start(sampling, error);

    for (uint32_t attempt = 1; attempt < BUSY_STARTS_MAX && status == -EBUSY; attempt++) {
        usleep(BUSY_WAIT_US);
        status = start(sampling, error);
    }
    return status;
}

static int64_t preemptions(void)
{
    struct rusage usage;

    return getrusage(RUSAGE_THREAD, &usage) ? 0 : usage.ru_nivcsw;
}

/* A bare counter has no lock, and goes on counting while another task has the CPU. */
static int take_bare(const struct measure_window *window, struct measure_sample *sample)
{
    const int64_t before = preemptions();
    const double used = clock_seconds_of(CLOCK_THREAD_CPUTIME_ID), begin = clock_seconds();
    const int status = measure_window_take(window, sample);
    const double elapsed = clock_seconds() - begin;
    const double foreign = elapsed - (clock_seconds_of(CLOCK_THREAD_CPUTIME_ID) - used);

    return status == PAPI_OK && preemptions() != before &&
                   (!window->locked || foreign > FOREIGN_SHARE_MAX * elapsed)
               ? PAPI_RDPMC_DISTURBED
               : status;
}

static void note_totals(struct sampling *sampling, const long long *before)
{
    long long after[PAPI_RDPMC_EVENTS_MAX] = {0};

    if (papi_rdpmc_read(&sampling->reader, after) != PAPI_OK)
        return;
    for (uint32_t i = 0; i < sampling->reader.events; i++) {
        const double total = (double)(after[i] - before[i]);

        if (!sampling->has_totals || total < sampling->least[i])
            sampling->least[i] = total;
        if (!sampling->has_totals || total > sampling->most[i])
            sampling->most[i] = total;
    }
    sampling->has_totals = true;
}

static bool windows_differ(const struct sampling *sampling)
{
    bool differ = false;

    for (uint32_t i = 0; i < sampling->pass->count; i++)
        differ |= measure_differs(sampling->most[i], sampling->least[i]);
    return differ;
}

/* The two orders take turns as in 00111100, so that a task that is slow on every second, third or
 * fourth call is not always slow in the same kind of run. */
static __attribute__((noinline)) int take_window(struct sampling *sampling, bool is_empty,
                                                 struct measure_sample *sample)
{
    const struct measure_pass *pass = sampling->pass;
    const struct measure_window window = {pass->task,
                                          &sampling->reader,
                                          pass->fence,
                                          is_empty,
                                          (pass->done / 2 + pass->done / 4) % 2,
                                          pass->locked};
    /* Counted from a page's start, since the environment's size moves the stack. */
    char *shift = alloca((uintptr_t)__builtin_frame_address(0) % (LAYOUTS * LAYOUT_LINE_BYTES) +
                         pass->done * LAYOUT_STEP % LAYOUTS * LAYOUT_LINE_BYTES + 1);

    *(volatile char *)shift = 0;
    return (sampling->group.bare_cpu >= 0 ? take_bare : measure_window_take)(&window, sample);
}

static int take_undisturbed(struct sampling *sampling, bool is_empty, struct measure_sample *sample)
{
    int status = PAPI_RDPMC_DISTURBED;

    for (uint32_t attempt = 0; attempt < DISTURBED_MAX && status == PAPI_RDPMC_DISTURBED;
         attempt++) {
        long long before[PAPI_RDPMC_EVENTS_MAX] = {0};
        const bool notes = !is_empty && papi_rdpmc_read(&sampling->reader, before) == PAPI_OK;

        status = take_window(sampling, is_empty, sample);
        if (notes)
            note_totals(sampling, before);
        /* Where runs differ, leaving some out moves the mean more than a longer read does. */
        if (status == PAPI_RDPMC_DISTURBED && notes && sampling->pass->locked &&
            sampling->group.bare_cpu < 0 && windows_differ(sampling))
            status = PAPI_OK;
        sampling->pass->discarded += status != PAPI_OK;
        if (sampling->pass->task->on_progress)
            sampling->pass->task->on_progress();
    }
    return status;
}

static int take_repetition(struct sampling *sampling)
{
    struct measure_pass *pass = sampling->pass;
    struct measure_sample empty = {{{0}}}, *sample = &pass->samples[pass->done];
    int status = take_undisturbed(sampling, true, &empty);

    if (status == PAPI_OK)
        status = take_undisturbed(sampling, false, sample);
    if (status != PAPI_OK)
        return status;
    for (enum measure_run run = 0; run < MEASURE_RUNS; run++) {
        for (uint32_t i = 0; i < pass->count; i++)
            sample->counts[run][i] -= empty.counts[run][i];
    }
    pass->done++;

    /* The slow calls are the likeliest to be disturbed, and must not be left out for it. */
    return !pass->locked && pass->discarded && windows_differ(sampling) ? PAPI_RDPMC_DISTURBED
                                                                        : PAPI_OK;
}

static int take_samples(struct sampling *sampling, struct rdpmc_error *error)
{
    struct measure_pass *pass = sampling->pass;
    const double deadline = pass->seconds ? clock_seconds() + pass->seconds : INFINITY;
    uint32_t lost = 0;

    /* Binds the task's symbols, faults in its pages and lets its heap settle. */
    if (!pass->is_warm)
        take_window(sampling, false, pass->samples);
    while (pass->done < pass->repetitions &&
           (!pass->done || pass->done % MEASURE_REPETITIONS_STEP || clock_seconds() < deadline)) {
        const int status = take_repetition(sampling);

        lost = status == PAPI_ECLOST ? lost + 1 : 0;
        if (status == PAPI_RDPMC_DISTURBED && pass->locked)
            return rdpmc_advise(rdpmc_error_set(error, -EAGAIN,
                                                "another task ran on CPU %d in every window, and "
                                                "these counters count the whole CPU",
                                                sampling->group.bare_cpu),
                                "choose an idle one with --cpu");
        if (lost == LOST_MAX)
            return rdpmc_advise(
                rdpmc_error_set(error, -ESTALE,
                                "it kept losing its counter to another user of the PMU"),
                "stop that program, or measure a shorter task");
        if (status == PAPI_RDPMC_DISTURBED) {
            /* The locked read has another cost, so the samples so far cannot be mixed in. */
            pass->locked = true;
            pass->discarded += 2 * pass->done;
            pass->done = 0;
        } else if (lost) {
            rdpmc_group_close(&sampling->group);
            if (start_patiently(sampling, error))
                return error->code;
        }
    }
    return 0;
}

void measure_pass_fit(struct measure_pass *pass)
{
    struct sampling sampling = {.pass = pass};
    struct rdpmc_error ignored;

    while (pass->count > 1 && start(&sampling, &ignored))
        pass->count--;
    if (pass->count > 1)
        rdpmc_group_close(&sampling.group);
}

int measure_pass_run(struct measure_pass *pass, struct rdpmc_error *error)
{
    struct sampling sampling = {.pass = pass};

    if (start_patiently(&sampling, error))
        return error->code;

    const int status = take_samples(&sampling, error);
    rdpmc_group_close(&sampling.group);
    return status;
}
