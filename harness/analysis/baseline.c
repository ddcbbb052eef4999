/* The regression gate. What it cannot compare like for like, it does not pass. */
#include "baseline.h"

#include "analysis.h"
#include "report/origin.h"

#include <errno.h>

#define MOST_NAMES 3
#define ADVICE_RENEW "save a new one here with '%s ... --output FILE.json'"

const char *const count_places[RUN_FIGURES] = {"", " in the steady state", " in the mean"};

struct trait {
    const char *name, *saved, *now;
};

struct breach {
    const char *text;
    double change;
};

/* Each in words. */
struct gate_findings {
    struct gated_rows rows;
    LIST(struct breach) broken;
    text_list noisy, lacking, unmeasured, rebuilt;
    bool lacks_mean;
};

static int refuse(const struct result *baseline, const struct result *result, struct trait trait,
                  struct rdpmc_error *error)
{
    rdpmc_error_set(error, -EINVAL, "%.150s is no baseline for this run: its %s is %s, not %s",
                    baseline->path, trait.name, trait.saved ? trait.saved : "unknown",
                    trait.now ? trait.now : "unknown");
    return rdpmc_advise(error, "give the options that it was saved with, or " ADVICE_RENEW,
                        result_kind_names[result->kind]);
}

static const char *describe_layers(const struct result *result)
{
    return list_count(result->options.layers) ? text_list_join(result->options.layers, " ")
                                              : "none";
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
        {"L1D", origin_cache(saved->l1d), origin_cache(now->l1d)},
        {"L1I", origin_cache(saved->l1i.bytes > 0 ? saved->l1i : now->l1i), origin_cache(now->l1i)},
        {"L2", origin_cache(saved->l2), origin_cache(now->l2)},
        {"LLC", origin_cache(saved->llc), origin_cache(now->llc)},
        {"replacement policy", saved->policy, now->policy},
        {"--layer", describe_layers(baseline), describe_layers(result)},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(traits); i++) {
        if (!text_equal(traits[i].saved, traits[i].now))
            return refuse(baseline, result, traits[i], error);
    }

    g_autoptr(GHashTable) encodings = g_hash_table_new(g_str_hash, g_str_equal);
    LIST_FOR_EACH (old, baseline->events)
        g_hash_table_insert(encodings, (char *)text_after("", old->name), old);
    LIST_FOR_EACH (event, result->events) {
        const struct event_description *old = g_hash_table_lookup(encodings, event->name);

        if (old && !text_equal(old->encoding, event->encoding))
            return refuse(baseline, result,
                          (struct trait){text_printf("event '%.100s'", event->name), old->encoding,
                                         event->encoding},
                          error);
    }
    return 0;
}

int baseline_parse_limits(limit_list *limits, struct options *options, const struct result *counted,
                          struct rdpmc_error *error)
{
    if (options->limits && limits_parse(limits, options->limits, counted, error))
        return error->code;

    const struct limit *usual = limits_find(*limits, NULL);
    options->fail_above = usual ? usual->amount : NAN;
    return 0;
}

static const char *row_name(const struct count_row *row)
{
    return text_printf("%s of %s", row->event, row->kernel);
}

/* Simulated medians repeat exactly. Other figures are beyond the limit only if the whole of their
 * interval is, for the whole of the baseline's. */
static enum gate judge(const struct result *result, const struct limit *limit,
                       const struct count_row *row, const struct count_row *old,
                       enum run_order order)
{
    const struct interval now = row->ci.counts[order], before = old->ci.counts[order];
    const double nearest = limit->is_floor ? now.high : now.low;
    const double nearest_before = limit->is_floor ? before.low : before.high;

    if (isnan(row->counts[order]) != isnan(old->counts[order]))
        return order == RUN_MEAN && isnan(old->counts[order]) ? GATE_PASSED : GATE_NOT_JUDGED;
    if (!limit_is_broken(limit, row->counts[order], old->counts[order]))
        return GATE_PASSED;
    if ((result->origin.simulated && (order != RUN_MEAN || isnan(nearest + nearest_before))) ||
        limit_is_broken(limit, nearest, nearest_before))
        return limit->is_floor ? GATE_FELL : GATE_GREW;
    return isnan(nearest + nearest_before) ? GATE_NOT_JUDGED : GATE_WITHIN_NOISE;
}

