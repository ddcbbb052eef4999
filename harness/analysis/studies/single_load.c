/* single-load: how often each reader mistakes one hit for a miss, or one miss for a hit. */
#include "study.h"

#include "kernels/table.h"
#include "machine/hypervisor.h"
#include "measure/results.h"
#include "timing/latency.h"

#include <errno.h>

#define COUNTED_TRIALS 150
#define TIMED_TRIALS 200000
#define RELIABLE_PERCENT 1.0

struct reader_row {
    const char *reader, *reason;
    enum source source;
    enum status status;
    double trials, error_percent, hit, miss; /* the clock has no reading for the last two */
    bool lower_bound;
};

typedef LIST(struct reader_row) reader_rows;

/* clang-format off */
static const struct schema reader_row_schema = SCHEMA(reader_row,
    FIELD(reader_row, reader),
    FIELD(reader_row, source, .names = source_names),
    FIELD(reader_row, status, .names = status_names),
    FIELD(reader_row, trials, .optional = true),
    FIELD(reader_row, error_percent, .optional = true),
    FIELD(reader_row, hit, .optional = true),
    FIELD(reader_row, miss, .optional = true),
    FIELD(reader_row, lower_bound),
    FIELD(reader_row, reason, .optional = true));

static const struct schema columns = SCHEMA(reader_row,
    FIELD(reader_row, reader, .title = "reader"),
    FIELD(reader_row, source, .title = "source"),
    FIELD(reader_row, hit, .title = "a hit reads", .bounded = true),
    FIELD(reader_row, miss, .title = "a miss reads", .bounded = true),
    FIELD(reader_row, error_percent, .title = "wrong, %", .bounded = true),
    FIELD(reader_row, trials, .title = "trials"));
/* clang-format on */

static struct reader_row unavailable_row(const char *reader, enum source source, const char *reason)
{
    return (struct reader_row){reader, reason, source, STATUS_UNAVAILABLE,
                               NAN,    NAN,    NAN,    .miss = NAN};
}

static struct reader_row judged_row(const char *reader, enum source source, double trials,
                                    const struct histogram *hits, const struct histogram *misses)
{
    const double percent = round(histogram_confusion(hits, misses, NULL) * 10000) / 100;

    return (struct reader_row){reader, NULL, source, STATUS_OK, trials, percent, NAN, .miss = NAN};
}

/* A reading beyond the last bin would look like any other, so they are shifted down by `floor`. */
static struct histogram histogram_of(const struct run_row *row, double floor)
{
    struct histogram histogram = {.bin_width = 1};

    LIST_FOR_EACH (reading, row->raw.of[1])
        histogram_add(&histogram, (uint64_t)fmax(*reading - floor, 0));
    return histogram;
}

static struct reader_row judge_method(const char *reader, enum source source,
                                      const struct run_row *hit, const struct run_row *miss)
{
    if (hit->status != STATUS_OK || miss->status != STATUS_OK)
        return unavailable_row(reader, source,
                               (hit->status == STATUS_OK ? miss : hit)->reason.message);

    const double floor = trunc(hit->figures[QUANTITY_M1]) - HISTOGRAM_BINS / 2.0;
    const struct histogram hits = histogram_of(hit, floor), misses = histogram_of(miss, floor);
    struct reader_row row =
        judged_row(reader, source, hit->samples + miss->samples, &hits, &misses);

    row.hit = hit->figures[QUANTITY_M1];
    row.miss = miss->figures[QUANTITY_M1];
    row.lower_bound = hit->lower_bound;
    return row;
}

/* `fence` names it in the readers' names, or is NULL. */
static int count_loads(reader_rows *readers, const struct session *session,
                       const struct settings *settings, const char *fence,
                       struct rdpmc_error *error)
{
    const enum source source = session->source.simulated ? SOURCE_VIRTUAL : SOURCE_HARDWARE;
    run_rows rows;
    const int status = results_of_settings(&rows, session, settings, error);

    for (size_t i = 0; i < list_count(rows); i += 2) {
        const struct run_row *hit = &list_items(rows)[i];

        list_add(*readers,
                 judge_method(text_join(hit->method, ", fence ", fence), source, hit, hit + 1));
    }
    run_rows_free(&rows);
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
        list_add(*readers, unavailable_row("rdtsc", SOURCE_CLOCK,
                                           status == -ENODEV ? "the virtual PMU has no real clock"
                                                             : g_strerror(-status)));
        return;
    }

    struct histogram_chart *chart =
        study_add_histogram(result, "One load between two rdtsc", "TSC ticks");
    chart->source = SOURCE_CLOCK;
    for (uint32_t level = 0; level < LOAD_LEVELS; level++) {
        const struct reader_row row =
            judged_row(text_after("rdtsc, L1 or ", names[level]), SOURCE_CLOCK, 2.0 * TIMED_TRIALS,
                       &levels[LOAD_L1], &levels[level]);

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
    const struct reader_row *best = NULL;
    uint32_t measured = 0, reliable = 0;
    bool has_complete = false;

    LIST_FOR_EACH (row, readers)
        has_complete |= row->status == STATUS_OK && !row->lower_bound;
    LIST_FOR_EACH (row, readers) {
        if (row->status != STATUS_OK || (row->lower_bound && has_complete))
            continue;
        measured++;
        reliable += row->error_percent <= RELIABLE_PERCENT;
        if (!best || row->error_percent < best->error_percent)
            best = row;
    }
    if (!best)
        return;
    result_conclude(result,
                    "%s: by counting misses, %u of %u readers are wrong in at most %g%% of trials. "
                    "The best reads %g for a hit and %g for a miss, and is wrong in %g%%.",
                    reliable ? "Yes" : "Not reliably", reliable, measured, RELIABLE_PERCENT,
                    best->hit, best->miss, best->error_percent);
    if (result->origin.simulated)
        result_conclude(result,
                        "These counts are simulated. The virtual PMU runs in order and sees no "
                        "kernel code, so the fences make no difference, and the readers that make "
                        "system calls are not judged; both matter only on hardware.");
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
    result_add_listing(result, "L1D_LOAD_MISS around one load, judged by the best threshold",
                       "results", &reader_row_schema, readers, &columns);
    return status || result->finding
               ? status
               : results_refuse(reason_in_words(list_items(readers)->reason), error);
}

STUDY(.name = "single-load", .question = "Can one load be told hit from miss?", .run = run);
