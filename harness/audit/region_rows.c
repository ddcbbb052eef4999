/* A row has the medians of all calls, and one wrong call that stands for those with its cause. */
#include "region_rows.h"

#define IDLE_INSTRUCTIONS 100
#define TOTALS_PERCENT 10
#define WRAPPERS_MAX 6

/* Medians do not add up by themselves, so one figure is what the others leave. */
static void split_error(struct audit_row *row, const struct event_sums *sums)
{
    double *figures = row->figures;
    const double error = figures[AUDIT_REPORTED] - figures[AUDIT_TRUE];

    for (enum audit_figure figure = AUDIT_OVERHEAD; figure < AUDIT_FIGURES; figure++) {
        figures[figure] = median_value(&sums->of[figure]);
        row->totals[figure] = sums->of[figure].sum;
        row->rounded |= sums->of[figure].is_rounded;
    }
    if (row->rounded)
        figures[AUDIT_REPORTED] =
            figures[AUDIT_TRUE] + figures[AUDIT_OVERHEAD] + figures[AUDIT_POLLUTION];
    else if (sums->event->depends_on_caches)
        figures[AUDIT_POLLUTION] = error - figures[AUDIT_OVERHEAD];
    else
        figures[AUDIT_OVERHEAD] = error;
}

/* One that the API's work cannot explain comes first, however rare. */
static enum audit_cause main_cause(const struct event_sums *sums)
{
    enum audit_cause found = CAUSE_NONE;

    for (enum audit_cause cause = CAUSE_POLLUTION; cause < AUDIT_CAUSES; cause++) {
        const uint64_t calls = sums->wrong[cause].total_count;

        if (calls > sums->wrong[found].total_count ||
            (calls && cause >= CAUSE_MULTIPLEXED && found < CAUSE_MULTIPLEXED))
            found = cause;
    }
    return found;
}

/* The example is of the calls with one truth that are the most wrong, for their number. */
static void describe_errors(struct audit_row *row, const struct event_sums *sums)
{
    uint64_t wrong_calls = 0;

    for (enum audit_cause cause = 0; cause < AUDIT_CAUSES; cause++)
        wrong_calls += sums->wrong[cause].total_count;
    row->wrong_calls = (double)wrong_calls;
    row->cause = main_cause(sums);
    if (!wrong_calls)
        return;

    double most = 0;
    LIST_FOR_EACH (kind, sums->wrong[row->cause].counts) {
        const double truth = (double)kind->value, reported = (double)kind->companion;
        const double weight = (double)kind->count * error_share(reported - truth, truth);

        row->error_share += weight / row->calls;
        if (weight > most) {
            most = weight;
            row->wrong_true = truth;
            row->wrong_reported = reported;
        }
    }
    if (row->cause < CAUSE_MULTIPLEXED && row->cause != CAUSE_SET_UP &&
        wrong_calls == sums->wrong_first_calls && row->calls >= 2 * row->threads)
        row->cause = CAUSE_FIRST_CALL;
}

static bool has_several_threads(const struct audited_region *region)
{
    return g_hash_table_size(region->threads) > g_hash_table_size(region->processes);
}

/* Where several threads count a region, each has work outside it while another is inside. */
static void describe_unseen(struct audit_row *row, const struct audited_region *region,
                            const struct event_sums *sums)
{
    const double *totals = row->totals;

    if (has_several_threads(region) || (region->all.traits & SET_OF_OTHERS))
        return;
    row->total_unseen = sums->unseen;
    if (row->cause < CAUSE_MULTIPLEXED &&
        error_matters(sums->unseen / row->calls, totals[AUDIT_TRUE] / row->calls) &&
        (!row->cause || sums->unseen > fabs(totals[AUDIT_REPORTED] - totals[AUDIT_TRUE])))
        row->cause = CAUSE_OTHER_THREADS;
}

static const char *why_foreign(const struct audited_region *region)
{
    const uint32_t traits = region->all.traits;

    if (traits & SET_OF_OTHERS)
        return "the set counts more than this thread: it is inherited or attached, or counts a CPU";
    if (traits & SET_MULTIPLEXED)
        return "the set is multiplexed, so the count is an estimate";
    return region->api == API_LIKWID
               ? "LIKWID's own work cannot explain the count. It counts a CPU, which another "
                 "thread or its daemon may have shared"
               : "PAPI's own work cannot explain the count";
}

