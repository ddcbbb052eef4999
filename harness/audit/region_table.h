/* The sums over all calls of each region. Its memory does not grow with the calls. */
#ifndef REGION_TABLE_H
#define REGION_TABLE_H

#include "modelled_event.h"
#include "result/audit_rows.h"
#include "site_names.h"

#define AUDIT_REGIONS_MAX 10000

/* One run of a region, for one event set. */
struct region_call {
    enum audit_api api;
    const char *name;                       /* NULL if the API gives it none */
    const struct audit_record *begin, *end; /* the readings */
    uint64_t syscalls;
    uint32_t event_count;
    const struct modelled_event *events[AUDIT_VALUES]; /* NULL ones are left out */
    int64_t reported[AUDIT_VALUES];
};

struct region_table {
    GHashTable *index;
    LIST(struct audited_region *) regions; /* as they first ended */
    uint64_t calls, calls_left_out;        /* the latter, beyond AUDIT_REGIONS_MAX */
};

void region_table_open(struct region_table *table);
void region_table_add(struct region_table *table, const struct region_call *call);

/* After the rows: the regions of whose loads or stores rep instructions made much, in words. */
text_list region_table_repeating(const struct region_table *table);

/* A row for each region and event. */
audit_rows region_table_rows(struct region_table *table, object_files objects);

void region_table_close(struct region_table *table);

#endif