static const char *describe_change(const struct count_row *row, enum run_order order,
                                   const char *const *places)
{
    const double before = row->baseline[order], now = row->counts[order];

    return text_printf("%s%s from %s to %s%s", row_name(row), places[order], text_number(before),
                       text_number(now),
                       before ? text_printf(" (%s%s%%)", now > before ? "+" : "",
                                            text_number(100 * (now - before) / fabs(before)))
                              : "");
}

static void apply_limit(const struct result *result, const struct limit *limit,
                        struct count_row *row, const struct count_row *old,
                        struct gate_findings *found)
{
    enum run_order worst = RUN_FIRST;
    double change = 0;

    row->gate = GATE_NONE;
    for (enum run_order order = 0; order < RUN_FIGURES; order++) {
        const enum gate gate = judge(result, limit, row, old, order);
        const double own = count_row_change(row, order, old->counts[order]);

        if (gate > row->gate || (gate == row->gate && own > change + COUNT_CHANGE_LEAST)) {
            row->gate = gate;
            worst = order;
            change = own;
        }
    }
    found->lacks_mean |= isnan(old->counts[RUN_MEAN]) && !isnan(row->counts[RUN_MEAN]);
    if (row->gate >= GATE_GREW)
        list_add(found->broken, {describe_change(row, worst, found->rows.places), change});
    if (row->gate == GATE_WITHIN_NOISE)
        list_add(found->noisy, describe_change(row, worst, found->rows.places));
    if (row->gate == GATE_NOT_JUDGED)
        list_add(found->unmeasured, text_printf("%s (one of the two lacks the %s or its interval)",
                                                row_name(row), run_order_titles[worst]));
}

static void note_build(struct gate_findings *found, struct trait trait)
{
    if (!text_equal(trait.saved, trait.now))
        list_add(found->rebuilt,
                 text_printf("%s '%s', not '%s'", trait.name, text_after("", trait.saved),
                             text_after("", trait.now)));
}

static void compare_row(const struct result *result, const struct limit *limit,
                        struct count_row *row, const struct count_row *old,
                        struct gate_findings *found)
{
    const bool saved = old && old->status == STATUS_OK && !isnan(old->counts[RUN_FIRST]);

    row->gate = limit ? GATE_NOT_JUDGED : GATE_NONE;
    row->limit = limit ? limit->text : NULL;
    if (saved && old->size == row->size)
        memcpy(row->baseline, old->counts, sizeof row->baseline);
    if (old && old->compiler && row->compiler) {
        note_build(found, (struct trait){"the compiler", old->compiler, row->compiler});
        note_build(found,
                   (struct trait){"the version", old->compiler_version, row->compiler_version});
    }
    if (row->status != STATUS_OK) {
        list_add(found->unmeasured, text_printf("%s (%s)", row_name(row), row->reason.message));
    } else if (!saved || old->size != row->size) {
        list_add(found->lacking,
                 text_join(row_name(row), " at ", saved ? text_size(row->size) : ""));
    } else {
        count_row_divide(row, old);
        if (limit)
            apply_limit(result, limit, row, old, found);
    }
}

static void warn(struct result *result, const char *lead, text_list names)
{
    if (list_count(names))
        warning_add(&result->warnings,
                    text_printf("%s %s.", lead, text_list_enumerate(names, MOST_NAMES)));
}

static int by_change(const void *a, const void *b)
{
    const double left = ((const struct breach *)a)->change,
                 right = ((const struct breach *)b)->change;

    return (left < right) - (left > right);
}

