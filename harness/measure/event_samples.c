/* A sum is taken sample by sample. A formula is applied to its terms' corrected counts, since the
 * difference of two ratios is not the ratio of the differences. */
#include "event_samples.h"

/* What each part counted around 0, 1 and 2 copies. */
struct part_counts {
    double of[COPY_COUNTS][EVENT_PARTS_MAX];
};

/* The figures of a formula, in the order of estimate_formula's. */
enum {
    FORMULA_FIGURES = 5
};

static void estimate_sum(struct event_samples *sum, const struct listed_event *event,
                         const struct part_samples *parts)
{
    sum->counts[0] = g_new0(int64_t, (size_t)COPY_COUNTS * sum->count);
    for (uint32_t copies = 0; copies < COPY_COUNTS; copies++) {
        sum->counts[copies] = sum->counts[0] + (size_t)copies * sum->count;
        for (uint32_t part = 0; part < event->part_count; part++) {
            for (uint32_t i = 0; i < sum->count; i++)
                sum->counts[copies][i] += event->parts[part].weight *
                                          parts[part].samples[i].counts[copies][parts[part].slot];
        }
    }
    sum->estimates = statistics_estimate(sum->counts, sum->count);
}

/* The overhead is what an empty block takes off the formula, and the pollution what two-copies
 * takes off besides. So they still add up to the error of a plain read. */
static void apply_formula(const struct listed_event *event, const struct part_counts *counts,
                          double figures[FORMULA_FIGURES])
{
    double first[EVENT_PARTS_MAX], second[EVENT_PARTS_MAX];

    for (uint32_t part = 0; part < EVENT_PARTS_MAX; part++) {
        first[part] = counts->of[1][part] - counts->of[0][part];
        second[part] = counts->of[2][part] - counts->of[1][part];
    }
    figures[0] = event_value(event, counts->of[1]);
    figures[1] = event_value(event, first);
    figures[2] = event_value(event, second);
    figures[3] = figures[0] - figures[1];
    figures[4] = figures[1] - figures[2];
}

static void estimate_formula(struct event_samples *out, const struct listed_event *event,
                             const struct part_samples *parts)
{
    struct estimates *estimates = &out->estimates;
    struct estimate *const wanted[FORMULA_FIGURES] = {&estimates->raw, &estimates->less_empty,
                                                      &estimates->two_copies, &estimates->overhead,
                                                      &estimates->pollution};
    g_autofree struct part_counts *repetitions = g_new0(struct part_counts, out->count);
    g_autofree double *work = g_new(double, out->count);
    struct part_counts medians = {{{0}}};
    double values[FORMULA_FIGURES], one[FORMULA_FIGURES];

    for (uint32_t part = 0; part < event->part_count; part++) {
        for (uint32_t copies = 0; copies < COPY_COUNTS; copies++) {
            for (uint32_t i = 0; i < out->count; i++)
                work[i] = repetitions[i].of[copies][part] =
                    (double)parts[part].samples[i].counts[copies][parts[part].slot];
            medians.of[copies][part] = statistics_median(work, out->count);
        }
    }
    apply_formula(event, &medians, values);
    *estimates = (struct estimates){.median = {NAN, values[0], NAN},
                                    .has_intervals = measure_interval_rank(out->count) > 0};
    for (uint32_t figure = 0; figure < FORMULA_FIGURES; figure++) {
        for (uint32_t i = 0; i < out->count; i++) {
            apply_formula(event, &repetitions[i], one);
            work[i] = one[figure];
        }
        *wanted[figure] = statistics_around(values[figure], work, out->count);
    }
}

struct event_parts event_parts_of(const struct plan *plan, const struct collected *all,
                                  uint32_t kernel, const struct listed_event *event)
{
    struct event_parts out = {.unavailable = plan_refusal(plan, event), .count = REPS_MAX};

    for (uint32_t i = 0; i < event->part_count && !out.unavailable.message; i++) {
        const uint32_t term = event->parts[i].term;
        const struct collected *collected =
            &all[(size_t)plan->placements[term].pass * plan->kernel_count + kernel];

        out.of[i] = (struct part_samples){list_items(collected->samples), plan_slot(plan, term)};
        out.unavailable = collected->unavailable;
        out.count = MIN(out.count, (uint32_t)list_count(collected->samples));
        out.discarded = MAX(out.discarded, collected->discarded);
        out.syscalls = MAX(out.syscalls, collected->syscalls);
        out.locked |= collected->locked;
    }
    if (out.unavailable.message || !out.count)
        return (struct event_parts){.unavailable = out.unavailable.message
                                                       ? out.unavailable
                                                       : reason_in_words("no samples")};
    return out;
}

struct event_samples event_samples_of(const struct plan *plan, const struct collected *all,
                                      uint32_t kernel, const struct listed_event *event)
{
    const struct event_parts parts = event_parts_of(plan, all, kernel, event);
    struct event_samples out = {parts.unavailable, {NULL},         parts.count,
                                parts.discarded,   parts.syscalls, .locked = parts.locked};

    if (out.count)
        (event->formula.count ? estimate_formula : estimate_sum)(&out, event, parts.of);
    return out;
}

void event_samples_free(const struct event_samples *samples)
{
    g_free(samples->counts[0]);
}
