/* The file that likwid-perfctr -m reads. It is the same from LIKWID 5.0 to 5.5:
 *
 *     CPUS REGIONS GROUPS
 *     REGION:NAME-GROUP                                  for each region, numbered from 0
 *     REGION GROUP CPU CALLS SECONDS EVENTS COUNT...     for each region and CPU
 *
 * The reader takes any form of number. Ours have no decimal point, so that nothing is rounded and
 * the program's locale does not matter. */
#include "result_file.h"

#include "fastpath/notice.h"
#include "reading.h"
#include "sums.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct row {
    struct marker_region *region;
    uint32_t column; /* of its CPU, in LIKWID's list */
    uint64_t order;  /* the region's first use, on any CPU */
};

struct rows {
    struct region_visitor visitor;
    struct row *first;
    size_t count, room;
    uint32_t column;
    bool lacks_memory;
};

static void add_row(struct region_visitor *visitor, struct marker_region *region)
{
    struct rows *rows = (struct rows *)visitor;

    if (rows->count == rows->room) {
        struct row *grown = reallocarray(rows->first, 2 * rows->room + 1, sizeof *grown);

        rows->lacks_memory |= !grown;
        if (!grown)
            return;
        rows->first = grown;
        rows->room = 2 * rows->room + 1;
    }
    rows->first[rows->count++] = (struct row){region, rows->column, region->first_used};
}

static int compare(uint64_t one, uint64_t other)
{
    return (one > other) - (one < other);
}

static int by_key(const void *a, const void *b)
{
    const struct row *one = a, *other = b;

    return compare(one->region->key, other->region->key) ?: compare(one->order, other->order);
}

static int by_order(const void *a, const void *b)
{
    const struct row *one = a, *other = b;

    return compare(one->order, other->order) ?: compare(one->region->key, other->region->key) ?: compare(one->column, other->column);
}

/* Leaves the rows that have calls, with the regions in the order of their first use. */
static void arrange(struct rows *rows)
{
    size_t kept = 0;

    qsort(rows->first, rows->count, sizeof *rows->first, by_key);
    for (size_t next = 0; next < rows->count;) {
        const struct row head = rows->first[next];
        const uint32_t values = marker_plan.groups[head.region->group].values;
        const size_t before = kept;

        for (; next < rows->count && rows->first[next].region->key == head.region->key; next++) {
            rows->first[kept] = rows->first[next];
            rows->first[kept].order = head.order;
            kept += marker_totals(rows->first[kept].region, values)->calls > 0;
        }
        if (kept == before)
            notice("region '%s' is left out of group %u: no call of it has ended",
                   head.region->name, head.region->group + 1);
    }
    rows->count = kept;
    qsort(rows->first, rows->count, sizeof *rows->first, by_order);
}

static bool starts_region(const struct rows *rows, size_t i)
{
    return !i || rows->first[i].region->key != rows->first[i - 1].region->key;
}

static void print_row(FILE *file, int32_t region, const struct marker_sums *sums)
{
    const uint32_t events = marker_plan.groups[sums->group].events;

    fprintf(file, "%d %u %u %u %.0fe-9 %u", region, sums->group, sums->cpu, sums->calls,
            1e9 * (double)sums->ticks / marker_plan.ticks_per_second, events);
    for (uint32_t event = 0; event < events; event++) {
        uint64_t count;

        if (sums_count(sums, event, &count))
            fprintf(file, " %" PRIu64, count);
        else
            fputs(" nan", file);
    }
    fputc('\n', file);
}

static int32_t print(FILE *file, const struct rows *rows)
{
    int32_t regions = 0, region = 0;

    for (size_t i = 0; i < rows->count; i++)
        regions += starts_region(rows, i);
    fprintf(file, "%u %d %u\n", marker_plan.cpu_count, regions, marker_plan.group_count);
    for (size_t i = 0; i < rows->count; i++) {
        const struct marker_region *named = rows->first[i].region;

        if (!starts_region(rows, i))
            continue;
        fprintf(file, "%d:", region++);
        for (const char *byte = named->name; *byte; byte++)
            fputc(*byte == '\n' || *byte == '\r' ? ' ' : *byte, file);
        fprintf(file, "-%u\n", named->group);
    }
    region = -1;
    for (size_t i = 0; i < rows->count;) {
        const struct row head = rows->first[i];
        struct marker_sums sums = {.cpu = marker_plan.cpus[head.column],
                                   .group = head.region->group};

        region += starts_region(rows, i);
        do
            sums_add(&sums, rows->first[i++].region);
        while (i < rows->count && !starts_region(rows, i) && rows->first[i].column == head.column);
        print_row(file, region, &sums);
    }
    return regions;
}

/* A part of the file would pass for the whole, so it is removed. */
static int32_t write_rows(const char *path, const struct rows *rows)
{
    FILE *file = fopen(path, "we");
    struct stat written;

    if (!file)
        return -errno;

    const int32_t regions = print(file, rows);
    const bool has_failed = ferror(file);
    if (fclose(file) == 0 && !has_failed)
        return regions;

    const int32_t cause = errno;
    if (lstat(path, &written) == 0 && S_ISREG(written.st_mode))
        unlink(path);
    return -cause;
}

int32_t result_file_write(const char *path)
{
    struct rows rows = {.visitor = {add_row}};

    for (; rows.column < marker_plan.cpu_count; rows.column++)
        region_table_visit(&marker_setting.tables[marker_plan.cpus[rows.column]], &rows.visitor);
    if (rows.count)
        arrange(&rows);

    const int32_t status = rows.lacks_memory ? -ENOMEM : write_rows(path, &rows);
    free(rows.first);
    if (status < 0)
        notice("cannot write LIKWID's results to %s: %s", path, strerror(-status));
    return status;
}
