/* A region stands for a kernel, and its total and its median for that kernel's two counts. */
#include "audit_gate.h"

#include "baseline.h"
#include "vpmu.h"

#include <errno.h>

static void take_cache(struct cache *cache, struct host_cache saved)
{
    if (!cache->bytes && saved.bytes >= 1 && saved.ways >= 1)
        *cache = (struct cache){(uint64_t)fmin(saved.bytes, 2.0 * VPMU_CACHE_BYTES_MAX),
                                (uint32_t)fmin(saved.ways, 2 * VPMU_WAYS_MAX)};
}

int audit_gate_load(struct audit_gate *gate, struct request *request, struct rdpmc_error *error)
{
    struct simulation *simulation = &request->settings.simulation;

    if (request->limits && !request->baseline)
        return rdpmc_fail(error, -EINVAL, "--fail-above needs --baseline");
    if (!request->baseline)
        return 0;
    if (result_load(&gate->baseline, request->baseline, false, error))
        return error->code;

    const struct host *saved = &gate->baseline->host;
    if (gate->baseline->kind != RESULT_AUDIT)
        return 0;
    simulation->asked_for = true;
    if (!simulation->has_policy)
        simulation->caches.tree_plru = text_equal(saved->policy, "plru");
    if (simulation->usual_caches)
        return 0;
    take_cache(&simulation->caches.l1d, saved->l1d);
    take_cache(&simulation->caches.l1i, saved->l1i);
    take_cache(&simulation->caches.l2, saved->l2);
    take_cache(&simulation->caches.llc, saved->llc);
    return 0;
}

/* The program chooses its events as it runs, so the limits may name those of the baseline. */
int audit_gate_check(struct audit_gate *gate, struct result *result, struct rdpmc_error *error)
{
    struct result *baseline = gate->baseline;

    if (!baseline)
        return 0;
    if (baseline_check(baseline, result, error))
        return error->code;
    if (baseline->exit_status > 0)
        return rdpmc_fail(error, -EINVAL,
                          "%.250s cannot be a baseline: its program ended with status %g",
                          baseline->path, baseline->exit_status);
    LIST_FOR_EACH (row, baseline->regions) {
        if (audit_row_has_truth(row))
            list_add(baseline->options.events, row->event);
    }
    text_list_distinct(&baseline->options.events);
    LIST_FOR_EACH (event, baseline->options.events)
        list_add(baseline->events, {.name = *event});
    return baseline_parse_limits(&gate->limits, &result->options, baseline, error);
}

/* How many times the name has come, with this one. Names are interned. */
static uint32_t count_name(GHashTable *seen, const char *name)
{
    const uint32_t count = GPOINTER_TO_UINT(g_hash_table_lookup(seen, name)) + 1;

    g_hash_table_insert(seen, (char *)name, GUINT_TO_POINTER(count));
    return count;
}

/* The regions of one function, for one API and event. */
struct region_series {
    LIST(struct audit_row *) saved, now;
};

static void free_series(gpointer item)
{
    struct region_series *series = item;

    list_free(series->saved);
    list_free(series->now);
    g_free(series);
}

static struct region_series *series_for(GHashTable *all, const struct audit_row *row)
{
    char *key = (char *)text_printf("%u %s %s", row->api, row->event, row->function);

    if (!g_hash_table_contains(all, key))
        g_hash_table_insert(all, key, g_new0(struct region_series, 1));
    return g_hash_table_lookup(all, key);
}

static bool has_moved(const struct region_series *series)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    bool is_gone = false;

    LIST_FOR_EACH (row, series->now)
        g_hash_table_add(names, (char *)(*row)->region);
    LIST_FOR_EACH (row, series->saved)
        is_gone |= !g_hash_table_contains(names, (*row)->region);
    return is_gone && list_count(series->saved) == list_count(series->now);
}

/* A region that is named by its place moves with every line above it. Where a function has as many
 * regions as before, the saved ones take the new names, in the order in which they first ran. */
static void follow_moves(audit_rows saved, audit_rows now)
{
    g_autoptr(GHashTable) all = g_hash_table_new_full(NULL, NULL, NULL, free_series);
    GHashTableIter each;

    LIST_FOR_EACH (row, saved) {
        if (row->function)
            list_add(series_for(all, row)->saved, row);
    }
    LIST_FOR_EACH (row, now) {
        if (row->function)
            list_add(series_for(all, row)->now, row);
    }
    g_hash_table_iter_init(&each, all);
    for (gpointer item; g_hash_table_iter_next(&each, NULL, &item);) {
        const struct region_series *series = item;

        for (size_t i = has_moved(series) ? list_count(series->saved) : 0; i-- > 0;)
            list_items(series->saved)[i]->region = list_items(series->now)[i]->region;
    }
}

/* A row without a truth, such as one of cycles, has nothing to hold. */
static count_rows counts_of(audit_rows rows)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    count_rows counts = {0};

    LIST_FOR_EACH (row, rows) {
        if (!audit_row_has_truth(row))
            continue;

        const uint32_t number = count_name(seen, text_printf("%s\n%s", row->event, row->region));
        struct count_row *count = list_add(counts, {0});
        schema_clear(&count_row_schema, count);
        count->kernel = number > 1 ? text_printf("%s (%u)", row->region, number) : row->region;
        count->event = row->event;
        count->status = STATUS_OK;
        count->size = 0;
        count->counts[RUN_FIRST] = row->totals[AUDIT_TRUE];
        count->counts[RUN_STEADY] = row->figures[AUDIT_TRUE];
    }
    return counts;
}

/* The limits were read before the program chose its events. NULL if it has each that they name. */
static const char *event_not_counted(limit_list limits, audit_rows rows)
{
    LIST_FOR_EACH (limit, limits) {
        bool is_counted = !limit->event;

        LIST_FOR_EACH (row, rows)
            is_counted |= text_equal(row->event, limit->event) && audit_row_has_truth(row);
        if (!is_counted)
            return limit->event;
    }
    return NULL;
}

void audit_gate_judge(const struct audit_gate *gate, struct result *result,
                      struct rdpmc_error *verdict)
{
    static const char *const places[RUN_FIGURES] = {"", " per call", ""};

    if (!gate->baseline)
        return;
    if (result->exit_status > 0) {
        result_conclude(result, "Not compared with the baseline, since the program failed.");
        return;
    }

    const char *missing = event_not_counted(gate->limits, result->regions);
    if (missing) {
        rdpmc_error_set(verdict, -EINVAL, "--fail-above: this run did not count %.200s", missing);
        result_conclude(result, "Not passed: %s.", verdict->cause);
        return;
    }
    follow_moves(gate->baseline->regions, result->regions);

    count_rows now LIST_AUTO = counts_of(result->regions);
    count_rows saved LIST_AUTO = counts_of(gate->baseline->regions);
    const struct count_row *count = list_items(now);
    baseline_compare(result, gate->baseline, (struct gated_rows){now, saved, places}, gate->limits,
                     verdict);
    LIST_FOR_EACH (row, result->regions) {
        if (!audit_row_has_truth(row))
            continue;
        row->total_baseline = count->baseline[RUN_FIRST];
        row->baseline = count->baseline[RUN_STEADY];
        row->gate = count->gate;
        row->limit = count++->limit;
    }
}

void audit_gate_free(struct audit_gate *gate)
{
    result_free(gate->baseline);
    list_free(gate->limits);
}
