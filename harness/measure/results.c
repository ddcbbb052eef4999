/* Rows: the medians of an event's samples, summed from its terms, against a reference. */
#include "results.h"

#include "collect.h"
#include "kernels/table.h"
#include "reference.h"
#include "statistics.h"

#include <errno.h>

/* One event of one kernel by one method. */
struct event_samples {
    struct reason unavailable;
    int64_t *counts[COPY_COUNTS];
    uint32_t count, discarded, syscalls;
    bool locked;
    struct estimates estimates;
};

struct reference {
    double expected; /* NAN if there is none */
    bool ideal;
    enum reference_kind kind;
    struct estimate estimate;
};

static const struct collected *collected_of(const struct plan *plan, const struct collected *all,
                                            uint32_t kernel, const struct event_part *part)
{
    return &all[(size_t)plan->placements[part->term].pass * plan->kernel_count + kernel];
}

static void add_part(struct event_samples *sum, const struct plan *plan,
                     const struct collected *collected, const struct event_part *part)
{
    const uint32_t slot = plan_slot(plan, part->term);

    for (uint32_t copies = 0; copies < COPY_COUNTS; copies++) {
        for (uint32_t i = 0; i < sum->count; i++)
            sum->counts[copies][i] +=
                part->sign * list_items(collected->samples)[i].counts[copies][slot];
    }
}

/* Terms of different passes are paired by repetition. Free counts[0] afterwards. */
static struct event_samples gather(const struct plan *plan, const struct collected *all,
                                   uint32_t kernel, const struct listed_event *event)
{
    struct event_samples sum = {.unavailable = plan_refusal(plan, event), .count = REPS_MAX};

    for (uint32_t i = 0; i < event->part_count && !sum.unavailable.message; i++) {
        const struct collected *collected = collected_of(plan, all, kernel, &event->parts[i]);

        sum.unavailable = collected->unavailable;
        sum.count = MIN(sum.count, (uint32_t)list_count(collected->samples));
        sum.discarded = MAX(sum.discarded, collected->discarded);
        sum.syscalls = MAX(sum.syscalls, collected->syscalls);
        sum.locked |= collected->locked;
    }
    if (sum.unavailable.message || !sum.count)
        return (struct event_samples){.unavailable = sum.unavailable.message
                                                         ? sum.unavailable
                                                         : reason_in_words("no samples")};

    sum.counts[0] = g_new0(int64_t, (size_t)COPY_COUNTS * sum.count);
    for (uint32_t copies = 1; copies < COPY_COUNTS; copies++)
        sum.counts[copies] = sum.counts[copies - 1] + sum.count;
    for (uint32_t i = 0; i < event->part_count; i++)
        add_part(&sum, plan, collected_of(plan, all, kernel, &event->parts[i]), &event->parts[i]);
    sum.estimates = statistics_estimate(sum.counts, sum.count);
    return sum;
}

/* On silicon only retired instructions, branches, loads and stores in user mode are certain. */
static bool is_only_ideal(const struct plan *plan, const struct term *term)
{
    return !plan->session->source.simulated &&
           (term->alias >= RDPMC_L1D_LOAD_HIT || term->stand_in ||
            term->event.domain != RDPMC_DOMAIN_USER);
}

static struct reference known_answer(const struct plan *plan, uint32_t kernel,
                                     const struct listed_event *event)
{
    const struct reference none = {.expected = NAN, .estimate = {NAN, {NAN, NAN}}};
    struct reference known = none;

    known.expected = event->part_count ? 0 : NAN;
    for (uint32_t i = 0; i < event->part_count; i++) {
        const struct term *term = event_term(&plan->events, event, i);
        const int64_t answer =
            kernel_expected(plan->kernels[kernel].id, plan->kernels[kernel].bytes,
                            &plan->session->caches, term->alias);

        if (answer == ANSWER_UNKNOWN || term->event.domain == RDPMC_DOMAIN_KERNEL)
            return none;
        known.expected += (double)(event->parts[i].sign * answer);
        known.ideal |= is_only_ideal(plan, term);
    }
    if (event->part_count && !known.ideal) {
        known.kind = REFERENCE_EXPECTED;
        known.estimate = (struct estimate){known.expected, {known.expected, known.expected}};
    }
    return known;
}

static struct reference find_reference(const struct plan *plan, uint32_t kernel,
                                       const struct listed_event *event,
                                       const struct collected *direct)
{
    struct reference reference = known_answer(plan, kernel, event);

    if (reference.kind || !direct)
        return reference;

    const struct event_samples by_rdpmc = gather(plan, direct, kernel, event);
    if (by_rdpmc.count) {
        reference.kind = REFERENCE_RDPMC;
        reference.estimate = by_rdpmc.estimates.two_copies;
    }
    g_free(by_rdpmc.counts[0]);
    return reference;
}

/* The reference's own uncertainty widens an error's, unless it comes from the same samples. */
static struct estimate error_of(struct estimate measured, struct estimate truth, bool same_samples)
{
    return (struct estimate){
        measured.value - truth.value,
        {measured.interval.low - (same_samples ? truth.value : truth.interval.high),
         measured.interval.high - (same_samples ? truth.value : truth.interval.low)}};
}

