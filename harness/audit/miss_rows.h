/* Where each region's misses are: in which code, and in which data. */
#ifndef MISS_ROWS_H
#define MISS_ROWS_H

#include "data_names.h"
#include "region_table.h"

/* Each has the rows of one region and event together, the largest first. */
struct miss_lists {
    miss_rows lines, data;
    miss_rows both; /* by line and datum; empty unless `with_both` */
};

struct miss_lists miss_rows_of(const struct region_table *table, const struct locator *locator,
                               const struct data_names *names, bool with_both);

#endif
