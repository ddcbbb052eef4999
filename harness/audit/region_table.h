/* The regions, each with the sums of each thread's calls. */
#ifndef REGION_TABLE_H
#define REGION_TABLE_H

#include "call_sums.h"
#include "site_names.h"

#define AUDIT_REGIONS_MAX 10000
/* A region's further threads share one part, whose ordinal is this. */
#define REGION_PARTS_MAX 1024
#define LATER_THREADS UINT32_MAX

struct region_part {
    int64_t rank;
    uint32_t ordinal;
    uint64_t group;
    bool has_begun;
    struct call_sums given;
    struct call_sums held; /* by LIKWID, whose reset may yet drop them */
};

struct audited_region {
    enum audit_api api;
    const char *name, *function;
    struct site_pair sites;
    enum audit_linkage linkage;
    bool layered;
    uint64_t library;
    GHashTable *threads, *processes;
    LIST(struct region_part) parts;
    size_t latest_part;
    struct call_sums all; /* after region_table_finish */
};

/* It starts zeroed. */
struct region_table {
    GHashTable *index;
    LIST(struct audited_region *) regions; /* as they first ended */
};

/* It judges the call. False if that is of a region beyond AUDIT_REGIONS_MAX. */
bool region_table_add(struct region_table *table, struct region_call *call);

/* LIKWID has given the program what it holds for the call's region and thread; or has dropped it.
 * The call needs no readings. */
void region_table_settle(struct region_table *table, const struct region_call *call, bool is_given);

/* Before and after the locator's look-up. The second names the regions, joins copies of one, and
 * leaves a part for each rank and thread, in their order, with all its calls in `given`. */
void region_table_ask(const struct region_table *table, struct locator *locator);
void region_table_finish(struct region_table *table, const struct locator *locator);

void region_table_free(struct region_table *table);

#endif