static void give_verdict(struct result *result, const struct gate_findings *found,
                         limit_list limits, struct rdpmc_error *verdict)
{
    const bool has_one = list_count(limits) == 1 && !list_items(limits)->is_floor;
    const char *beyond = has_one
                             ? text_printf("grew by more than %s", list_items(limits)->text)
                             : text_printf("moved beyond the limits %s", result->options.limits);
    text_list broken LIST_AUTO = {0};
    bool unmeasured = false, lacking = false;

    if (found->broken.array)
        g_array_sort(found->broken.array, by_change);
    LIST_FOR_EACH (breach, found->broken)
        list_add(broken, breach->text);
    LIST_FOR_EACH (row, found->rows.now) {
        const bool is_saved = row->status != STATUS_OK || !isnan(row->baseline[RUN_FIRST]);

        *(is_saved ? &unmeasured : &lacking) |= row->gate == GATE_NOT_JUDGED;
    }
    if (list_count(broken))
        rdpmc_error_set(verdict, ERROR_GREW, "%s: %s", beyond,
                        text_list_enumerate(broken, MOST_NAMES));
    else if (unmeasured || !list_count(found->rows.now))
        rdpmc_error_set(verdict, -ENODATA, "not every count could be compared with the baseline");
    else if (lacking)
        rdpmc_error_advise(
            rdpmc_error_set(verdict, -EINVAL, "the baseline lacks some of the counts"),
            ADVICE_RENEW, result_kind_names[result->kind]);
    if (list_count(broken))
        result_conclude(result, "Failed. These %s: %s.", beyond,
                        text_list_enumerate(broken, MOST_NAMES));
    else if (verdict->code)
        result_conclude(result, "Not passed: %s.", verdict->cause);
    else
        result_conclude(result, "Passed. No count %s%s.", beyond,
                        list_count(found->noisy) ? " outside the noise" : "");
}

/* Equal keys are one pointer. */
static char *key_of(const struct count_row *row)
{
    return (char *)text_printf("%zu %s%s", strlen(row->kernel), row->kernel, row->event);
}

void baseline_compare(struct result *result, const struct result *baseline, struct gated_rows rows,
                      limit_list limits, struct rdpmc_error *verdict)
{
    g_autoptr(GHashTable) unmatched = g_hash_table_new(NULL, NULL);
    struct gate_findings found = {.rows = rows};
    text_list left_out LIST_AUTO = {0};

    LIST_FOR_EACH (old, rows.saved)
        g_hash_table_insert(unmatched, key_of(old), old);
    LIST_FOR_EACH (row, rows.now) {
        compare_row(result, limits_find(limits, row->event), row,
                    g_hash_table_lookup(unmatched, key_of(row)), &found);
        g_hash_table_remove(unmatched, key_of(row));
    }
    LIST_FOR_EACH (old, rows.saved) {
        if (g_hash_table_contains(unmatched, key_of(old)))
            list_add(left_out, row_name(old));
    }
    note_build(&found,
               (struct trait){"the flags", baseline->options.cflags, result->options.cflags});
    text_list_distinct(&found.rebuilt);
    warn(result, "The baseline was built with", found.rebuilt);
    if (list_count(found.rebuilt))
        result_conclude(result, "%s",
                        list_items(result->warnings)[list_count(result->warnings) - 1]);
    warn(result, "The baseline lacks", found.lacking);
    warn(result, "Not compared with the baseline:", found.unmeasured);
    warn(result, "Beyond the limit, but within the noise:", found.noisy);
    warn(result, "This run lacks the baseline's", left_out);

    const char *parameters = text_list_join(baseline->options.params, " ");
    if (!text_equal(parameters, text_list_join(result->options.params, " ")))
        warning_add(&result->warnings,
                    text_printf("The baseline has other parameters: %s.",
                                text_is_empty(parameters) ? "none" : parameters));
    if (found.lacks_mean)
        warning_add(
            &result->warnings,
            text_printf("The baseline has no mean, so a rare slow call would pass; " ADVICE_RENEW
                        ".",
                        result_kind_names[result->kind]));
    if (list_count(limits))
        give_verdict(result, &found, limits, verdict);
    list_free(found.broken);
    list_free(found.noisy);
    list_free(found.lacking);
    list_free(found.unmeasured);
    list_free(found.rebuilt);
}
