/* Holds the counts of a run against those of a saved one. */
#ifndef BASELINE_H
#define BASELINE_H

#include "limit.h"

/* Before measuring: -EINVAL unless the two have one source, CPU and cache, and give the same names
 * to the same events. */
int baseline_check(const struct result *baseline, const struct result *result,
                   struct rdpmc_error *error);

/* Of options->limits, if any, for the events of `counted`. It sets options->fail_above. */
int baseline_parse_limits(limit_list *limits, struct options *options, const struct result *counted,
                          struct rdpmc_error *error);

/* The `places` of the rows of `count`. */
extern const char *const count_places[RUN_FIGURES];

struct gated_rows {
    count_rows now, saved;
    const char *const *places; /* for each of a row's figures, such as " in the mean" */
};

/* Sets each row's baseline and ratio, and concludes. With limits it also judges each row that has
 * one, and fills `verdict` unless all pass. */
void baseline_compare(struct result *result, const struct result *baseline, struct gated_rows rows,
                      limit_list limits, struct rdpmc_error *verdict);

#endif
