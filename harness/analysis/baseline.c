/* The regression gate. What it cannot compare like for like, it does not pass. */
#include "baseline.h"

#include "analysis.h"
#include "report/origin.h"

#include <errno.h>

#define MOST_NAMES 3
#define ADVICE_RENEW "save a new one here with 'count ... --output FILE.json'"

struct trait {
    const char *name, *saved, *now;
};

/* Each in words. */
struct gate_findings {
    text_list grew, noisy, lacking, unmeasured;
};

static const char *cache_text(struct host_cache cache)
{
    return cache.bytes > 0 ? text_printf("%s %.0f-way", text_size(cache.bytes), cache.ways) : NULL;
}

static int refuse(const struct result *baseline, struct trait trait, struct rdpmc_error *error)
{
    rdpmc_error_set(error, -EINVAL, "%.150s is no baseline for this run: its %s is %s, not %s",
                    baseline->path, trait.name, trait.saved ? trait.saved : "unknown",
                    trait.now ? trait.now : "unknown");
    return rdpmc_advise(error, "give the options that it was saved with, or " ADVICE_RENEW);
}

int baseline_check(const struct result *baseline, const struct result *result,
                   struct rdpmc_error *error)
{
    const struct host *saved = &baseline->host, *now = &result->host;
    const struct trait traits[] = {
        {"command", result_kind_names[baseline->kind], result_kind_names[result->kind]},
        {"source", origin_label(baseline->origin), origin_label(result->origin)},
        /* The virtual PMU is the same CPU on every host. */
        {"CPU", result->origin.simulated ? now->cpu : saved->cpu, now->cpu},
        {"core", saved->core, now->core},
        {"L1D", cache_text(saved->l1d), cache_text(now->l1d)},
        {"L2", cache_text(saved->l2), cache_text(now->l2)},
        {"LLC", cache_text(saved->llc), cache_text(now->llc)},
        {"replacement policy", saved->policy, now->policy},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(traits); i++) {
        if (!text_equal(traits[i].saved, traits[i].now))
            return refuse(baseline, traits[i], error);
    }
    LIST_FOR_EACH (event, result->events) {
        LIST_FOR_EACH (old, baseline->events) {
            if (text_equal(old->name, event->name) && !text_equal(old->encoding, event->encoding))
                return refuse(baseline,
                              (struct trait){text_printf("event '%.100s'", event->name),
                                             old->encoding, event->encoding},
                              error);
        }
    }
    return 0;
}

static const char *row_name(const struct count_row *row)
{
    return text_printf("%s of %s", row->event, row->kernel);
}

static bool is_above(double count, double baseline, double percent)
{
    return 100 * (count - baseline) > percent * fabs(baseline);
}

/* Simulated counts repeat exactly. Others have grown only if the whole of their interval lies above
 * the limit for the whole of the baseline's. */
static enum gate judge(const struct result *result, const struct count_row *row,
                       const struct count_row *old, enum run_order order)
{
    const double percent = result->options.fail_above;
    const double least = row->ci.counts[order].low, most_before = old->ci.counts[order].high;

    if (isnan(row->counts[order]) != isnan(old->counts[order]))
        return GATE_NOT_JUDGED;
    if (!is_above(row->counts[order], old->counts[order], percent))
        return GATE_PASSED;
    if (result->origin.simulated || is_above(least, most_before, percent))
        return GATE_GREW;
    return isnan(least + most_before) ? GATE_NOT_JUDGED : GATE_WITHIN_NOISE;
}

static const char *describe_change(const struct count_row *row, enum run_order order)
{
    const double before = row->baseline[order], now = row->counts[order];

    return text_printf(
        "%s%s from %s to %s%s", row_name(row), order == RUN_STEADY ? " in the steady state" : "",
        text_number(before), text_number(now),
        before ? text_printf(" (+%s%%)", text_number(100 * (now - before) / fabs(before))) : "");
}

