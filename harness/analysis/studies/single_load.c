/* single-load: how often each reader mistakes one hit for a miss, or one miss for a hit. In
 * an idle L1 that is easy; in a full one the reader can evict the line before it is loaded. */
#include "study.h"

#include "kernels/table.h"
#include "machine/hypervisor.h"
#include "measure/progress.h"
#include "measure/results.h"
#include "measure/statistics.h"
#include "measure/worker_run.h"
#include "timing/latency.h"

#include <errno.h>

#define COUNTED_TRIALS 150
#define TIMED_TRIALS 200000
#define RELIABLE_PERCENT 1.0

/* The two kernels, in the order of their rows. */
enum {
    HIT,
    MISS,
    OUTCOMES
};

/* The figures without a prefix are for a line that was just loaded. */
struct reader_row {
    const char *reader, *reason;
    enum source source;
    enum status status;
    double trials, error_percent, hit, miss; /* the clock has no reading for the last two */
    double full_error_percent, full_hit, full_miss;
    bool lower_bound;
};

typedef LIST(struct reader_row) reader_rows;
typedef LIST(double) reading_list;

/* clang-format off */
static const struct schema reader_row_schema = SCHEMA(reader_row,
    FIELD(reader_row, reader),
    FIELD(reader_row, source, .names = source_names),
    FIELD(reader_row, status, .names = status_names),
    FIELD(reader_row, trials, .optional = true),
    FIELD(reader_row, error_percent, .optional = true),
    FIELD(reader_row, hit, .optional = true),
    FIELD(reader_row, miss, .optional = true),
    FIELD(reader_row, full_error_percent, .optional = true),
    FIELD(reader_row, full_hit, .optional = true),
    FIELD(reader_row, full_miss, .optional = true),
    FIELD(reader_row, lower_bound),
    FIELD(reader_row, reason, .optional = true));

static const struct schema columns = SCHEMA(reader_row,
    FIELD(reader_row, reader, .title = "reader"),
    FIELD(reader_row, source, .title = "source"),
    FIELD(reader_row, full_hit, .title = "a hit reads", .bounded = true),
    FIELD(reader_row, full_miss, .title = "a miss reads", .bounded = true),
    FIELD(reader_row, full_error_percent, .title = "wrong, %", .bounded = true),
    FIELD(reader_row, error_percent, .title = "idle L1, %", .bounded = true),
    FIELD(reader_row, trials, .title = "trials"));
/* clang-format on */

static struct reader_row blank_row(const char *reader, enum source source, const char *reason)
{
    struct reader_row row;

    schema_clear(&reader_row_schema, &row);
    row.reader = reader;
    row.source = source;
    row.reason = reason;
    row.status = reason ? STATUS_UNAVAILABLE : STATUS_OK;
    return row;
}

static double percent_confused(const struct histogram *hits, const struct histogram *misses)
{
    return round(histogram_confusion(hits, misses, NULL) * 10000) / 100;
}

/* Gives the two medians, and returns the percentage of trials that the best threshold gets wrong.
 */
static double judge(const reading_list readings[OUTCOMES], double *hit, double *miss)
{
    struct histogram histograms[OUTCOMES] = {{.bin_width = 1}, {.bin_width = 1}};

    *hit = statistics_median(list_items(readings[HIT]), (uint32_t)list_count(readings[HIT]));
    *miss = statistics_median(list_items(readings[MISS]), (uint32_t)list_count(readings[MISS]));

    /* A reading beyond the last bin would look like any other, so they are shifted down. */
    const double floor = trunc(*hit) - HISTOGRAM_BINS / 2.0;
    for (uint32_t outcome = 0; outcome < OUTCOMES; outcome++) {
        LIST_FOR_EACH (reading, readings[outcome])
            histogram_add(&histograms[outcome], (uint64_t)fmax(*reading - floor, 0));
    }
    return percent_confused(&histograms[HIT], &histograms[MISS]);
}

