/* single-load: how often each reader mistakes one hit for a miss, or one miss for a hit. */
#include "study.h"

#include "kernels/table.h"
#include "machine/hypervisor.h"
#include "measure/document.h"
#include "measure/json_value.h"
#include "measure/results.h"
#include "timing/latency.h"

#include <math.h>
#include <string.h>

#define COUNTED_TRIALS 150
#define TIMED_TRIALS 200000
#define RELIABLE_PERCENT 1.0

static json_t *error_row(json_t *reader, const char *source, double trials, double rate)
{
    return json_pack("{so ss ss so so}", "reader", reader, "source", source, "status", "ok",
                     "trials", number_value(trials), "error_percent",
                     number_value(round(rate * 10000) / 100));
}

/* A reading beyond the last bin would look like any other, so they are shifted down by `floor`. */
static struct histogram histogram_of(const json_t *row, int64_t floor)
{
    struct histogram histogram = {.bin_width = 1};
    json_t *reading;
    size_t i;

    json_array_foreach (json_object_get(json_object_get(row, "raw"), "m1"), i, reading) {
        const int64_t bin = json_integer_value(reading) - floor;

        histogram.bins[bin < 0 ? 0 : bin < HISTOGRAM_BINS ? bin : HISTOGRAM_BINS - 1]++;
    }
    return histogram;
}

static json_t *judge_method(const json_t *rows, const char *method, json_t *reader,
                            const char *source)
{
    const json_t *hit = row_find(rows, method, kernels[KERNEL_ONE_HIT].name, NULL);
    const json_t *miss = row_find(rows, method, kernels[KERNEL_ONE_MISS].name, NULL);
    uint32_t threshold;

    if (!row_is_ok(hit) || !row_is_ok(miss))
        return json_pack("{so ss ss ss}", "reader", reader, "source", source, "status",
                         "unavailable", "reason",
                         text_field(row_is_ok(hit) ? miss : hit, "reason"));

    const int64_t floor = (int64_t)number_field(hit, "m1") - HISTOGRAM_BINS / 2;
    const struct histogram hits = histogram_of(hit, floor), misses = histogram_of(miss, floor);
    json_t *row =
        error_row(reader, source, number_field(hit, "samples") + number_field(miss, "samples"),
                  histogram_confusion(&hits, &misses, &threshold));
    json_object_update_new(row, json_pack("{sO sO sO}", "hit", json_object_get(hit, "m1"), "miss",
                                          json_object_get(miss, "m1"), "lower_bound",
                                          json_object_get(hit, "lower_bound")));
    return row;
}

static int count_loads(json_t *table, const struct session *session,
                       const struct settings *settings, bool name_fence, struct rdpmc_error *error)
{
    const char *source = source_names[session->source.simulated ? SOURCE_VIRTUAL : SOURCE_HARDWARE];
    json_t *rows;
    const int status = results_of_settings(&rows, session, settings, error);

    for (uint32_t i = 0; !status && i < settings->method_count; i++) {
        const char *method = settings->methods[i]->name;
        json_t *reader = name_fence
                             ? json_sprintf("%s, fence %s", method, fence_names[settings->fence])
                             : json_string(method);

        json_array_append_new(table, judge_method(rows, method, reader, source));
    }
    json_decref(rows);
    return status;
}