static enum drop_in_reach reach_of(const struct audited_region *region, const char *event)
{
    if (region->all.traits & (SET_MULTIPLEXED | SET_OF_OTHERS | SET_WITH_SOFTWARE))
        return REACH_NOT_THIS_SET;

    const bool is_served =
        region->linkage == LINKAGE_DROP_IN || g_str_has_prefix(event, COMPONENT_PREFIX);
    if (!is_served && region->linkage != LINKAGE_SHARED)
        return region->linkage == LINKAGE_STATIC ? REACH_NOT_STATIC : REACH_NOT_EMBEDDED;
    if (region->api == API_PAPI_START_STOP && (region->all.traits & SET_LARGE))
        return REACH_ONLY_READS;
    return is_served ? REACH_SERVING : REACH_SERVES;
}

/* From a read to the next with next to nothing between them; from a layer's start of its set to its
 * first read; or up to the stop that tidies up after reads. */
static bool is_incidental(const struct audited_region *region)
{
    const struct call_sums *all = &region->all;

    if (region->api == API_PAPI_START_STOP)
        return all->traits & SET_WAS_READ;
    if (region->api != API_PAPI_READ && region->api != API_PAPI_ACCUM)
        return false;
    return (region->layered && !(all->traits & SET_WAS_READ)) ||
           all->work.of[TALLY_INSTRUCTIONS] < IDLE_INSTRUCTIONS * all->syscalls.total_count;
}

/* Its threads and processes were its calls. */
static void describe_whole_program(struct audit_row *row, const struct event_sums *sums)
{
    row->calls = 1;
    row->figures[AUDIT_TRUE] = row->totals[AUDIT_TRUE] = sums->of[AUDIT_TRUE].sum;
    row->true_min = row->true_max = row->totals[AUDIT_TRUE];
}

static void describe_calls(struct audit_row *row, const struct audited_region *region,
                           const struct event_sums *sums)
{
    const struct call_sums *all = &region->all;

    for (enum audit_figure figure = 0; figure <= AUDIT_TRUE; figure++) {
        row->figures[figure] = median_value(&sums->of[figure]);
        row->totals[figure] = sums->of[figure].sum;
        row->rounded |= sums->of[figure].is_rounded;
    }
    row->true_min = (double)sums->of[AUDIT_TRUE].least;
    row->true_max = (double)sums->of[AUDIT_TRUE].most;
    row->foreign_calls = (double)sums->foreign_calls;
    row->reason = 2 * row->foreign_calls > row->calls ? why_foreign(region) : NULL;
    row->set_up = all->set_up;
    row->reach = reach_of(region, row->event);
    row->is_incidental = is_incidental(region);
    describe_errors(row, sums);
    describe_unseen(row, region, sums);
    if (row->reason)
        return;
    row->lower_bound = row->syscalls > 0 && (row->depends_on_caches || sums->event->counts_kernel ||
                                             (all->traits & SET_WITH_KERNEL));
    split_error(row, sums);
}

static struct audit_row row_of(const struct audited_region *region, const struct event_sums *sums,
                               const struct locator *locator)
{
    struct audit_row row;

    schema_clear(&audit_row_schema, &row);
    row.region = region->name;
    row.function = region->function;
    row.api = region->api;
    row.event = sums->event->label;
    row.calls = (double)sums->of[AUDIT_REPORTED].total_count;
    row.threads = g_hash_table_size(region->threads);
    row.syscalls = region->api ? median_value(&region->all.syscalls) : NAN;
    row.library = locator_path(locator, region->library);
    row.depends_on_caches = sums->event->depends_on_caches;
    row.reason = sums->event->unavailable;
    if (!row.reason && region->api)
        describe_calls(&row, region, sums);
    else if (!row.reason)
        describe_whole_program(&row, sums);
    row.status = row.reason ? STATUS_UNAVAILABLE : STATUS_OK;
    return row;
}

audit_rows region_rows(const struct region_table *table, const struct locator *locator)
{
    audit_rows rows = {0};

    LIST_FOR_EACH (region, table->regions) {
        LIST_FOR_EACH (sums, (*region)->all.events)
            list_add(rows, row_of(*region, sums, locator));
    }
    return rows;
}