static void apply_limit(const struct result *result, struct count_row *row,
                        const struct count_row *old, struct gate_findings *found)
{
    const enum gate first = judge(result, row, old, RUN_FIRST),
                    steady = judge(result, row, old, RUN_STEADY);
    const enum run_order worse = steady > first ? RUN_STEADY : RUN_FIRST;

    row->gate = MAX(first, steady);
    if (row->gate == GATE_GREW)
        list_add(found->grew, describe_change(row, worse));
    if (row->gate == GATE_WITHIN_NOISE)
        list_add(found->noisy, describe_change(row, worse));
    if (row->gate == GATE_NOT_JUDGED)
        list_add(found->unmeasured, text_printf("%s (one of the two lacks the %s or its interval)",
                                                row_name(row), run_order_titles[worse]));
}

static void compare_row(const struct result *result, struct count_row *row,
                        const struct count_row *old, struct gate_findings *found)
{
    const bool gated = !isnan(result->options.fail_above);
    const bool saved = old && old->status == STATUS_OK && !isnan(old->counts[RUN_FIRST]);

    row->gate = gated ? GATE_NOT_JUDGED : GATE_NONE;
    if (saved && old->size == row->size)
        memcpy(row->baseline, old->counts, sizeof row->baseline);
    if (row->status != STATUS_OK) {
        list_add(found->unmeasured, text_printf("%s (%s)", row_name(row), row->reason.message));
    } else if (!saved || old->size != row->size) {
        list_add(found->lacking,
                 text_join(row_name(row), " at ", saved ? text_size(row->size) : ""));
    } else {
        count_row_divide(row, old);
        if (gated)
            apply_limit(result, row, old, found);
    }
}

static void warn(struct result *result, const char *lead, text_list names)
{
    if (list_count(names))
        warning_add(&result->warnings,
                    text_printf("%s %s.", lead, text_list_enumerate(names, MOST_NAMES)));
}

static void warn_of_the_rest(struct result *result, const struct result *baseline)
{
    text_list left_out LIST_AUTO = {0};
    const char *saved = text_list_join(baseline->options.params, " ");

    LIST_FOR_EACH (old, baseline->counts) {
        if (!count_rows_find(result->counts, old->kernel, old->event))
            list_add(left_out, row_name(old));
    }
    warn(result, "This run lacks the baseline's", left_out);
    if (!text_equal(saved, text_list_join(result->options.params, " ")))
        warning_add(&result->warnings, text_printf("The baseline has other parameters: %s.",
                                                   text_is_empty(saved) ? "none" : saved));
}

static void give_verdict(struct result *result, const struct gate_findings *found,
                         struct rdpmc_error *verdict)
{
    const char *limit = text_printf("%g%%", result->options.fail_above);

    if (list_count(found->grew))
        rdpmc_error_set(verdict, ERROR_GREW, "grew by more than %s: %s", limit,
                        text_list_enumerate(found->grew, MOST_NAMES));
    else if (list_count(found->unmeasured))
        rdpmc_error_set(verdict, -ENODATA, "not every count could be held against the baseline");
    else if (list_count(found->lacking))
        rdpmc_error_advise(
            rdpmc_error_set(verdict, -EINVAL, "the baseline lacks some of the counts"),
            ADVICE_RENEW);
    if (list_count(found->grew))
        result_conclude(result, "Failed. More than %s above the baseline: %s.", limit,
                        text_list_enumerate(found->grew, MOST_NAMES));
    else if (verdict->code)
        result_conclude(result, "Not passed: %s.", verdict->cause);
    else
        result_conclude(result, "Passed. No count is more than %s above the baseline%s.", limit,
                        list_count(found->noisy) ? " outside the noise" : "");
}

void baseline_compare(struct result *result, const struct result *baseline,
                      struct rdpmc_error *verdict)
{
    struct gate_findings found = {0};

    LIST_FOR_EACH (row, result->counts)
        compare_row(result, row, count_rows_find(baseline->counts, row->kernel, row->event),
                    &found);
    warn(result, "The baseline lacks", found.lacking);
    warn(result, "Not compared with the baseline:", found.unmeasured);
    warn(result, "Above the limit, but within the noise:", found.noisy);
    warn_of_the_rest(result, baseline);
    if (!isnan(result->options.fail_above))
        give_verdict(result, &found, verdict);
    list_free(found.grew);
    list_free(found.noisy);
    list_free(found.lacking);
    list_free(found.unmeasured);
}