static void time_loads(json_t *document, json_t *table, const struct session *session)
{
    static const char *const names[LOAD_LEVELS] = {"L1", "L2", "memory"};
    struct histogram levels[LOAD_LEVELS];
    const int status = inside_virtual_pmu()
                           ? 1
                           : latency_single_loads(&session->topology.caches, TIMED_TRIALS, levels);
    double rates[LOAD_LEVELS];
    uint32_t threshold;

    if (status) {
        json_array_append_new(
            table, json_pack("{ss ss ss ss}", "reader", "rdtsc", "source", "clock", "status",
                             "unavailable", "reason",
                             status > 0 ? "the virtual PMU has no real clock" : strerror(-status)));
        return;
    }

    json_t *chart = study_add_histogram(document, "One load between two rdtsc", "TSC ticks");
    json_object_set_new(chart, "source", json_string("clock"));
    for (uint32_t level = 0; level < LOAD_LEVELS; level++) {
        study_add_series(chart, names[level], &levels[level]);
        rates[level] = histogram_confusion(&levels[LOAD_L1], &levels[level], &threshold);
        if (level != LOAD_L1)
            json_array_append_new(table, error_row(json_sprintf("rdtsc, L1 or %s", names[level]),
                                                   "clock", 2.0 * TIMED_TRIALS, rates[level]));
    }
    study_conclude(document,
                   "On the %s CPU, rdtsc is wrong in %.1f%% of trials between L1 and L2, and in "
                   "%.1f%% between L1 "
                   "and memory; guessing is wrong in 50%%.",
                   clock_cpu_kind(), 100 * rates[LOAD_L2], 100 * rates[LOAD_MEMORY]);
}

static void conclude(json_t *document, const json_t *table, bool simulated)
{
    const json_t *best = NULL;
    uint32_t measured = 0, reliable = 0;
    json_t *row;
    bool has_complete = false;
    size_t i;

    json_array_foreach (table, i, row)
        has_complete |= row_is_ok(row) && !row_is_lower_bound(row);
    json_array_foreach (table, i, row) {
        if (!row_is_ok(row) || (row_is_lower_bound(row) && has_complete))
            continue;
        measured++;
        reliable += number_field(row, "error_percent") <= RELIABLE_PERCENT;
        if (!best || number_field(row, "error_percent") < number_field(best, "error_percent"))
            best = row;
    }
    if (!best)
        return;
    study_conclude(document,
                   "%s: by counting misses, %u of %u readers are wrong in at most %g%% of trials. "
                   "The best reads %g "
                   "for a hit and %g for a miss, and is wrong in %g%%.",
                   reliable ? "Yes" : "Not reliably", reliable, measured, RELIABLE_PERCENT,
                   number_field(best, "hit"), number_field(best, "miss"),
                   number_field(best, "error_percent"));
    if (simulated)
        study_conclude(document,
                       "These counts are simulated. The virtual PMU runs in order and "
                       "sees no kernel code, so the "
                       "fences make no difference, and the readers that make system calls "
                       "are not judged; both matter only on hardware.");
}

static int run(json_t *document, const struct session *session, struct settings settings,
               struct rdpmc_error *error)
{
    json_t *table = json_array();
    int status = 0;

    document_add_table(document, "L1D_LOAD_MISS around one load, judged by the best threshold",
                       "results", table,
                       (const char *const[]){"reader", "reader", "source", "source", "hit",
                                             "a hit reads", "miss", "a miss reads", "error_percent",
                                             "wrong, %", "trials", "trials", NULL});
    settings.kernels[settings.kernel_count++] = KERNEL_ONE_HIT;
    settings.kernels[settings.kernel_count++] = KERNEL_ONE_MISS;
    settings_choose_events(&settings, "L1D_LOAD_MISS");
    settings_default_methods(&settings, (const char *const[]){"papi-inline", "papi-rdpmc", "papi",
                                                              "papi-accum", "papi-hl", "likwid",
                                                              "perf-read", "msr", NULL});
    if (!settings.reps)
        settings.reps = COUNTED_TRIALS;

    struct settings fenced = settings;
    fenced.methods[0] = &method_catalog[0];
    fenced.method_count = 1;
    for (uint32_t fence = 0; !status && fence_names[fence]; fence++) {
        fenced.fence = (papi_rdpmc_fence_t)fence;
        status = count_loads(table, session, &fenced, true, error);
    }
    if (!status)
        status = count_loads(table, session, &settings, false, error);
    if (status)
        return status;
    conclude(document, table, session->source.simulated);
    time_loads(document, table, session);
    return results_check_any(table, error);
}

const struct study study_single_load = {
    .name = "single-load",
    .question = "Can one load be told hit from miss?",
    .run = run,
};