static void judge_in_full_l1(struct reader_row *row, const struct plan *plan,
                             const struct method_entry *method)
{
    const struct cache *l1d = &plan->session->caches.l1d;
    struct job job = job_for(plan->session, JOB_FULL_L1, method->name);
    reading_list readings[OUTCOMES] = {0};
    struct worker_run run;
    struct record record;

    job.effort = (struct effort){.reps = plan->settings.reps, .min_reps = plan->settings.reps};
    job.fence = plan->settings.fence;
    job.likwid_force = plan->settings.likwid_force;
    for (; job.kernel_count < OUTCOMES; job.kernel_count++)
        job.kernels[job.kernel_count] =
            (struct job_kernel){plan->kernels[job.kernel_count].id, l1d->bytes};
    plan_fill_events(plan, &plan->passes[0], &job);
    progress_show("measuring %s: a full L1", method->name);
    for (worker_start(&run, plan->session, method->worker, &job); worker_next(&run, &record);) {
        if (record.kind == RECORD_SAMPLE)
            list_add(readings[record.item], (double)record.sample.counts[1][0]);
        else if (record.kind == RECORD_ITEM_FAILED)
            row->reason = reason_of(&record.failure).message;
    }
    progress_clear();
    if (run.failure.code)
        row->reason = reason_of(&run.failure).message;
    if (!row->reason)
        row->full_error_percent = judge(readings, &row->full_hit, &row->full_miss);
    list_free(readings[HIT]);
    list_free(readings[MISS]);
}

static struct reader_row judge_method(const char *reader, const struct plan *plan,
                                      const struct run_row rows[OUTCOMES])
{
    const struct method_entry *method = method_named(rows[HIT].method);
    struct reader_row row =
        blank_row(reader, plan->session->source.simulated ? SOURCE_VIRTUAL : SOURCE_HARDWARE,
                  rows[rows[HIT].status == STATUS_OK ? MISS : HIT].reason.message);

    if (row.reason)
        return row;
    row.trials = rows[HIT].samples + rows[MISS].samples;
    row.lower_bound = rows[HIT].lower_bound;
    row.error_percent =
        judge((const reading_list[]){{rows[HIT].raw.of[1].array}, {rows[MISS].raw.of[1].array}},
              &row.hit, &row.miss);
    if (method->traits & METHOD_STARTS_PROCESS)
        row.reason = "in a full L1: it runs the load in another process";
    else
        judge_in_full_l1(&row, plan, method);
    return row;
}

/* `fence` names it in the readers' names, or is NULL. */
static int count_loads(reader_rows *readers, const struct session *session,
                       const struct settings *settings, const char *fence,
                       struct rdpmc_error *error)
{
    struct plan plan;
    const int status = plan_create(&plan, session, settings, error);
    run_rows rows = status ? (run_rows){0} : results_measure(&plan);

    for (size_t i = 0; i < list_count(rows); i += OUTCOMES) {
        const struct run_row *pair = &list_items(rows)[i];

        list_add(*readers, judge_method(text_join(pair->method, ", fence ", fence), &plan, pair));
    }
    run_rows_free(&rows);
    plan_free(&plan);
    return status;
}

static void time_loads(struct result *result, reader_rows *readers, const struct session *session)
{
    static const char *const names[LOAD_LEVELS] = {"L1", "L2", "memory"};
    struct histogram levels[LOAD_LEVELS];
    double percents[LOAD_LEVELS];
    const int status = inside_virtual_pmu()
                           ? -ENODEV
                           : latency_single_loads(&session->topology.caches, TIMED_TRIALS, levels);

    if (status) {
        list_add(*readers, blank_row("rdtsc", SOURCE_CLOCK,
                                     status == -ENODEV ? "the virtual PMU has no real clock"
                                                       : g_strerror(-status)));
        return;
    }

    struct histogram_chart *chart =
        study_add_histogram(result, "One load between two rdtsc", "TSC ticks");
    chart->source = SOURCE_CLOCK;
    for (uint32_t level = 0; level < LOAD_LEVELS; level++) {
        struct reader_row row =
            blank_row(text_after("rdtsc, L1 or ", names[level]), SOURCE_CLOCK, NULL);

        row.trials = 2.0 * TIMED_TRIALS;
        row.error_percent = percent_confused(&levels[LOAD_L1], &levels[level]);
        study_add_series(chart, names[level], &levels[level]);
        percents[level] = row.error_percent;
        if (level != LOAD_L1)
            list_add(*readers, row);
    }
    result_conclude(result,
                    "On the %s CPU, rdtsc is wrong in %.1f%% of trials between L1 and L2, and in "
                    "%.1f%% between L1 and memory; guessing is wrong in 50%%.",
                    clock_cpu_kind(), percents[LOAD_L2], percents[LOAD_MEMORY]);
}

