/* Result rows: an event's samples summed from its terms, summarised, and set against a reference.
 */
#include "results.h"

#include "collect.h"
#include "json_value.h"
#include "kernels/table.h"
#include "reference.h"
#include "statistics.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* One event of one kernel by one method. */
struct cell {
    const char *unavailable;
    int64_t *counts[COPY_COUNTS];
    uint32_t count, discarded, syscalls;
    bool locked;
    struct summary summary;
};

struct reference {
    double expected; /* NAN if there is none */
    bool ideal;
    const char *kind; /* NULL if there is no reference */
    struct estimate estimate;
};

static const struct series *series_of(const struct plan *plan, const struct series *all,
                                      uint32_t kernel, uint32_t term)
{
    return &all[(size_t)plan->placements[term].pass * plan->kernel_count + kernel];
}

static void add_part(struct cell *cell, const struct plan *plan, const struct series *series,
                     const struct event_part *part)
{
    const uint32_t slot = plan_slot(plan, part->term);

    for (uint32_t copies = 0; copies < COPY_COUNTS; copies++) {
        for (uint32_t i = 0; i < cell->count; i++)
            cell->counts[copies][i] += part->sign * series->samples[i].counts[copies][slot];
    }
}

/* Terms of different passes are paired by repetition. Free counts[0] afterwards. */
static struct cell gather(const struct plan *plan, const struct series *all, uint32_t kernel,
                          const struct listed_event *event)
{
    struct cell cell = {.unavailable = event->unavailable, .count = REPS_MAX};

    for (uint32_t i = 0; i < event->part_count && !cell.unavailable; i++) {
        cell.unavailable = plan->placements[event->parts[i].term].unavailable;
        if (cell.unavailable)
            break;

        const struct series *series = series_of(plan, all, kernel, event->parts[i].term);
        cell.unavailable = series->count         ? NULL
                           : series->unavailable ? series->unavailable
                                                 : "no samples";
        cell.count = MIN(cell.count, series->count);
        cell.discarded = MAX(cell.discarded, series->discarded);
        cell.syscalls = MAX(cell.syscalls, series->syscalls);
        cell.locked |= series->locked;
    }
    if (cell.unavailable)
        return (struct cell){.unavailable = cell.unavailable};
    cell.counts[0] = calloc((size_t)COPY_COUNTS * cell.count, sizeof(int64_t));
    if (!cell.counts[0])
        abort();
    for (uint32_t copies = 1; copies < COPY_COUNTS; copies++)
        cell.counts[copies] = cell.counts[copies - 1] + cell.count;
    for (uint32_t i = 0; i < event->part_count; i++)
        add_part(&cell, plan, series_of(plan, all, kernel, event->parts[i].term), &event->parts[i]);
    cell.summary = statistics_summarise(cell.counts, cell.count);
    return cell;
}

/* On real silicon only retired instructions, branches, loads and stores in user mode are certain.
 */
static bool is_only_ideal(const struct plan *plan, const struct term *term)
{
    return !plan->session->source.simulated &&
           (term->alias >= RDPMC_L1D_LOAD_HIT || term->stand_in ||
            term->event.domain != RDPMC_DOMAIN_USER);
}

static struct reference known_answer(const struct plan *plan, uint32_t kernel,
                                     const struct listed_event *event)
{
    struct reference reference = {.expected = event->part_count ? 0 : NAN};

    for (uint32_t i = 0; i < event->part_count; i++) {
        const struct term *term = &plan->events.terms[event->parts[i].term];
        const int64_t answer =
            kernel_expected(plan->kernels[kernel].id, plan->kernels[kernel].bytes,
                            &plan->session->caches, term->alias);

        if (answer == ANSWER_UNKNOWN || term->event.domain == RDPMC_DOMAIN_KERNEL)
            return (struct reference){.expected = NAN};
        reference.expected += (double)(event->parts[i].sign * answer);
        reference.ideal |= is_only_ideal(plan, term);
    }
    if (event->part_count && !reference.ideal) {
        reference.kind = "expected";
        reference.estimate =
            (struct estimate){reference.expected, {reference.expected, reference.expected}};
    }
    return reference;
}

/* The reference's own uncertainty widens an error's, unless it comes from the same samples. */
static struct estimate error_of(struct estimate measured, const struct reference *reference,
                                bool same_samples)
{
    const struct estimate *truth = &reference->estimate;

    if (!reference->kind)
        return (struct estimate){NAN, {NAN, NAN}};
    return (struct estimate){
        measured.value - truth->value,
        {measured.interval.low - (same_samples ? truth->value : truth->interval.high),
         measured.interval.high - (same_samples ? truth->value : truth->interval.low)}};
}

static void set_estimates(json_t *row, const struct cell *cell, const struct reference *reference,
                          bool is_reference)
{
    const struct summary *summary = &cell->summary;
    const struct {
        const char *key;
        struct estimate estimate;
    } fields[] = {
        {"overhead", summary->overhead},
        {"two_copies", summary->two_copies},
        {"pollution", summary->pollution},
        {"error_raw", error_of(summary->raw, reference, is_reference)},
        {"error_empty", error_of(summary->less_empty, reference, is_reference)},
        {"error_two_copies", error_of(summary->two_copies, reference, is_reference)},
    };
    json_t *intervals = summary->has_intervals ? json_object() : json_null(), *noise = json_array();

    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++) {
        const struct estimate *estimate = &fields[i].estimate;
        const struct interval *interval = &estimate->interval;

        json_object_set_new(row, fields[i].key,
                            number_value(cell->unavailable ? NAN : estimate->value));
        if (!summary->has_intervals || isnan(estimate->value))
            continue;
        json_object_set_new(
            intervals, fields[i].key,
            json_pack("[oo]", number_value(interval->low), number_value(interval->high)));
        if (interval->low < interval->high && interval->low <= 0 && interval->high >= 0)
            json_array_append_new(noise, json_string(fields[i].key));
    }
    json_object_set_new(row, "ci", intervals);
    json_object_set_new(row, "within_noise", noise);
}

