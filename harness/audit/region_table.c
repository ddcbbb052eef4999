/* A call's count has three parts. The truth is what the program's instructions count in the clean
 * caches. Pollution is what they count beyond that in the caches that the API shares. The rest of
 * the reported count was made by the API's own instructions. */
#include "region_table.h"

#include "median.h"

#define REASON_FOREIGN                                                                             \
    "the API's own work cannot explain what it reported. The counter may be multiplexed, "         \
    "inherited "                                                                                   \
    "or attached, or count a CPU that others run on too, as LIKWID's daemon does"

struct event_sums {
    const struct modelled_event *event;
    struct median of[AUDIT_FIGURES];
    uint64_t foreign_calls; /* whose rest the API's instructions cannot explain */
    uint64_t latest_call;
};

struct audited_region {
    enum audit_api api;
    const char *name;
    struct site_pair sites;
    enum audit_linkage linkage;
    uint64_t library;
    GHashTable *threads;
    struct median syscalls;
    struct tallies work; /* the program's, in all calls */
    LIST(struct event_sums) events;
};

static guint hash_region(gconstpointer key)
{
    const struct audited_region *region = key;

    return region->name ? g_str_hash(region->name)
                        : (guint)(region->sites.begin.address * 31 + region->sites.end.address);
}

static bool is_same_site(struct audit_site a, struct audit_site b)
{
    return a.object == b.object && a.address == b.address;
}

static gboolean is_same_region(gconstpointer first, gconstpointer second)
{
    const struct audited_region *a = first, *b = second;

    return a->api == b->api && text_equal(a->name, b->name) &&
           is_same_site(a->sites.begin, b->sites.begin) && is_same_site(a->sites.end, b->sites.end);
}

void region_table_open(struct region_table *table)
{
    *table = (struct region_table){.index = g_hash_table_new(hash_region, is_same_region)};
}

/* The API may be called through a wrapper, so the sites are those in the innermost function that
 * was running at both readings. */
static struct site_pair sites_of(const struct audit_record *begin, const struct audit_record *end)
{
    for (uint32_t i = 0; i < begin->frame_count; i++) {
        for (uint32_t j = 0; j < end->frame_count; j++) {
            if (begin->frames[i].activation == end->frames[j].activation)
                return (struct site_pair){.begin = begin->frames[i].site, end->frames[j].site};
        }
    }
    return begin->frame_count && end->frame_count
               ? (struct site_pair){.begin = begin->frames[0].site, end->frames[0].site}
               : (struct site_pair){0};
}

static struct audited_region *find_region(struct region_table *table,
                                          const struct region_call *call)
{
    struct audited_region wanted = {.api = call->api, .name = call->name};

    if (!call->name)
        wanted.sites = sites_of(call->begin, call->end);

    struct audited_region *region = g_hash_table_lookup(table->index, &wanted);
    if (region || list_count(table->regions) == AUDIT_REGIONS_MAX)
        return region;
    region = g_new(struct audited_region, 1);
    *region = wanted;
    region->name = text_intern(call->name);
    region->linkage = call->end->linkage;
    region->library = call->end->library;
    region->threads = g_hash_table_new(NULL, NULL);
    g_hash_table_add(table->index, region);
    list_add(table->regions, region);
    return region;
}

static struct event_sums *find_sums(struct audited_region *region,
                                    const struct modelled_event *event)
{
    LIST_FOR_EACH (sums, region->events) {
        if (sums->event == event)
            return sums;
    }
    return list_add(region->events, {.event = event});
}

static void add_count(struct event_sums *sums, const struct region_call *call, int64_t reported)
{
    const struct audit_record *begin = call->begin, *end = call->end;
    const int64_t program = modelled_event_count(sums->event, &begin->program, &end->program);
    const int64_t truth = modelled_event_count(sums->event, &begin->clean, &end->clean);
    const int64_t api = modelled_event_count(sums->event, &begin->before.work, &end->after.work);

    /* The terms of a difference are read one after the other, so it has no lower limit. */
    const int64_t overhead = reported - program;
    const int64_t least = sums->event->part_count == 1 ? 0 : -api;
    sums->foreign_calls += overhead < least || overhead > api;
    median_add(&sums->of[AUDIT_REPORTED], reported);
    median_add(&sums->of[AUDIT_TRUE], truth);
    median_add(&sums->of[AUDIT_OVERHEAD], overhead);
    median_add(&sums->of[AUDIT_POLLUTION], program - truth);
}

void region_table_add(struct region_table *table, const struct region_call *call)
{
    struct audited_region *region = find_region(table, call);

    table->calls++;
    if (!region) {
        table->calls_left_out++;
        return;
    }
    g_hash_table_add(region->threads, GSIZE_TO_POINTER(call->end->thread));
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
        region->work.of[tally] += call->end->program.of[tally] - call->begin->program.of[tally];
    median_add(&region->syscalls, (int64_t)call->syscalls);
    for (uint32_t i = 0; i < call->event_count; i++) {
        struct event_sums *sums = call->events[i] ? find_sums(region, call->events[i]) : NULL;

        /* Two counters may hold one event. */
        if (!sums || sums->latest_call == table->calls)
            continue;
        sums->latest_call = table->calls;
        add_count(sums, call, call->reported[i]);
    }
}