static struct thread_row thread_row_of(const struct audited_region *region,
                                       const struct region_part *part,
                                       const struct event_sums *sums)
{
    struct thread_row row = {region->name,
                             sums->event->label,
                             region->api,
                             part->rank < 0 ? NAN : (double)part->rank,
                             part->ordinal == LATER_THREADS ? NAN : (double)part->ordinal,
                             .calls = (double)sums->of[AUDIT_TRUE].total_count};

    for (enum audit_figure figure = 0; figure <= AUDIT_TRUE; figure++) {
        const bool is_known = region->api || figure == AUDIT_TRUE;

        row.figures[figure] = is_known ? median_value(&sums->of[figure]) : NAN;
        row.totals[figure] = is_known ? sums->of[figure].sum : NAN;
    }
    return row;
}

static bool counts_differ(double one, double other, double percent)
{
    return fabs(one - other) > fmax(AUDIT_NEGLIGIBLE_COUNT, fmin(one, other) * percent / 100);
}

/* Totals get more room: the thread that comes first also runs the dynamic linker. */
static bool threads_differ(const struct thread_row *a, const struct thread_row *b)
{
    const double calls = fmax(a->calls, b->calls);

    return counts_differ(a->figures[AUDIT_REPORTED], b->figures[AUDIT_REPORTED],
                         AUDIT_NEGLIGIBLE_PERCENT) ||
           counts_differ(a->figures[AUDIT_TRUE], b->figures[AUDIT_TRUE],
                         AUDIT_NEGLIGIBLE_PERCENT) ||
           counts_differ(a->totals[AUDIT_TRUE] / calls, b->totals[AUDIT_TRUE] / calls,
                         TOTALS_PERCENT);
}

static void add_thread_rows(thread_rows *rows, const struct audited_region *region,
                            const struct modelled_event *event)
{
    const size_t start = list_count(*rows);
    bool differ = false;

    LIST_FOR_EACH (part, region->parts) {
        const struct event_sums *sums = call_sums_of(&part->given, event);

        if (!sums || event->unavailable)
            continue;

        const struct thread_row *row = list_add(*rows, thread_row_of(region, part, sums));
        differ |= threads_differ(row, &list_items(*rows)[start]);
    }
    if (!differ && rows->array)
        g_array_set_size(rows->array, (guint)start);
}

thread_rows region_thread_rows(const struct region_table *table)
{
    thread_rows rows = {0};

    LIST_FOR_EACH (region, table->regions) {
        LIST_FOR_EACH (sums, (*region)->all.events)
            add_thread_rows(&rows, *region, sums->event);
    }
    return rows;
}

bool regions_have_threads(const struct region_table *table)
{
    LIST_FOR_EACH (region, table->regions) {
        LIST_FOR_EACH (sums, (*region)->all.events) {
            if (has_several_threads(*region) || sums->unseen > 0)
                return true;
        }
    }
    return false;
}

text_list regions_repeating(const struct region_table *table)
{
    text_list names = {0};

    LIST_FOR_EACH (region, table->regions) {
        const uint32_t percent = tallies_repeated_percent(&(*region)->all.work);

        if (percent)
            list_add(names, text_printf("%s (%u%%)", (*region)->name, percent));
    }
    text_list_distinct(&names);
    return names;
}

/* A set that is read through wrappers may still be started and stopped without them. */
text_list regions_wrappers(const struct region_table *table, const struct locator *locator)
{
    text_list patterns = {0};
    bool has_reads = false, has_bare_region = false;

    LIST_FOR_EACH (region, table->regions)
        has_reads |= (*region)->api == API_PAPI_READ || (*region)->api == API_PAPI_ACCUM;
    LIST_FOR_EACH (region, table->regions) {
        const struct site_pair *sites = &(*region)->sites;
        const uint32_t count = (sites->wrappers[0].address > 0) + (sites->wrappers[1].address > 0);

        if (has_reads && (*region)->api == API_PAPI_START_STOP)
            continue;
        has_bare_region |= !count || (*region)->layered;
        for (uint32_t which = 0; count == 2 && which < 2; which++)
            list_add(patterns, sites_wrapper_pattern(sites, which, locator));
    }
    text_list_distinct(&patterns);
    if (has_bare_region || list_count(patterns) > WRAPPERS_MAX)
        list_free(patterns);
    return patterns;
}
