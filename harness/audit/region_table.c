/* A region is known by its name, or else by the sites of its two calls. */
#include "region_table.h"

static guint hash_region(gconstpointer key)
{
    const struct audited_region *region = key;

    return region->name ? g_str_hash(region->name)
                        : (guint)(region->sites.begin.address * 31 + region->sites.end.address);
}

static gboolean is_same_region(gconstpointer first, gconstpointer second)
{
    const struct audited_region *a = first, *b = second;

    return a->api == b->api && text_equal(a->name, b->name) &&
           (a->name ||
            (site_equal(a->sites.begin, b->sites.begin) && site_equal(a->sites.end, b->sites.end)));
}

static struct audited_region *find_region(const struct region_table *table,
                                          const struct region_call *call)
{
    struct audited_region wanted; /* the rest of it is large, and not compared */

    wanted.api = call->api;
    wanted.name = call->name;
    if (!call->name)
        wanted.sites = sites_of(&call->begin->call, &call->end->call);
    return table->index ? g_hash_table_lookup(table->index, &wanted) : NULL;
}

static struct audited_region *add_region(struct region_table *table, const struct region_call *call)
{
    const struct audit_call *end = &call->end->call;
    struct audited_region *region = g_new(struct audited_region, 1);

    *region = (struct audited_region){call->api,
                                      text_intern(call->name),
                                      .sites = sites_of(&call->begin->call, end),
                                      .linkage = end->linkage,
                                      .layered = end->layered,
                                      .library = end->library,
                                      .threads = g_hash_table_new(NULL, NULL),
                                      .processes = g_hash_table_new(NULL, NULL)};
    if (!table->index)
        table->index = g_hash_table_new(hash_region, is_same_region);
    g_hash_table_add(table->index, region);
    list_add(table->regions, region);
    return region;
}

/* The search starts at the part that was used last. */
static struct region_part *part_for(struct audited_region *region, int64_t rank, uint32_t ordinal,
                                    uint64_t group)
{
    const size_t count = list_count(region->parts);

    for (size_t i = 0; i < count; i++) {
        const size_t place = (region->latest_part + i) % count;
        struct region_part *part = &list_items(region->parts)[place];

        if (part->rank == rank && part->ordinal == ordinal && part->group == group) {
            region->latest_part = place;
            return part;
        }
    }
    if (count > REGION_PARTS_MAX)
        return &list_items(region->parts)[REGION_PARTS_MAX];
    if (count == REGION_PARTS_MAX)
        return list_add(region->parts, {.rank = -1, LATER_THREADS});
    return list_add(region->parts, {.rank = rank, ordinal, group});
}

bool region_table_add(struct region_table *table, struct region_call *call)
{
    struct audited_region *region = find_region(table, call);

    if (!region && list_count(table->regions) == AUDIT_REGIONS_MAX)
        return false;
    region = region ? region : add_region(table, call);
    g_hash_table_add(region->threads, GSIZE_TO_POINTER(call->who.number));
    g_hash_table_add(region->processes, GSIZE_TO_POINTER(call->who.process));

    struct region_part *part = part_for(region, call->who.rank, call->who.ordinal, call->group);
    region_call_judge(call);
    call_sums_add(call->api == API_LIKWID && part->ordinal != LATER_THREADS ? &part->held
                                                                            : &part->given,
                  call, !part->has_begun);
    part->has_begun = true;
    return true;
}

void region_table_settle(struct region_table *table, const struct region_call *call, bool is_given)
{
    struct audited_region *region = find_region(table, call);

    if (!region)
        return;

    struct region_part *part = part_for(region, call->who.rank, call->who.ordinal, call->group);
    if (is_given)
        call_sums_merge(&part->given, &part->held);
    call_sums_free(&part->held);
}

static void ask_for_misses(const struct call_sums *sums, struct locator *locator)
{
    LIST_FOR_EACH (event, sums->events) {
        LIST_FOR_EACH (miss, event->misses.misses)
            locator_ask(locator, miss->code);
    }
}

void region_table_ask(const struct region_table *table, struct locator *locator)
{
    LIST_FOR_EACH (region, table->regions) {
        const struct site_pair *sites = &(*region)->sites;

        locator_ask(locator, sites->begin);
        locator_ask(locator, sites->end);
        locator_ask(locator, sites->wrappers[0]);
        locator_ask(locator, sites->wrappers[1]);
        LIST_FOR_EACH (part, (*region)->parts) {
            ask_for_misses(&part->given, locator);
            ask_for_misses(&part->held, locator);
        }
    }
}

static void free_region(struct audited_region *region)
{
    LIST_FOR_EACH (part, region->parts) {
        call_sums_free(&part->given);
        call_sums_free(&part->held);
    }
    list_free(region->parts);
    call_sums_free(&region->all);
    g_hash_table_unref(region->threads);
    g_hash_table_unref(region->processes);
    g_free(region);
}

static void add_members(GHashTable *set, GHashTable *more)
{
    GHashTableIter each;

    g_hash_table_iter_init(&each, more);
    for (gpointer member; g_hash_table_iter_next(&each, &member, NULL);)
        g_hash_table_add(set, member);
}

/* Takes the calls of `copy`, which may be the region itself. */
static void absorb(struct audited_region *region, struct audited_region *copy)
{
    __typeof__(copy->parts) parts LIST_AUTO = {g_steal_pointer(&copy->parts.array)};

    LIST_FOR_EACH (part, parts) {
        call_sums_merge(&part->given, &part->held);
        call_sums_merge(&region->all, &part->given);
        if (list_count(part->given.events))
            call_sums_merge(&part_for(region, part->rank, part->ordinal, 0)->given, &part->given);
        call_sums_free(&part->given);
        call_sums_free(&part->held);
    }
    if (copy == region)
        return;
    add_members(region->threads, copy->threads);
    add_members(region->processes, copy->processes);
    free_region(copy);
}

static int by_rank_and_thread(const void *first, const void *second)
{
    const struct region_part *a = first, *b = second;

    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal);
}

/* Inlining and unrolling make several copies of the same two source lines. */
void region_table_finish(struct region_table *table, const struct locator *locator)
{
    g_autoptr(GHashTable) first_copies = g_hash_table_new(NULL, NULL);
    __typeof__(table->regions) regions LIST_AUTO = {g_steal_pointer(&table->regions.array)};

    g_clear_pointer(&table->index, g_hash_table_unref);
    LIST_FOR_EACH (place, regions) {
        struct audited_region *region = *place, *first = NULL;

        if (!region->name) {
            const struct site_name named = sites_name(&region->sites, locator);
            const char *key = text_printf("%u %s", region->api, named.identity);

            region->name = named.name;
            region->function = named.function;
            first = g_hash_table_lookup(first_copies, key);
            g_hash_table_insert(first_copies, (char *)key, first ? first : region);
        }
        if (!first)
            first = *list_add(table->regions, region);
        absorb(first, region);
    }
    LIST_FOR_EACH (region, table->regions) {
        if ((*region)->parts.array)
            g_array_sort((*region)->parts.array, by_rank_and_thread);
    }
}

void region_table_free(struct region_table *table)
{
    LIST_FOR_EACH (region, table->regions)
        free_region(*region);
    list_free(table->regions);
    g_clear_pointer(&table->index, g_hash_table_unref);
}
