/* Misses, summed by all that struct audit_miss tells apart. */
#ifndef MISS_TABLE_H
#define MISS_TABLE_H

#include "audit_record.h"
#include "text/list.h"

/* It starts zeroed. */
struct miss_table {
    LIST(struct audit_miss) misses;
    GHashTable *places; /* from a copy of a miss to its place in the list, once that is long */
};

void miss_table_add(struct miss_table *table, const struct audit_miss *miss);
void miss_table_merge(struct miss_table *table, const struct miss_table *other);

/* It can be used again. */
void miss_table_free(struct miss_table *table);

static inline bool site_equal(struct audit_site a, struct audit_site b)
{
    return a.object == b.object && a.address == b.address;
}

#endif
