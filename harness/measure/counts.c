/* The rows of count, by the statistics of papi_rdpmc_measure. */
#include "counts.h"

#include "event_samples.h"

static void take_figures(struct count_row *row, const struct measure_figures *figures)
{
    const struct measure_estimate estimates[RUN_FIGURES] = {figures->first, figures->steady,
                                                            figures->mean};

    for (enum run_order order = 0; order < RUN_FIGURES; order++) {
        row->counts[order] = estimates[order].value;
        row->ci.counts[order] =
            (struct interval){estimates[order].interval.low, estimates[order].interval.high};
    }
    row->max = figures->max;
}

/* A formula is applied to its terms' figures, so that its mean is a ratio of totals. */
static void apply_formula(struct count_row *row, const struct listed_event *event,
                          const struct measure_series *parts, const char **cause)
{
    double figures[RUN_FIGURES][EVENT_PARTS_MAX] = {{0}};

    for (uint32_t part = 0; part < event->part_count; part++) {
        struct measure_figures own = measure_figures_of(&parts[part]);

        measure_refuse_negative(&own);
        figures[RUN_FIRST][part] = own.first.value;
        figures[RUN_STEADY][part] = own.steady.value;
        figures[RUN_MEAN][part] = own.mean.value;
        *cause = isnan(own.first.value + own.steady.value) ? MEASURE_NEGATIVE : *cause;
    }
    for (enum run_order order = 0; order < RUN_FIGURES; order++) {
        const double value = row->counts[order] = event_value(event, figures[order]);
        struct interval *interval = &row->ci.counts[order];

        *interval = isnan(value + interval->low) ? (struct interval){NAN, NAN}
                                                 : (struct interval){fmin(value, interval->low),
                                                                     fmax(value, interval->high)};
    }
}

static void set_counts(struct count_row *row, const struct plan *plan,
                       const struct listed_event *event, const struct event_parts *samples)
{
    const uint32_t count = samples->count;
    g_autofree double(*runs)[MEASURE_RUNS] =
        g_malloc_n(event->part_count + 1, count * sizeof *runs);
    g_autofree double *work = g_new(double, count);
    struct measure_series whole = {runs, count, .is_exact = true, .work = work};
    struct measure_series parts[EVENT_PARTS_MAX];
    const char *cause = event->is_one_name ? MEASURE_NEGATIVE : DIVISION_BY_0;

    for (uint32_t part = 0; part < event->part_count; part++) {
        parts[part] =
            (struct measure_series){runs + (size_t)(part + 1) * count, count, .work = work};
        measure_settle(&parts[part], samples->of[part].samples, samples->of[part].slot,
                       &event_term(&plan->events, event, part)->event, plan->session->core);
        whole.is_exact &= parts[part].is_exact;
        whole.varies |= parts[part].varies;
    }
    for (uint32_t i = 0; i < count; i++) {
        for (enum measure_run run = 0; run < MEASURE_RUNS; run++) {
            double counts[EVENT_PARTS_MAX] = {0};

            for (uint32_t part = 0; part < event->part_count; part++)
                counts[part] = parts[part].runs[i][run];
            runs[i][run] = event_value(event, counts);
        }
    }

    struct measure_figures figures = measure_figures_of(&whole);
    struct count_row counted = *row;
    if (event->is_one_name)
        measure_refuse_negative(&figures);
    take_figures(&counted, &figures);
    if (!event->is_one_name)
        apply_formula(&counted, event, parts, &cause);
    /* All else that moves a simulated mean is the stack's place, which its interval allows for. */
    if (plan->session->source.simulated && (whole.is_exact || whole.varies))
        counted.ci.counts[RUN_MEAN] =
            (struct interval){counted.counts[RUN_MEAN], counted.counts[RUN_MEAN]};
    if (isnan(counted.counts[RUN_FIRST])) {
        row->reason = reason_in_words(cause);
        return;
    }
    *row = counted;
    row->status = STATUS_OK;
    row->read = samples->locked ? READ_LOCKED : READ_DIRECT;
    row->varies = value_of_flag(whole.varies);
    if (isnan(row->counts[RUN_STEADY]))
        row->reason = reason_in_words(text_after("in the steady state ", cause));
}

void counts_measure(count_rows *rows, const struct plan *plan, const char *file)
{
    struct collected *all = collect_runs(plan);

    for (uint32_t kernel = 0; kernel < plan->kernel_count; kernel++) {
        LIST_FOR_EACH (event, plan->events.events) {
            const struct event_parts samples = event_parts_of(plan, all, kernel, event);
            struct count_row *row = list_add(*rows, {0});

            schema_clear(&count_row_schema, row);
            row->kernel = plan_kernel_name(plan, kernel);
            row->event = event->label;
            row->file = file;
            row->compiler = plan->user_kernel.compiler;
            row->compiler_version = plan->user_kernel.compiler_version;
            row->size = (double)plan->kernels[kernel].bytes;
            row->status = STATUS_UNAVAILABLE;
            row->reason = samples.unavailable;
            row->samples = samples.count;
            row->discarded = samples.discarded;
            if (samples.count)
                set_counts(row, plan, event, &samples);
        }
    }
    collect_free(plan, all);
}
