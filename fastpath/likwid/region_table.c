/* The regions of each CPU. None moves or goes while the markers run. */
#include "region_table.h"

#include "fastpath/notice.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

_Static_assert(sizeof(struct marker_region) / MARKER_LINE_BYTES % 2,
               "buckets spread over all cache sets");

static struct marker_table *tables;
static uint32_t table_count;

void region_table_visit(struct marker_table *table, struct region_visitor *visitor)
{
    for (struct marker_region *region = __atomic_load_n(&table->latest, __ATOMIC_ACQUIRE);
         region;) {
        struct marker_region *earlier = region->earlier;

        visitor->visit(visitor, region);
        region = earlier;
    }
}

static void free_region(struct region_visitor *visitor, struct marker_region *region)
{
    (void)visitor;
    if (region->name != region->short_name)
        free(region->name);
    if ((uintptr_t)region - (uintptr_t)tables >= table_count * sizeof *tables)
        free(region);
}

/* The measured CPUs' are written now, so that no start runs the kernel's page fault handler. */
struct marker_table *region_tables_make(void)
{
    for (uint32_t cpu = 0; cpu < table_count; cpu++)
        region_table_visit(&tables[cpu], &(struct region_visitor){free_region});
    if (table_count)
        munmap(tables, table_count * sizeof *tables);
    table_count = 0;
    for (uint32_t i = 0; i < marker_plan.cpu_count; i++)
        table_count = marker_plan.cpus[i] < table_count ? table_count : marker_plan.cpus[i] + 1U;
    tables = mmap(NULL, table_count * sizeof *tables, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (tables == MAP_FAILED) {
        table_count = 0;
        return NULL;
    }
    for (uint32_t i = 0; i < marker_plan.cpu_count; i++)
        memset(&tables[marker_plan.cpus[i]], 0, sizeof *tables);
    return tables;
}

static struct marker_region *take_spare(struct marker_table *table)
{
    const uint32_t taken = __atomic_fetch_add(&table->spares_taken, 1, __ATOMIC_RELAXED);
    struct marker_region *region =
        taken < MARKER_SPARE_REGIONS
            ? &table->spares[taken]
            : aligned_alloc(_Alignof(struct marker_region), sizeof *region);

    if (region && taken >= MARKER_SPARE_REGIONS)
        memset(region, 0, sizeof *region);
    return region;
}

/* It runs in a region's first start, so the usual name is copied without libc. */
static void describe(struct marker_table *table, struct marker_region *region,
                     struct marker_name name, uint8_t group)
{
    size_t length = 0;

    for (; length < name.most && name.text[length] && length < sizeof region->short_name - 1;
         length++)
        region->short_name[length] = name.text[length];

    char *whole = length < name.most && name.text[length] ? strndup(name.text, name.most) : NULL;
    region->key = marker_key(name, group);
    region->group = group;
    region->first_used = __builtin_ia32_rdtsc();
    __atomic_store_n(&region->name, whole ? whole : region->short_name, __ATOMIC_RELEASE);
    while (!__atomic_compare_exchange_n(&table->latest, &region->earlier, region, false,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
}

struct marker_region *region_table_get(struct marker_table *table, struct marker_name name,
                                       uint8_t group)
{
    const uintptr_t thread = papi_rdpmc_thread();
    uint64_t path = marker_key(name, group);
    struct marker_region *last = marker_bucket(table, path),
                         *region = marker_find(table, path, thread);

    if (region)
        return region;
    if (__atomic_compare_exchange_n(&last->thread, &(uintptr_t){0}, thread, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_RELAXED)) {
        describe(table, last, name, group);
        return last;
    }
    if (!(region = take_spare(table))) {
        notice("a region goes uncounted: out of memory");
        return NULL;
    }
    region->thread = thread;
    describe(table, region, name, group);
    for (struct marker_region *found = NULL; !__atomic_compare_exchange_n(
             marker_child(last, &path), &found, region, false, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE);
         found = NULL)
        last = found;
    return region;
}

struct marker_region *region_table_next(struct marker_table *table, uint64_t key,
                                        struct marker_region *last, uint64_t *path)
{
    do
        last = last ? __atomic_load_n(marker_child(last, path), __ATOMIC_ACQUIRE)
                    : marker_bucket(table, key);
    while (last && (!__atomic_load_n(&last->name, __ATOMIC_ACQUIRE) || last->key != key));
    return last;
}