static void free_sums(struct audited_region *region)
{
    LIST_FOR_EACH (sums, region->events) {
        for (enum audit_figure figure = 0; figure < AUDIT_FIGURES; figure++)
            median_free(&sums->of[figure]);
    }
    list_free(region->events);
}

static void absorb(struct audited_region *region, struct audited_region *copy)
{
    GHashTableIter threads;

    g_hash_table_iter_init(&threads, copy->threads);
    for (gpointer thread; g_hash_table_iter_next(&threads, &thread, NULL);)
        g_hash_table_add(region->threads, thread);
    median_merge(&region->syscalls, &copy->syscalls);
    LIST_FOR_EACH (copied, copy->events) {
        struct event_sums *sums = find_sums(region, copied->event);

        for (enum audit_figure figure = 0; figure < AUDIT_FIGURES; figure++)
            median_merge(&sums->of[figure], &copied->of[figure]);
        sums->foreign_calls += copied->foreign_calls;
    }
    free_sums(copy);
}

/* Inlining and unrolling make several copies of the same two source lines. */
static void name_regions(struct region_table *table, object_files objects)
{
    g_autoptr(GHashTable) first_copies = g_hash_table_new(NULL, NULL);
    site_pairs pairs LIST_AUTO = {0};

    LIST_FOR_EACH (region, table->regions) {
        if (!(*region)->name)
            list_add(pairs, &(*region)->sites);
    }
    sites_name(pairs, objects);
    LIST_FOR_EACH (region, table->regions) {
        if ((*region)->name)
            continue;

        const char *key = text_printf("%u %s", (*region)->api, (*region)->sites.identity);
        struct audited_region *first = g_hash_table_lookup(first_copies, key);
        if (first)
            absorb(first, *region);
        else
            g_hash_table_insert(first_copies, (char *)key, *region);
    }
}

/* Medians do not add up by themselves, so one figure is what the others leave. */
static void fill_figures(struct audit_row *row, const struct event_sums *sums)
{
    double *figures = row->figures;

    for (enum audit_figure figure = 0; figure < AUDIT_FIGURES; figure++) {
        figures[figure] = median_value(&sums->of[figure]);
        row->totals[figure] = sums->of[figure].sum;
        row->rounded |= sums->of[figure].is_rounded;
    }

    const double error = figures[AUDIT_REPORTED] - figures[AUDIT_TRUE];
    if (row->rounded)
        figures[AUDIT_REPORTED] =
            figures[AUDIT_TRUE] + figures[AUDIT_OVERHEAD] + figures[AUDIT_POLLUTION];
    else if (sums->event->depends_on_caches)
        figures[AUDIT_POLLUTION] = error - figures[AUDIT_OVERHEAD];
    else
        figures[AUDIT_OVERHEAD] = error;
}

static struct audit_row row_of(const struct audited_region *region, const struct event_sums *sums,
                               object_files objects)
{
    const struct modelled_event *event = sums->event;
    const uint64_t calls = sums->of[AUDIT_REPORTED].total_count;
    struct audit_row row;

    schema_clear(&audit_row_schema, &row);
    row.region = region->name ? region->name : region->sites.name;
    row.api = region->api;
    row.event = event->label;
    row.calls = (double)calls;
    row.threads = g_hash_table_size(region->threads);
    row.syscalls = median_value(&region->syscalls);
    row.library = object_path(objects, region->library);
    row.has_fast_path =
        region->linkage == LINKAGE_DROP_IN || g_str_has_prefix(event->label, COMPONENT_PREFIX);
    row.is_static = region->linkage == LINKAGE_STATIC;
    row.depends_on_caches = event->depends_on_caches;
    row.reason = event->unavailable                ? event->unavailable
                 : 2 * sums->foreign_calls > calls ? REASON_FOREIGN
                                                   : NULL;
    row.status = row.reason ? STATUS_UNAVAILABLE : STATUS_OK;
    if (!row.reason) {
        row.lower_bound = row.syscalls > 0 && (event->depends_on_caches || event->counts_kernel);
        row.foreign_calls = (double)sums->foreign_calls;
        fill_figures(&row, sums);
    } else if (!event->unavailable) {
        for (enum audit_figure figure = 0; figure <= AUDIT_TRUE; figure++) {
            row.figures[figure] = median_value(&sums->of[figure]);
            row.totals[figure] = sums->of[figure].sum;
        }
    }
    return row;
}

audit_rows region_table_rows(struct region_table *table, object_files objects)
{
    audit_rows rows = {0};

    name_regions(table, objects);
    LIST_FOR_EACH (region, table->regions) {
        LIST_FOR_EACH (sums, (*region)->events)
            list_add(rows, row_of(*region, sums, objects));
    }
    return rows;
}

text_list region_table_repeating(const struct region_table *table)
{
    text_list names = {0};

    LIST_FOR_EACH (place, table->regions) {
        const struct audited_region *region = *place;
        const uint32_t percent = tallies_repeated_percent(&region->work);

        if (percent)
            list_add(names, text_printf("%s (%u%%)",
                                        region->name ? region->name : region->sites.name, percent));
    }
    text_list_distinct(&names);
    return names;
}

void region_table_close(struct region_table *table)
{
    LIST_FOR_EACH (region, table->regions) {
        free_sums(*region);
        median_free(&(*region)->syscalls);
        g_hash_table_unref((*region)->threads);
        g_free(*region);
    }
    list_free(table->regions);
    g_hash_table_unref(table->index);
}
