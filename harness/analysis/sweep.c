/* sweep: the error against the working set's size, and against the number of events read. */
#include "analysis.h"

#include "kernels/table.h"
#include "measure/describe.h"
#include "measure/results.h"

#include <errno.h>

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
    for (size_t i = 0; i < G_N_ELEMENTS(quarters); i++)
        plan->kernels[plan->kernel_count++] = (struct job_kernel){kernel, l1d / 4 * quarters[i]};
}

static void add_points(struct result *result, const struct plan *plan, enum axis axis)
{
    run_rows rows LIST_AUTO = results_measure(plan);
    const size_t events = MAX(list_count(plan->events.events), 1);

    for (size_t i = 0; i < list_count(rows); i++) {
        const struct listed_event *event = &list_items(plan->events.events)[i % events];
        const struct placement *first =
            event->part_count ? &plan->placements[event->parts[0].term] : NULL;
        const bool is_read = first && !first->unavailable.message;
        struct run_row *row = list_add(result->rows, list_items(rows)[i]);

        run_row_drop_samples(row);
        row->axis = axis;
        row->events_read =
            is_read || axis == AXIS_EVENTS ? plan->passes[is_read ? first->pass : 0].count : 0;
    }
}

/* The smallest size from which on every size is within the tolerance. `first` is the row of the
 * smallest size. */
static double smallest_size(const struct plan *plan, const struct run_row *first,
                            enum quantity error)
{
    double smallest = NAN;

    for (uint32_t size = plan->kernel_count; size-- > 0;) {
        const struct run_row *row = first + size * list_count(plan->events.events);

        if (!(fabs(row->figures[error]) <= TOLERANCE * fabs(row->figures[QUANTITY_REFERENCE])))
            break;
        smallest = row->size;
    }
    return smallest;
}

static void list_smallest(struct result *result, const struct plan *plan)
{
    const size_t events = list_count(plan->events.events);

    for (size_t i = 0; i < plan->settings.method_count * events; i++) {
        const struct run_row *row =
            &list_items(result->rows)[i / events * plan->kernel_count * events + i % events];

        list_add(result->smallest,
                 {row->method, row->event, row->reason.message, row->status,
                  smallest_size(plan, row, QUANTITY_ERROR_RAW),
                  smallest_size(plan, row, QUANTITY_ERROR_EMPTY),
                  smallest_size(plan, row, QUANTITY_ERROR_TWO_COPIES), row->lower_bound});
    }
}

static void conclude(struct result *result, const struct plan *plan)
{
    const struct listed_event *misses = event_list_find(&plan->events, RDPMC_L1D_LOAD_MISS);
    const char *event = (misses ? misses : list_items(plan->events.events))->label;
    uint32_t measured = 0, right_raw = 0, bounded = 0, right_by_two_copies = 0;
    const struct smallest_row *best = NULL;

    LIST_FOR_EACH (row, result->smallest) {
        if (row->status != STATUS_OK || !text_equal(row->event, event))
            continue;
        measured++;
        right_by_two_copies += row->two_copies == LINE_BYTES;
        if (isnan(row->raw))
            continue;
        right_raw++;
        bounded += row->lower_bound;
        if (!row->lower_bound && (!best || row->raw < best->raw))
            best = row;
    }
    result_conclude(
        result,
        "Read naively, %u of %u methods count %s of %s within 5%% at some size up to %d x L1.",
        right_raw, measured, event, plan_kernel_name(plan, 0), L1D_MULTIPLE_MAX);
    if (bounded)
        result_conclude(result, "For %u of them, the count lacks the kernel's share.", bounded);
    if (best)
        result_conclude(result, "The best is %s, from %.0f bytes on.", best->method, best->raw);
    result_conclude(
        result,
        "After two-copies subtraction, %u methods are within 5%% at every size, down to one line.",
        right_by_two_copies);
}

static int sweep(struct result *result, struct plan *plan, struct rdpmc_error *error)
{
    const struct job_kernel kernel = plan->kernels[0];

    describe_plan(result, plan);
    list_sizes(plan, kernel.id);
    add_points(result, plan, AXIS_SIZE);
    list_smallest(result, plan);
    conclude(result, plan);

    /* Drops one event after another. A point counts only if its events share one window. */
    int status = results_check_any(result->rows, error);
    plan->kernels[0] = kernel;
    plan->kernel_count = 1;
    for (uint32_t count = MIN(plan->settings.group, list_count(plan->events.events));
         count > 0 && !status; count--) {
        status = plan_keep_events(plan, count, error);
        if (!status && plan->pass_count == 1)
            add_points(result, plan, AXIS_EVENTS);
    }
    return status;
}

int analyse_sweep(struct result *result, struct request *request, struct rdpmc_error *error)
{
    struct settings *settings = &request->settings;
    struct plan plan;

    settings_default_kernel(settings, KERNEL_HOT_LOADS);
    if (settings->kernel_count + (settings->kernel_file != NULL) > 1)
        return rdpmc_fail(error, -EINVAL, "sweep takes one kernel");
    if (settings->kernel_count && !kernels[settings->kernels[0]].sized)
        return rdpmc_fail(error, -EINVAL, "the kernel %s has no size to sweep",
                          kernels[settings->kernels[0]].name);

    int status = session_choose_source(&request->session, settings, error);
    if (status)
        return status;
    status = plan_create(&plan, &request->session, settings, error);
    if (!status)
        status = sweep(result, &plan, error);
    plan_free(&plan);
    return status;
}