static void set_samples(json_t *row, const struct cell *cell)
{
    static const char *const keys[COPY_COUNTS] = {"m0", "m1", "m2"};
    json_t *raw = cell->unavailable ? json_null() : json_object();

    for (uint32_t copies = 0; copies < COPY_COUNTS; copies++) {
        json_t *values = json_array();

        json_object_set_new(row, keys[copies],
                            number_value(cell->unavailable ? NAN : cell->summary.median[copies]));
        for (uint32_t i = 0; i < cell->count; i++)
            json_array_append_new(values, json_integer(cell->counts[copies][i]));
        json_object_set_new(raw, keys[copies], values);
    }
    json_object_set_new(row, "samples", json_integer(cell->count));
    json_object_set_new(row, "discarded", json_integer(cell->discarded));
    json_object_set_new(row, "read",
                        text_value(cell->unavailable ? NULL
                                   : cell->locked    ? "locked"
                                                     : "direct"));
    json_object_set_new(row, "raw", raw);
}

/* The virtual PMU runs no kernel code, so what a system call would evict is missing. */
static void set_syscalls(json_t *row, const struct cell *cell, bool simulated)
{
    const bool counted = !cell->unavailable && cell->syscalls != SYSCALLS_UNKNOWN;

    json_object_set_new(row, "syscalls", counted ? json_integer(cell->syscalls) : json_null());
    json_object_set_new(row, "lower_bound", json_boolean(simulated && cell->syscalls));
}

static json_t *make_row(const struct plan *plan, const struct method_entry *method, uint32_t kernel,
                        const struct listed_event *event, const struct series *measured,
                        const struct series *direct)
{
    const struct cell cell = gather(plan, measured, kernel, event);
    struct reference reference = known_answer(plan, kernel, event);

    if (!reference.kind && direct) {
        const struct cell by_rdpmc = gather(plan, direct, kernel, event);

        reference.kind = by_rdpmc.unavailable ? NULL : "rdpmc";
        reference.estimate = by_rdpmc.summary.two_copies;
        free(by_rdpmc.counts[0]);
    }

    json_t *row = json_pack(
        "{ss so sI so ss so so sb so so}", "method", method->name, "kernel",
        text_value(plan_kernel_name(plan, kernel)), "size", (json_int_t)plan->kernels[kernel].bytes,
        "event", text_value(event->label), "status", cell.unavailable ? "unavailable" : "ok",
        "reason", text_value(cell.unavailable), "expected", number_value(reference.expected),
        "ideal", reference.ideal, "reference",
        number_value(reference.kind ? reference.estimate.value : NAN), "reference_kind",
        text_value(reference.kind));
    set_estimates(row, &cell, &reference, measured == direct);
    set_samples(row, &cell);
    set_syscalls(row, &cell, plan->session->source.simulated);
    free(cell.counts[0]);
    return row;
}

static bool needs_direct_rdpmc(const struct plan *plan)
{
    for (uint32_t kernel = 0; kernel < plan->kernel_count; kernel++) {
        for (uint32_t event = 0; event < plan->events.count; event++) {
            if (!known_answer(plan, kernel, &plan->events.events[event]).kind)
                return true;
        }
    }
    return false;
}

/* Counting would overwrite a bare counter, and add windows to a trace. */
static void check_reference(const struct plan *plan)
{
    reference_check_trap(plan->session);
    for (uint32_t i = 0; i < plan->events.term_count; i++) {
        if (plan->events.terms[i].event.kind == RDPMC_EVENT_BARE)
            return;
    }
    if (!plan->session->blame_file)
        reference_check(plan->session, &plan->settings);
}

json_t *results_measure(const struct plan *plan)
{
    struct series *direct =
        needs_direct_rdpmc(plan) ? collect_method(plan, &method_catalog[0]) : NULL;
    json_t *rows = json_array();
    bool uses_rdpmc = direct != NULL;

    for (uint32_t i = 0; i < plan->settings.method_count; i++) {
        const struct method_entry *method = plan->settings.methods[i];
        struct series *measured =
            direct && method == &method_catalog[0] ? direct : collect_method(plan, method);

        for (uint32_t kernel = 0; kernel < plan->kernel_count; kernel++) {
            for (uint32_t event = 0; event < plan->events.count; event++)
                json_array_append_new(
                    rows,
                    make_row(plan, method, kernel, &plan->events.events[event], measured, direct));
        }
        for (size_t series = 0; series < (size_t)plan->pass_count * plan->kernel_count; series++)
            plan->session->remedies[method - method_catalog] |= measured[series].remedies;
        if (measured != direct)
            collect_free(plan, measured);
        uses_rdpmc |= method == &method_catalog[0];
    }
    collect_free(plan, direct);
    if (uses_rdpmc)
        check_reference(plan);
    return rows;
}

int results_of_settings(json_t **rows, const struct session *session,
                        const struct settings *settings, struct rdpmc_error *error)
{
    struct plan plan;
    const int status = plan_create(&plan, session, settings, error);

    *rows = status ? NULL : results_measure(&plan);
    plan_free(&plan);
    return status;
}

int results_check_any(const json_t *rows, struct rdpmc_error *error)
{
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row) {
        if (row_is_ok(row))
            return 0;
    }
    return rdpmc_fail(error, -ENODATA, "nothing could be measured: %s",
                      text_field(json_array_get(rows, 0), "reason"));
}