static void conclude(struct result *result, reader_rows readers)
{
    text_list bounded LIST_AUTO = {0};
    const struct reader_row *best = NULL, *worst = NULL;

    LIST_FOR_EACH (row, readers) {
        if (isnan(row->full_error_percent))
            continue;
        if (row->lower_bound)
            list_add(bounded, row->reader);
        /* A lower bound cannot beat a complete figure. */
        if (!best || (row->lower_bound == best->lower_bound
                          ? row->full_error_percent < best->full_error_percent
                          : best->lower_bound))
            best = row;
        if (!worst || row->full_error_percent > worst->full_error_percent)
            worst = row;
    }
    if (!best)
        return;
    if (result->origin.simulated)
        result_conclude(
            result,
            "The virtual PMU runs in order and simulates no kernel code, so what fences "
            "and system calls do shows only on hardware%s.",
            list_count(bounded)
                ? text_after("; the figures are lower bounds for ", text_list_join(bounded, ", "))
                : "");
    result_conclude(result,
                    "%s: in a full L1, with the line the oldest of its set, the best reader (%s) "
                    "reads %g for a hit and %g for a miss, and is wrong in %s%g%% of trials.",
                    best->full_error_percent > RELIABLE_PERCENT ? "Not reliably"
                    : best->lower_bound                         ? "Perhaps"
                                                                : "Yes",
                    best->reader, best->full_hit, best->full_miss,
                    best->lower_bound ? "at least " : "", best->full_error_percent);
    if (worst->full_error_percent > best->full_error_percent + RELIABLE_PERCENT)
        result_conclude(result,
                        "The worst (%s) is wrong in %s%g%%, against %g%% in an idle L1: a reader's "
                        "own data can evict the line, and its own misses count too.",
                        worst->reader, worst->lower_bound ? "at least " : "",
                        worst->full_error_percent, worst->error_percent);
}

static int run(struct result *result, const struct session *session, struct settings settings,
               struct rdpmc_error *error)
{
    reader_rows readers = {0};
    int status = 0;

    settings.kernels[settings.kernel_count++] = KERNEL_ONE_HIT;
    settings.kernels[settings.kernel_count++] = KERNEL_ONE_MISS;
    settings_choose_events(&settings, "L1D_LOAD_MISS");
    settings_default_methods(&settings, (const char *const[]){"papi-inline", "papi-rdpmc", "papi",
                                                              "papi-accum", "papi-hl", "likwid",
                                                              "perf-read", "msr", NULL});
    if (!settings.reps)
        settings.reps = COUNTED_TRIALS;

    struct settings fenced = settings;
    settings_choose_method(&fenced, method_reference());
    for (fenced.fence = 0; !status && rdpmc_fence_names[fenced.fence]; fenced.fence++)
        status = count_loads(&readers, session, &fenced, rdpmc_fence_names[fenced.fence], error);
    if (!status)
        status = count_loads(&readers, session, &settings, NULL, error);
    if (!status) {
        conclude(result, readers);
        time_loads(result, &readers, session);
    }
    result_add_listing(
        result, "L1D_LOAD_MISS around one load in a full L1, and the error rate in an idle one",
        "results", &reader_row_schema, readers, &columns);
    return status || result->finding
               ? status
               : results_refuse(reason_in_words(list_items(readers)->reason), error);
}

STUDY(.name = "single-load", .question = "Can one load be told hit from miss?", .run = run);
