/* The rows of count: the first run is m1 - m0, and the steady state m2 - m1. */
#include "counts.h"

#include "event_samples.h"

static void set_counts(struct count_row *row, const struct event_samples *samples)
{
    const struct estimate runs[RUN_ORDERS] = {samples->estimates.less_empty,
                                              samples->estimates.two_copies};

    if (isnan(runs[RUN_FIRST].value)) {
        row->reason = reason_in_words(DIVISION_BY_0);
        return;
    }
    row->status = STATUS_OK;
    row->read = samples->locked ? READ_LOCKED : READ_DIRECT;
    if (isnan(runs[RUN_STEADY].value))
        row->reason = reason_in_words("in the steady state " DIVISION_BY_0);
    for (enum run_order order = 0; order < RUN_ORDERS; order++) {
        row->counts[order] = runs[order].value;
        if (samples->estimates.has_intervals)
            row->ci.counts[order] = runs[order].interval;
    }
}

void counts_measure(count_rows *rows, const struct plan *plan, const char *file)
{
    struct collected *all = collect_method(plan, method_reference());

    for (uint32_t kernel = 0; kernel < plan->kernel_count; kernel++) {
        LIST_FOR_EACH (event, plan->events.events) {
            const struct event_samples samples = event_samples_of(plan, all, kernel, event);
            struct count_row *row = list_add(*rows, {0});

            schema_clear(&count_row_schema, row);
            row->kernel = plan_kernel_name(plan, kernel);
            row->event = event->label;
            row->file = file;
            row->size = (double)plan->kernels[kernel].bytes;
            row->status = STATUS_UNAVAILABLE;
            row->reason = samples.unavailable;
            row->samples = samples.count;
            row->discarded = samples.discarded;
            if (samples.count)
                set_counts(row, &samples);
            event_samples_free(&samples);
        }
    }
    collect_free(plan, all);
}
