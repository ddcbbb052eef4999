/* sweep: the error against the working set's size, and against the number of events read. */
#include "command.h"

#include "kernels/table.h"
#include "measure/document.h"
#include "measure/json_value.h"
#include "measure/results.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define TOLERANCE 0.05
#define L1D_MULTIPLE_MAX 4

/* Doubling from one line; then the L1D's size, with a point on each side of that cliff. */
static void list_sizes(struct plan *plan, uint32_t kernel)
{
    static const uint32_t quarters[] = {2, 3, 4, 5, 8, 4 * L1D_MULTIPLE_MAX};
    const uint64_t l1d = plan->session->caches.l1d.bytes;

    plan->kernel_count = 0;
    for (uint64_t bytes = LINE_BYTES; bytes < l1d / 2; bytes *= 2)
        plan->kernels[plan->kernel_count++] = (struct job_kernel){kernel, bytes};
    for (size_t i = 0; i < sizeof quarters / sizeof quarters[0]; i++)
        plan->kernels[plan->kernel_count++] = (struct job_kernel){kernel, l1d / 4 * quarters[i]};
}

static void add_point(json_t *results, json_t *row, const char *axis, uint32_t events_read)
{
    json_t *point = json_copy(row);

    json_object_del(point, "raw");
    json_object_set_new(point, "axis", json_string(axis));
    json_object_set_new(point, "events_read", json_integer(events_read));
    json_array_append_new(results, point);
}

/* The smallest size from which on every size is within the tolerance. `first` is the row of the
 * smallest size, and `stride` leads to the next size. */
static json_t *smallest_size(const json_t *rows, size_t first, size_t stride, uint32_t sizes,
                             const char *key)
{
    double smallest = NAN;

    while (sizes--) {
        const json_t *row = json_array_get(rows, first + sizes * stride);

        if (!(fabs(number_field(row, key)) <= TOLERANCE * fabs(number_field(row, "reference"))))
            break;
        smallest = number_field(row, "size");
    }
    return number_value(smallest);
}

static json_t *list_smallest(const struct plan *plan, const json_t *rows)
{
    const size_t events = plan->events.count;
    json_t *smallest = json_array();

    for (size_t method = 0; method < plan->settings.method_count; method++) {
        for (size_t event = 0; event < events; event++) {
            const size_t first = method * plan->kernel_count * events + event;
            const json_t *row = json_array_get(rows, first);

            json_array_append_new(
                smallest,
                json_pack(
                    "{sO sO sO sO so so so sO}", "method", json_object_get(row, "method"), "event",
                    json_object_get(row, "event"), "status", json_object_get(row, "status"),
                    "reason", json_object_get(row, "reason"), "raw",
                    smallest_size(rows, first, events, plan->kernel_count, "error_raw"), "empty",
                    smallest_size(rows, first, events, plan->kernel_count, "error_empty"),
                    "two_copies",
                    smallest_size(rows, first, events, plan->kernel_count, "error_two_copies"),
                    "lower_bound", json_object_get(row, "lower_bound")));
        }
    }
    return smallest;
}

/* A lower bound never goes ahead of a complete figure. */
static bool is_better(const json_t *row, const json_t *than)
{
    if (row_is_lower_bound(row) != row_is_lower_bound(than))
        return row_is_lower_bound(than);
    return number_field(row, "raw") < number_field(than, "raw") ||
           (isnan(number_field(than, "raw")) && !isnan(number_field(row, "raw")));
}

