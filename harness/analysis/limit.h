/* The argument of --fail-above: how far each event's count may move from its baseline. */
#ifndef LIMIT_H
#define LIMIT_H

#include "result/result.h"

struct limit {
    const char *event; /* NULL for the default */
    const char *text;  /* as in 5%, 100 or -5% */
    double amount;     /* not negative */
    bool is_percent;
    bool is_floor; /* the count may not fall by more, and may grow */
};

typedef LIST(struct limit) limit_list;

/* For the events of `result`. An error is -EINVAL. */
int limits_parse(limit_list *limits, const char *text, const struct result *result,
                 struct rdpmc_error *error);

/* The event's own limit, or else the default; NULL if there is neither. */
const struct limit *limits_find(limit_list limits, const char *event);

bool limit_is_broken(const struct limit *limit, double count, double baseline);

#endif
