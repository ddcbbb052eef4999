/* What each API call costs the real CPU: nanoseconds, false misses and L1 lines, by the clock. */
#include "call_timing.h"

#include "describe.h"
#include "event_samples.h"
#include "kernels/table.h"
#include "machine/hypervisor.h"
#include "progress.h"
#include "timing_controls.h"
#include "timing_row.h"
#include "worker_run.h"

#include <errno.h>

/* A method's time is split among this many workers, which take turns with the other methods'. If
 * noise leaves it fewer figures than it needs, it gets more, and longer ones. */
#define WORKERS 5
#define FIGURES_NEEDED 3
#define EXTRA_WORKER_SHARE 0.5

/* Every CPU has the generic ones. */
static const char *const event_names[1 + PASS_EVENTS_MAX] = {"L1D_LOAD_MISS", "instructions",
                                                             "branches", "cycles", "branch-misses"};

struct clock_run {
    struct session session;
    struct settings settings;
    struct plan plan;          /* only with a PMU */
    struct rdpmc_error no_pmu; /* why there is a stand-in */
    struct job job;            /* for every method */
    bool counts_misses;
};

struct timed_method {
    const struct method_entry *method;
    struct call_costs costs;
    struct rdpmc_error failure;
};

typedef LIST(struct timed_method) timed_methods;

static int open_stand_in(struct clock_run *run, struct rdpmc_error *error)
{
    for (struct job *job = &run->job; job->event_count < run->settings.group; job->event_count++) {
        struct term term;

        if (term_parse(&term, event_names[1 + job->event_count], run->session.core,
                       RDPMC_DOMAIN_USER, error))
            return error->code;
        job->events[job->event_count] = job_event_of(&term, COUNTER_UNKNOWN);
    }
    return 0;
}

static int plan_events(struct clock_run *run, const char *const *names, struct rdpmc_error *error)
{
    const char *events = "";

    for (uint32_t i = 0; i < run->settings.group; i++)
        events = text_join(events, ",", names[i]);
    settings_choose_events(&run->settings, events);
    settings_default_kernel(&run->settings, run->job.kernels[0].id);
    plan_free(&run->plan);
    if (plan_create(&run->plan, &run->session, &run->settings, error))
        return error->code;

    const struct reason refusal = plan_refusal(&run->plan, list_items(run->plan.events.events));
    if (refusal.message)
        return rdpmc_fail(error, -ENODEV, "%s", refusal.message);
    plan_fill_events(&run->plan, &run->plan.passes[0], &run->job);
    return 0;
}

/* A PMU that cannot count the misses still serves for the clock's figures. */
static int open_counters(struct clock_run *run, struct result *result, struct rdpmc_error *error)
{
    run->counts_misses = plan_events(run, event_names, error) == 0;
    if (!run->counts_misses) {
        list_add(result->notes, text_after("No misses were counted: ", error->cause));
        return plan_events(run, event_names + 1, error);
    }

    const char *approximation = list_items(run->plan.events.terms)->stand_in;
    if (approximation)
        list_add(result->notes, text_after("Counted misses are approximate here: ", approximation));
    return 0;
}

static void run_worker(struct clock_run *run, struct timed_method *timed)
{
    const struct method_entry *method = timed->method;
    struct worker_run worker;
    struct record record;

    progress_show("timing %s", method->name);
    g_strlcpy(run->job.method, method->name, sizeof run->job.method);
    worker_start(&worker, &run->session, method->worker, &run->job);
    while (worker_next(&worker, &record))
        timed->costs.of[timed->costs.count++] = record.timing;
    run->session.remedies[method - method_table] |= worker.remedies;
    /* LIKWID's worker says so if it needs the msr device. */
    timed->failure =
        run->job.stand_in && worker.failure.code == -ENXIO ? run->no_pmu : worker.failure;
}

static uint32_t count_figures(const struct timed_method *timed)
{
    uint32_t figures = 0;

    for (uint32_t i = 0; i < timed->costs.count; i++)
        figures += timed->costs.of[i].call.has_ns && timed->costs.of[i].window.has_misses;
    return figures;
}

/* If nothing at all gave a figure, more tries would only take time. */
static bool has_any_figure(const struct result *result, timed_methods all)
{
    LIST_FOR_EACH (control, result->calls) {
        if (!isnan(control->false_misses))
            return true;
    }
    LIST_FOR_EACH (timed, all) {
        if (count_figures(timed))
            return true;
    }
    return false;
}

static struct timing_row row_of(const struct clock_run *run, struct timed_method *timed)
{
    if (timed->failure.code)
        timed->costs.count = 0;

    struct timing_row row =
        timing_row_of(timed->method->name, &timed->costs, run->job.kernels[0].bytes);
    if (timed->failure.code)
        row.reason = reason_of(&timed->failure).message;
    row.events_read = run->job.event_count;
    row.stand_in = run->job.stand_in && !timed->failure.code;
    return row;
}