static json_t *conclude(const json_t *smallest, const struct plan *plan)
{
    const struct listed_event *misses = event_list_find(&plan->events, RDPMC_L1D_LOAD_MISS);
    const char *event = (misses ? misses : &plan->events.events[0])->label;
    uint32_t measured = 0, never_raw = 0, bounded = 0, mended = 0;
    const json_t *best = NULL;
    json_t *row;
    size_t i;

    json_array_foreach (smallest, i, row) {
        if (!row_is_ok(row) || strcmp(text_field(row, "event"), event) != 0)
            continue;
        measured++;
        never_raw += isnan(number_field(row, "raw"));
        mended += number_field(row, "two_copies") == LINE_BYTES;
        bounded += row_is_lower_bound(row) && !isnan(number_field(row, "raw"));
        if (!best || is_better(row, best))
            best = row;
    }

    struct rdpmc_error best_text = {""};
    if (bounded)
        rdpmc_error_format(&best_text, " For %u of them that is without the kernel's share.",
                           bounded);
    if (best && !row_is_lower_bound(best) && !isnan(number_field(best, "raw")))
        rdpmc_error_format(&best_text, "%s The best is %s, from %.0f bytes on.", best_text.text,
                           text_field(best, "method"), number_field(best, "raw"));
    return json_sprintf("Read naively, %u of %u methods count %s of %s within 5%% at some size up "
                        "to %d x L1.%s After "
                        "two-copies subtraction, %u methods do from a single line on.",
                        measured - never_raw, measured, event, plan_kernel_name(plan, 0),
                        L1D_MULTIPLE_MAX, best_text.text, mended);
}

static int sweep_sizes(json_t *document, json_t *results, struct plan *plan,
                       struct rdpmc_error *error)
{
    list_sizes(plan, plan->kernels[0].id);

    json_t *rows = results_measure(plan), *smallest = list_smallest(plan, rows), *row;
    size_t i;

    json_array_foreach (rows, i, row) {
        const struct listed_event *event = &plan->events.events[i % plan->events.count];
        const struct placement *placement =
            event->part_count ? &plan->placements[event->parts[0].term] : NULL;

        add_point(results, row, "size",
                  placement && !placement->unavailable ? plan->passes[placement->pass].count : 0);
    }
    json_object_set_new(document, "finding", conclude(smallest, plan));
    json_object_set_new(document, "smallest", smallest);
    json_decref(rows);
    return results_check_any(results, error);
}

/* Drops one event after another. A point counts only if its events share one window. */
static int sweep_events(json_t *results, struct plan *plan, struct job_kernel kernel,
                        struct rdpmc_error *error)
{
    plan->kernels[0] = kernel;
    plan->kernel_count = 1;
    for (uint32_t count = plan->settings.group; count > 0; count--) {
        if (count > plan->events.count)
            continue;

        const int status = plan_keep_events(plan, count, error);
        if (status)
            return status;
        if (plan->pass_count != 1)
            continue;

        json_t *rows = results_measure(plan), *row;
        size_t i;
        json_array_foreach (rows, i, row)
            add_point(results, row, "events", plan->passes[0].count);
        json_decref(rows);
    }
    return 0;
}

static int run(struct invocation *invocation, struct rdpmc_error *error)
{
    struct settings *settings = &invocation->settings;
    json_t *document = invocation->document;
    struct plan plan;

    settings_default_kernel(settings, KERNEL_HOT_LOADS);
    if (settings->kernel_count + (settings->kernel_file != NULL) > 1)
        return rdpmc_fail(error, -EINVAL, "sweep takes one kernel");
    if (settings->kernel_count && !kernels[settings->kernels[0]].sized)
        return rdpmc_fail(error, -EINVAL, "the kernel %s has no size to sweep",
                          kernels[settings->kernels[0]].name);

    int status = session_choose_source(&invocation->session, settings, error);
    if (status)
        return status;
    status = plan_create(&plan, &invocation->session, settings, error);
    if (!status) {
        const struct job_kernel kernel = plan.kernels[0];
        json_t *results = json_array();

        document_describe_session(document, &invocation->session);
        document_describe_plan(document, &plan);
        json_object_set_new(document, "results", results);
        status = sweep_sizes(document, results, &plan, error);
        if (!status)
            status = sweep_events(results, &plan, kernel, error);
    }
    plan_free(&plan);
    return status;
}

const struct command command_sweep = {
    .name = "sweep",
    .summary = "Plot the error against the working set and the number of events",
    .examples = "  pmc-compare sweep --methods rdpmc,papi,likwid\n"
                "  pmc-compare sweep --kernels chase --events L1D_LOAD_MISS --output sweep.html\n",
    .options = OPTIONS_OF_RUN,
    .run = run,
};
