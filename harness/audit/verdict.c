/* The headline names one call that really happened. It says that nothing needs doing only if every
 * window was judged. */
#include "verdict.h"

#include "region_call.h"
#include "remedies.h"
#include "vpmu.h"

#define NAME_WIDTH 100

/* From the least to the most serious. */
enum severity {
    SEVERITY_NONE,
    SEVERITY_HIDDEN, /* only the kernel's code, which is not simulated, may make it matter */
    SEVERITY_MINOR,
    SEVERITY_SUBTRACTABLE,
    SEVERITY_NESTED,
    SEVERITY_FALSE_COUNT,
    SEVERITY_UNEXPLAINED
};

struct ranked_row {
    struct audit_row *row;
    enum audit_cause cause;
    enum severity severity;
    double share;
};

typedef LIST(struct ranked_row) ranked_rows;

/* While a thread is started, the others do a little that no counter sees. */
static bool are_others_minor(const struct audit_row *row, audit_rows rows)
{
    LIST_FOR_EACH (other, rows) {
        if (other->event == row->event && other->totals[AUDIT_TRUE] > 0 &&
            !error_matters(row->total_unseen, other->totals[AUDIT_TRUE]))
            return true;
    }
    return false;
}

static enum severity severity_of(const struct audit_row *row, audit_rows rows)
{
    if (row->cause >= CAUSE_MULTIPLEXED)
        return SEVERITY_UNEXPLAINED;
    if (row->cause == CAUSE_FIRST_CALL || row->is_incidental ||
        (row->cause == CAUSE_OTHER_THREADS && are_others_minor(row, rows)))
        return SEVERITY_MINOR;
    if (row->depends_on_caches || row->cause == CAUSE_OTHER_THREADS)
        return SEVERITY_FALSE_COUNT;
    return row->cause == CAUSE_NESTED ? SEVERITY_NESTED : SEVERITY_SUBTRACTABLE;
}

/* A region with many calls is more likely the one that the user is after. */
static struct ranked_row rank_by_cause(struct audit_row *row, audit_rows rows)
{
    const double share = row->cause == CAUSE_OTHER_THREADS
                             ? error_share(row->total_unseen, row->totals[AUDIT_TRUE])
                             : row->error_share * (1 + log(row->calls));

    return (struct ranked_row){row, row->cause, severity_of(row, rows), share};
}

/* For calls that are right as simulated. The kernel's code can at worst empty the L1D. */
static struct ranked_row rank_by_median(struct audit_row *row, double l1d_lines)
{
    const double truth = row->figures[AUDIT_TRUE], error = row->figures[AUDIT_REPORTED] - truth;

    if (row->lower_bound && error_matters(fabs(error) + l1d_lines, truth))
        return (struct ranked_row){row, row->depends_on_caches ? CAUSE_POLLUTION : CAUSE_OVERHEAD,
                                   SEVERITY_HIDDEN, error_share(error, truth)};
    return (struct ranked_row){row, CAUSE_NONE, SEVERITY_NONE, error_share(error, truth)};
}

static int by_falling_severity(const void *first, const void *second)
{
    const struct ranked_row *a = first, *b = second;

    if (a->severity != b->severity)
        return a->severity > b->severity ? -1 : 1;
    return (a->share < b->share) - (a->share > b->share);
}

static void give_advice(struct result *result, const struct ranked_row *ranked)
{
    struct advice_row remedy = remedy_for(ranked->row, ranked->cause), *listed = NULL;

    if (ranked->severity == SEVERITY_HIDDEN)
        remedy.text =
            text_after("The simulated error is small, but the kernel's share may make it matter. ",
                       remedy.text);
    if (ranked->cause == ranked->row->cause || !ranked->row->cause)
        ranked->row->advice = remedy.advice;
    if (!remedy.text)
        return;
    LIST_FOR_EACH (known, result->advice)
        listed = text_equal(known->text, remedy.text) ? known : listed;
    listed = listed ? listed : list_add(result->advice, remedy);
    list_add(listed->regions, ranked->row->region);
}

