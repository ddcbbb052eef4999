/* The median, the extremes and the sum of any number of counts, in bounded memory. */
#ifndef MEDIAN_H
#define MEDIAN_H

#include "text/list.h"

#include <stdint.h>

#define MEDIAN_EXACT_VALUES 4096
#define MEDIAN_ROUNDED_BITS 10

/* The latest value, with its companion, stands for all that round to the same key. */
struct value_count {
    int64_t key, value, companion;
    uint64_t count;
};

/* It starts zeroed. */
struct median {
    LIST(struct value_count) counts; /* by key */
    uint64_t total_count;
    double sum;
    int64_t least, most;
    bool is_rounded; /* to MEDIAN_ROUNDED_BITS, since there were too many different values */
};

void median_add(struct median *median, int64_t value, int64_t companion);
void median_merge(struct median *median, const struct median *other);

/* Of at least one value. It is one that was added: of two in the middle, the lower. */
double median_value(const struct median *median);

void median_free(struct median *median);

#endif
