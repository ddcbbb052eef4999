/* Compares saved results: says which runs stand out and how, then sets them side by side. */
#include "analysis.h"

#include "outliers.h"

#define MOST_NAMES 8

struct judged_run {
    const char *run, *file, *host, *difference;
    double rank, odd_figures;
    struct origin origin;
    bool odd;
};

typedef LIST(struct judged_run) judged_runs;

/* clang-format off */
static const struct schema judged_run_schema = SCHEMA(judged_run,
    FIELD(judged_run, run, .title = "run"),
    FIELD(judged_run, file),
    FIELD(judged_run, host),
    FIELD(judged_run, rank),
    FIELD_AS("source", judged_run, origin.source, .names = source_names),
    FIELD_AS("simulated", judged_run, origin.simulated),
    FIELD(judged_run, odd),
    FIELD(judged_run, odd_figures, .title = "odd figures"),
    FIELD(judged_run, difference, .title = "difference"),
    FIELD_AS("emulated", judged_run, origin.emulated));
/* clang-format on */

static const char *state_in_words(const char *state, double number, bool lower_bound)
{
    if (text_equal(state, STATE_MEASURED))
        return text_join(lower_bound ? "at least" : "", " ", text_number(number));
    return *state ? state : "empty";
}

static const char *describe(const struct run_set *set, const struct figure_spread *spread,
                            const struct figure *figure)
{
    const struct value *first = &spread->first->value;
    const char *value =
        state_in_words(figure_state(figure), figure->value.number, figure->value.lower_bound);
    const char *usual = state_in_words(spread->usual ? spread->usual : STATE_MEASURED,
                                       list_count(set->runs) == 2 ? first->number : spread->median,
                                       first->lower_bound);

    if (figure_reason(figure))
        value = text_printf("%s (%s)", value, figure->reason);
    if (figure->role == FIGURE_SETUP)
        return text_printf("%s is %s, not %s", figure->label, value, usual);
    return text_printf("%s (%s) is %s, not %s", figure->label, figure->topic, value, usual);
}

/* A headline before a detail; then a changed state before the largest relative change. */
static double prominence(const struct figure_spread *spread, size_t run)
{
    const struct figure *figure = spread->by_run[run].figure;
    const double number = figure->value.number;
    const double change =
        fabs(number - spread->median) / (fabs(number) + fabs(spread->median) + figure->negligible);
    const bool same_state = !spread->usual || text_equal(figure_state(figure), spread->usual);

    return (figure->role == FIGURE_HEADLINE ? 2 : 0) + (same_state ? change : 1);
}

static struct judged_run judge_run(const struct run_set *set, size_t place)
{
    const struct saved_run *run = &list_items(set->runs)[place];
    struct judged_run judged = {run->name, text_printable(run->file->path, ""),
                                text_keep(run->file->host.name), .rank = run->file->host.rank,
                                .origin = run->origin};
    const struct figure_spread *plainest = NULL;
    const char *setup = "";

    LIST_FOR_EACH (spread, set->spreads) {
        const struct run_figure *own = &spread->by_run[place];

        if (own->odd && own->figure->role == FIGURE_SETUP) {
            setup = text_join(setup, "; ", describe(set, spread, own->figure));
        } else if (own->odd) {
            judged.odd_figures++;
            if (!plainest || prominence(spread, place) > prominence(plainest, place))
                plainest = spread;
        }
    }
    judged.difference = text_keep(text_join(
        plainest ? describe(set, plainest, plainest->by_run[place].figure) : "", "; ", setup));
    judged.odd = judged.difference != NULL;
    return judged;
}

/* Whether some run has counts of kernels, and no other run has any of the same. */
static bool shares_no_count(const struct run_set *set)
{
    bool has_counts = false;

    LIST_FOR_EACH (spread, set->spreads) {
        if (spread->first->kernel && spread->measured > 1)
            return false;
        has_counts |= spread->first->kernel != NULL;
    }
    return has_counts;
}

static void conclude(struct result *comparison, const struct run_set *set, text_list odd)
{
    const struct saved_run *runs = list_items(set->runs);
    const size_t count = list_count(set->runs);
    const char *source = runs->origin.simulated  ? "simulated"
                         : runs->origin.emulated ? "emulated"
                                                 : source_names[runs->origin.source];
    const char *subject = source ? text_printf("%s (%s)", runs->title, source) : runs->title;

    if (count == 1)
        result_conclude(comparison, "%s: only %s has these figures.", subject, runs->name);
    else if (!list_count(odd) && shares_no_count(set))
        result_conclude(comparison, "%s: the runs have no count of your kernels in common.",
                        subject);
    else if (count == 2 && !list_count(odd))
        result_conclude(comparison, "%s: the two runs agree in what both measured.", subject);
    else if (count == 2)
        result_conclude(comparison, "%s: %s differs from %s.", subject, runs[1].name, runs[0].name);
    else if (!list_count(odd))
        result_conclude(comparison, "%s: none of %zu runs stands out.", subject, count);
    else
        result_conclude(comparison, "%s: of %zu runs, %s stand%s out.", subject, count,
                        text_list_enumerate(odd, MOST_NAMES), list_count(odd) == 1 ? "s" : "");
}

void compare_results(struct result *comparison, struct result *const *results, size_t count)
{
    run_sets sets = run_sets_of(results, count);
    judged_runs all = {0}, odd = {0};

    comparison->title = text_printf("%zu saved results side by side", count);
    LIST_FOR_EACH (set, sets) {
        text_list odd_names LIST_AUTO = {0};

        for (size_t i = 0; i < list_count(set->runs); i++) {
            const struct judged_run *run = list_add(all, judge_run(set, i));

            if (run->odd) {
                list_add(odd, *run);
                list_add(odd_names, run->run);
            }
        }
        conclude(comparison, set, odd_names);
    }
    if (list_count(sets) > 1)
        result_conclude(comparison,
                        "Figures from different sources or commands are never compared.");

    result_add_listing(comparison, "Runs that stand out", "odd", &judged_run_schema, odd,
                       &judged_run_schema);
    LIST_FOR_EACH (set, sets)
        side_by_side_add(comparison, set);
    result_add_listing(comparison, NULL, "results", &judged_run_schema, all, NULL);
    run_sets_free(&sets);
}