static void set_figures(struct run_row *row, const struct event_samples *sum, struct estimate truth,
                        bool is_reference)
{
    const struct estimates *measured = &sum->estimates;
    const struct estimate estimates[] = {
        [QUANTITY_OVERHEAD] = measured->overhead,
        [QUANTITY_TWO_COPIES] = measured->two_copies,
        [QUANTITY_POLLUTION] = measured->pollution,
        [QUANTITY_ERROR_RAW] = error_of(measured->raw, truth, is_reference),
        [QUANTITY_ERROR_EMPTY] = error_of(measured->less_empty, truth, is_reference),
        [QUANTITY_ERROR_TWO_COPIES] = error_of(measured->two_copies, truth, is_reference),
    };

    for (size_t i = 0; i < G_N_ELEMENTS(estimates); i++) {
        row->figures[i] = estimates[i].value;
        if (measured->has_intervals)
            row->ci.of[i] = estimates[i].interval;
    }
    run_row_list_noise(row);
    for (uint32_t copies = 0; copies < COPY_COUNTS; copies++) {
        row->figures[QUANTITY_M0 + copies] = measured->median[copies];
        for (uint32_t i = 0; i < sum->count; i++)
            list_add(row->raw.of[copies], (double)sum->counts[copies][i]);
    }
    row->read = sum->locked ? READ_LOCKED : READ_DIRECT;
    row->syscalls = sum->syscalls == SYSCALLS_UNKNOWN ? NAN : (double)sum->syscalls;
}

static struct run_row make_row(const struct plan *plan, const struct method_entry *method,
                               uint32_t kernel, const struct listed_event *event,
                               const struct collected *measured, const struct collected *direct)
{
    const struct event_samples sum = gather(plan, measured, kernel, event);
    const struct reference reference = find_reference(plan, kernel, event, direct);
    struct run_row row;

    schema_clear(&run_row_schema, &row);
    row.method = method->name;
    row.kernel = plan_kernel_name(plan, kernel);
    row.size = (double)plan->kernels[kernel].bytes;
    row.event = event->label;
    row.status = sum.count ? STATUS_OK : STATUS_UNAVAILABLE;
    row.reason = sum.unavailable;
    row.figures[QUANTITY_EXPECTED] = reference.expected;
    row.figures[QUANTITY_REFERENCE] = reference.estimate.value;
    row.ideal = reference.ideal;
    row.reference_kind = reference.kind;
    row.samples = sum.count;
    row.discarded = sum.discarded;
    /* The virtual PMU runs no kernel code, so what a system call would evict is missing. */
    row.lower_bound = plan->session->source.simulated && sum.syscalls;
    if (sum.count)
        set_figures(&row, &sum, reference.estimate, measured == direct);
    g_free(sum.counts[0]);
    return row;
}

static bool needs_direct_rdpmc(const struct plan *plan)
{
    for (uint32_t kernel = 0; kernel < plan->kernel_count; kernel++) {
        LIST_FOR_EACH (event, plan->events.events) {
            if (!known_answer(plan, kernel, event).kind)
                return true;
        }
    }
    return false;
}

/* Counting would overwrite a bare counter, and add windows to a trace. */
static void check_reference(const struct plan *plan)
{
    reference_check_trap(plan->session);
    LIST_FOR_EACH (term, plan->events.terms) {
        if (term->event.kind == RDPMC_EVENT_BARE)
            return;
    }
    if (!plan->session->blame_file)
        reference_check(plan->session, &plan->settings);
}

run_rows results_measure(const struct plan *plan)
{
    struct collected *direct =
        needs_direct_rdpmc(plan) ? collect_method(plan, method_reference()) : NULL;
    bool uses_rdpmc = direct != NULL;
    run_rows rows = {0};

    for (uint32_t i = 0; i < plan->settings.method_count; i++) {
        const struct method_entry *method = plan->settings.methods[i];
        const bool is_reference = method->traits & METHOD_IS_REFERENCE;
        struct collected *measured = direct && is_reference ? direct : collect_method(plan, method);

        for (uint32_t kernel = 0; kernel < plan->kernel_count; kernel++) {
            LIST_FOR_EACH (event, plan->events.events)
                list_add(rows, make_row(plan, method, kernel, event, measured, direct));
        }
        for (size_t item = 0; item < (size_t)plan->pass_count * plan->kernel_count; item++)
            plan->session->remedies[method - method_table] |= measured[item].remedies;
        if (measured != direct)
            collect_free(plan, measured);
        uses_rdpmc |= is_reference;
    }
    collect_free(plan, direct);
    if (uses_rdpmc)
        check_reference(plan);
    return rows;
}

int results_of_settings(run_rows *rows, const struct session *session,
                        const struct settings *settings, struct rdpmc_error *error)
{
    struct plan plan;
    const int status = plan_create(&plan, session, settings, error);

    *rows = status ? (run_rows){0} : results_measure(&plan);
    plan_free(&plan);
    return status;
}

int results_refuse(struct reason reason, struct rdpmc_error *error)
{
    rdpmc_error_set(error, -ENODATA, "nothing could be measured: %s", reason.detail);
    return rdpmc_advise_command(error, "%s", reason.command);
}

int results_check_any(run_rows rows, struct rdpmc_error *error)
{
    LIST_FOR_EACH (row, rows) {
        if (row->status == STATUS_OK)
            return 0;
    }
    return results_refuse(list_items(rows)->reason, error);
}