static const char *describe_error(const struct audit_row *row)
{
    const char *api = row->api == API_LIKWID ? "LIKWID" : "PAPI";
    const double *figures = row->figures;

    if (row->cause == CAUSE_OTHER_THREADS)
        return text_printf("%s reports %s %s in all, and other threads made %s more that the "
                           "counters never saw",
                           api, text_number(row->totals[AUDIT_REPORTED]), row->event,
                           text_number(row->total_unseen));

    /* The medians are of different calls, so they stand only where those are alike. */
    const bool is_typical =
        !row->cause || (row->wrong_calls == row->calls && !row->rounded &&
                        row->wrong_true == figures[AUDIT_TRUE] &&
                        !error_matters(row->wrong_reported - figures[AUDIT_REPORTED],
                                       5 * figures[AUDIT_REPORTED]));
    const char *bound =
        row->lower_bound ? "; on hardware its system calls will add to that error" : "";
    if (is_typical || row->calls == 1)
        return text_printf("%s reports %s %s%s, where the truth is %s%s", api,
                           text_number(figures[AUDIT_REPORTED]), row->event,
                           row->calls == 1 ? "" : " per call", text_number(figures[AUDIT_TRUE]),
                           bound);
    return text_printf("%s of its %s calls %s wrong. For example, %s reports %s %s, where the "
                       "truth is %s%s",
                       row->wrong_calls == row->calls ? "all" : text_number(row->wrong_calls),
                       text_number(row->calls), row->wrong_calls == 1 ? "is" : "are", api,
                       text_number(row->wrong_reported), row->event, text_number(row->wrong_true),
                       bound);
}

static void name_worst(struct result *result, const struct audit_row *row)
{
    result_conclude(result, "The worst region is '%s': %s.", text_shorten(row->region, NAME_WIDTH),
                    describe_error(row));
    if (row->true_max > 2 * row->true_min && error_matters(row->true_max - row->true_min, 0))
        result_conclude(result, "Its calls differ: their truth runs from %s to %s.",
                        text_number(row->true_min), text_number(row->true_max));
}

/* A row without a cause is not known to be right if it lacks a truth or has foreign calls. */
static double count_unjudged(const struct result *result)
{
    double count = 0;

    LIST_FOR_EACH (row, result->regions)
        count +=
            !row->cause && (row->status != STATUS_OK || row->foreign_calls > 0) ? row->calls : 0;
    LIST_FOR_EACH (row, result->unjudged)
        count += row->calls;
    return count;
}

static void conclude(struct result *result, const struct ranked_row *worst, text_list wrappers)
{
    const double unjudged = count_unjudged(result);
    const char *options = "";

    name_worst(result, worst->row);
    if (worst->cause)
        result_conclude(result, "%s", list_items(result->advice)->text);
    else
        result_conclude(result, "%s error exceeds both %d events and %d%% of the truth.",
                        unjudged || list_count(wrappers) ? "In what was judged, no"
                                                         : "Nothing needs doing: no",
                        AUDIT_NEGLIGIBLE_COUNT, AUDIT_NEGLIGIBLE_PERCENT);
    if (unjudged)
        result_conclude(result, "%s count%s not judged; the report says why.",
                        text_number(unjudged), unjudged == 1 ? " was" : "s were");
    LIST_FOR_EACH (pattern, wrappers)
        options = text_join(options, " ", text_after("--layer ", text_shell_word(*pattern)));
    if (*options)
        result_conclude(result,
                        "All readings are made in %s, whose own work counts as true here. If that "
                        "is a profiler's, audit again with: %s",
                        text_list_enumerate(wrappers, list_count(wrappers)), options);
}

void verdict_give(struct result *result, text_list wrappers)
{
    ranked_rows ranked LIST_AUTO = {0};

    LIST_FOR_EACH (row, result->regions) {
        if (row->cause)
            list_add(ranked, rank_by_cause(row, result->regions));
        if (row->status == STATUS_OK && (!row->cause || row->cause == CAUSE_FIRST_CALL))
            list_add(ranked, rank_by_median(row, result->host.l1d.bytes / VPMU_LINE_BYTES));
    }
    if (!list_count(ranked)) {
        result_conclude(result, "No event of any region could be judged; the report says why.");
        return;
    }
    g_array_sort(ranked.array, by_falling_severity);
    LIST_FOR_EACH (row, ranked)
        give_advice(result, row);
    LIST_FOR_EACH (advice, result->advice)
        text_list_distinct(&advice->regions);
    conclude(result, list_items(ranked), wrappers);
}
