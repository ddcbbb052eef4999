/* The vendors' event lists that the installed perf carries, for any CPU and without a PMU. */
#ifndef PERF_LIST_H
#define PERF_LIST_H

#include "vendor_table.h"

/* Fails if there is no perf, or if it has no list for the CPU. */
int perf_list_read(struct vendor_table *table, const struct cpu_model *cpu,
                   struct rdpmc_error *error);

/* From what 'perf list --details' printed. */
void perf_list_parse(struct vendor_table *table, const char *listing);

/* Asks perf for the fields of an event that is unsure. */
int perf_list_confirm(struct vendor_event *event, const struct vendor_table *table,
                      struct rdpmc_error *error);

#endif
