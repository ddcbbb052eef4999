/* Holds the counts of a run against those of a saved one. */
#ifndef BASELINE_H
#define BASELINE_H

#include "limit.h"

/* Before measuring: -EINVAL unless the two have one source, CPU and cache, and give the same names
 * to the same events. */
int baseline_check(const struct result *baseline, const struct result *result,
                   struct rdpmc_error *error);

/* Sets each row's baseline and ratio, and concludes. With limits it also
 * judges each row that has one, and fills `verdict` unless all pass. */
void baseline_compare(struct result *result, const struct result *baseline, limit_list limits,
                      struct rdpmc_error *verdict);

#endif