/* Of the same chase in the same window, where the truth is 0. */
static void count_misses(struct clock_run *run, struct timing_row *row)
{
    struct collected *all = collect_method(&run->plan, method_named(row->call));
    const struct event_samples samples =
        event_samples_of(&run->plan, all, 0, list_items(run->plan.events.events));

    if (samples.count) {
        row->status = STATUS_OK;
        row->counted_misses = samples.estimates.raw.value;
        if (samples.estimates.has_intervals)
            row->counted_misses_ci = samples.estimates.raw.interval;
    } else if (row->status == STATUS_OK) {
        row->reason = text_join(row->reason, "; ",
                                text_after("no counted misses: ", samples.unavailable.message));
    }
    event_samples_free(&samples);
    collect_free(&run->plan, all);
}

static void describe_events(struct result *result, const struct clock_run *run)
{
    text_list names LIST_AUTO = {0};

    for (uint32_t i = 0; i < run->job.event_count; i++)
        list_add(names, run->job.events[i].name);
    list_add(result->notes,
             text_printf("The calls read %s. The time and the lines of a region API are those of "
                         "a begin and an end together; its false misses are the begin's.",
                         run->job.stand_in ? text_printf("%u event%s", run->job.event_count,
                                                         run->job.event_count > 1 ? "s" : "")
                                           : text_list_enumerate(names, PASS_EVENTS_MAX)));
}

static int check_machine(const struct cache *l1d, uint64_t bytes, struct rdpmc_error *error)
{
    if (inside_virtual_pmu())
        return rdpmc_advise(rdpmc_error_set(error, -ENODEV, "timing needs the real CPU's clock"),
                            "run it outside the virtual PMU");
    if (!ring_suits(l1d))
        return rdpmc_fail(error, -ENODEV,
                          "timing needs an L1 of whole pages from 16K to 128K, and this one is %s",
                          l1d->bytes ? text_size((double)l1d->bytes) : "unknown");
    if (bytes > l1d->bytes)
        return rdpmc_fail(error, -EINVAL,
                          "timing takes a --size of at most this CPU's L1, %s: a larger array "
                          "misses without any call",
                          text_size((double)l1d->bytes));
    return 0;
}

static void time_methods(struct clock_run *run, struct result *result, double seconds)
{
    timed_methods all LIST_AUTO = {0};

    for (uint32_t i = 0; i < run->settings.method_count; i++) {
        const struct method_entry *method = run->settings.methods[i];

        if (method->traits & METHOD_HAS_NO_CALL)
            continue;

        struct timed_method *timed = list_add(all, {.method = method});
        if (run->job.stand_in && method->traits & METHOD_READS_MSRS)
            timed->failure = run->no_pmu;
    }
    for (uint32_t turn = 0; turn < TIMING_PROCESSES_MAX; turn++) {
        run->job.effort.seconds = turn < WORKERS ? seconds / WORKERS : seconds * EXTRA_WORKER_SHARE;
        LIST_FOR_EACH (timed, all) {
            if (!timed->failure.code && (turn < WORKERS || (count_figures(timed) < FIGURES_NEEDED &&
                                                            has_any_figure(result, all))))
                run_worker(run, timed);
        }
    }
    LIST_FOR_EACH (timed, all) {
        struct timing_row *row = list_add(result->calls, row_of(run, timed));

        if (run->counts_misses)
            count_misses(run, row);
    }
}

int call_timing_measure(struct result *result, const struct session *session,
                        const struct settings *settings, double seconds, struct rdpmc_error *error)
{
    struct clock_run run = {.session = session_native(session), .settings = *settings};
    const struct cache *l1d = &run.session.caches.l1d;
    struct chase_setup chase = {
        .l1d = *l1d, .bytes = settings->size ? settings->size : l1d->bytes, .seconds = seconds};

    if (check_machine(l1d, chase.bytes, error))
        return error->code;
    describe_clock(result, &run.session);
    run.job = job_for(&run.session, JOB_TIMING, "");
    run.job.stand_in = source_probe_hardware(&run.no_pmu) > RDPMC_ACCESS_NO_RDPMC;
    run.job.effort.reps = REPS_MAX;
    run.job.fence = settings->fence;
    run.job.likwid_force = settings->likwid_force;

    int status = timing_controls_measure(result, &chase, error);
    run.job.kernels[run.job.kernel_count++] = (struct job_kernel){
        chase.spread ? KERNEL_TIMED_SPREAD_CHASE : KERNEL_TIMED_CHASE, chase.bytes};
    if (!status)
        status = run.job.stand_in ? open_stand_in(&run, error) : open_counters(&run, result, error);
    if (!status) {
        describe_events(result, &run);
        time_methods(&run, result, seconds);
    }
    plan_free(&run.plan);
    progress_clear();
    return status;
}
