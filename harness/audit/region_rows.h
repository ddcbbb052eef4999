/* The rows of a finished region table. */
#ifndef REGION_ROWS_H
#define REGION_ROWS_H

#include "region_table.h"

/* A row for each region and event. */
audit_rows region_rows(const struct region_table *table, const struct locator *locator);

/* A row for each rank and thread of those in which they differ. */
thread_rows region_thread_rows(const struct region_table *table);

/* Whether several threads of one process counted a region, or worked during one. */
bool regions_have_threads(const struct region_table *table);

/* The regions of whose loads or stores rep instructions made much, in words. */
text_list regions_repeating(const struct region_table *table);

/* Patterns for --layer, if the program reads its counters only through wrappers. */
text_list regions_wrappers(const struct region_table *table, const struct locator *locator);

#endif
