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
#include "sums.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct row {
    struct marker_sums sums; /* a copy, whose order becomes the region's */
    uint32_t column;
};

struct rows {
    struct row *first;
    size_t count;
};

static bool take_cpu(struct rows *rows, uint32_t column)
{
    const uint32_t cpu = marker_plan.cpus[column];
    size_t count = rows->count;

    for (uint32_t earlier = 0; earlier < column; earlier++) {
        if (marker_plan.cpus[earlier] == cpu)
            return true;
    }
    sums_lock(cpu);
    for (const struct marker_sums *sums = sums_first(cpu); sums; sums = sums->next)
        count++;

    struct row *grown = reallocarray(rows->first, count + 1, sizeof *grown);
    rows->first = grown ? grown : rows->first;
    for (const struct marker_sums *sums = sums_first(cpu); grown && sums; sums = sums->next)
        grown[rows->count++] = (struct row){*sums, column};
    sums_unlock(cpu);
    return grown;
}

static int by_order(const void *a, const void *b)
{
    const struct row *one = a, *other = b;

    if (one->sums.order != other->sums.order)
        return one->sums.order < other->sums.order ? -1 : 1;
    return (int)one->column - (int)other->column;
}

static int by_region(const void *a, const void *b)
{
    return sums_compare(&((const struct row *)a)->sums, &((const struct row *)b)->sums)
               ?: by_order(a, b);
}

/* Leaves the rows that have calls, with the regions in the order of their first use. */
static void arrange(struct rows *rows)
{
    size_t kept = 0;

    qsort(rows->first, rows->count, sizeof *rows->first, by_region);
    for (size_t next = 0; next < rows->count;) {
        const struct marker_sums region = rows->first[next].sums;
        const size_t before = kept;

        for (; next < rows->count && !sums_compare(&region, &rows->first[next].sums); next++) {
            rows->first[kept] = rows->first[next];
            rows->first[kept].sums.order = region.order;
            kept += rows->first[kept].sums.totals.calls > 0;
        }
        if (kept == before)
            notice("region '%s' is left out of group %u: no call of it has ended", region.name.text,
                   region.group + 1);
    }
    rows->count = kept;
    qsort(rows->first, rows->count, sizeof *rows->first, by_order);
}

static bool starts_region(const struct rows *rows, size_t i)
{
    return !i || rows->first[i].sums.order != rows->first[i - 1].sums.order;
}

static void print_row(FILE *file, int32_t region, const struct marker_sums *sums)
{
    const uint32_t events = marker_plan.groups[sums->group].events;

    fprintf(file, "%d %u %u %u %.0fe-9 %u", region, sums->group, sums->cpu, sums->totals.calls,
            1e9 * (double)sums->totals.ticks / marker_plan.ticks_per_second, events);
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
        const struct marker_sums *sums = &rows->first[i].sums;

        if (!starts_region(rows, i))
            continue;
        fprintf(file, "%d:", region++);
        for (const char *byte = sums->name.text; *byte; byte++)
            fputc(*byte == '\n' || *byte == '\r' ? ' ' : *byte, file);
        fprintf(file, "-%u\n", sums->group);
    }
    region = -1;
    for (size_t i = 0; i < rows->count; i++) {
        region += starts_region(rows, i);
        print_row(file, region, &rows->first[i].sums);
    }
    return regions;
}

static int32_t write_rows(const char *path, const struct rows *rows)
{
    FILE *file = fopen(path, "we");

    if (!file)
        return -errno;

    const int32_t regions = print(file, rows);
    const bool has_failed = ferror(file);
    return fclose(file) || has_failed ? -errno : regions;
}

int32_t result_file_write(const char *path)
{
    struct rows rows = {NULL, 0};
    struct stat left;
    int32_t status = 0;

    for (uint32_t column = 0; !status && column < marker_plan.cpu_count; column++)
        status = take_cpu(&rows, column) ? 0 : -ENOMEM;
    if (!status && rows.first) {
        arrange(&rows);
        status = write_rows(path, &rows);
    }
    free(rows.first);
    if (status >= 0)
        return status;
    notice("cannot write LIKWID's results to %s: %s", path, strerror(-status));
    if (!stat(path, &left) && S_ISREG(left.st_mode))
        unlink(path);
    return status;
}
