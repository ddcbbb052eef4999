/* A count for each different value. */
#include "median.h"

#include <math.h>

static int64_t rounded(int64_t value)
{
    int exponent;
    const double fraction = frexp((double)value, &exponent);
    const double result =
        ldexp(round(ldexp(fraction, MEDIAN_ROUNDED_BITS)), exponent - MEDIAN_ROUNDED_BITS);

    return fabs(result) < 0x1p63 ? (int64_t)result : value;
}

static void insert(struct median *median, struct value_count added_count)
{
    const int64_t key = median->is_rounded ? rounded(added_count.value) : added_count.value;
    struct value_count *counts = list_items(median->counts);
    const size_t end = list_count(median->counts);
    size_t low = 0;

    for (size_t high = end; low < high;) {
        const size_t middle = (low + high) / 2;

        if (counts[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    added_count.key = key;
    if (low == end)
        list_add(median->counts, added_count);
    else if (counts[low].key == key)
        counts[low] = (struct value_count){key, added_count.value, added_count.companion,
                                           counts[low].count + added_count.count};
    else
        g_array_insert_val(median->counts.array, (guint)low, added_count);
}

static void start_rounding(struct median *median)
{
    struct median exact = *median;

    median->counts.array = NULL;
    median->is_rounded = true;
    LIST_FOR_EACH (count, exact.counts)
        insert(median, *count);
    median_free(&exact);
}

static void widen(struct median *median, int64_t least, int64_t most, uint64_t count)
{
    median->least = median->total_count ? MIN(median->least, least) : least;
    median->most = median->total_count ? MAX(median->most, most) : most;
    median->total_count += count;
    if (!median->is_rounded && list_count(median->counts) > MEDIAN_EXACT_VALUES)
        start_rounding(median);
}

void median_add(struct median *median, int64_t value, int64_t companion)
{
    insert(median, (struct value_count){value, value, companion, 1});
    median->sum += (double)value;
    widen(median, value, value, 1);
}

void median_merge(struct median *median, const struct median *other)
{
    if (!other->total_count)
        return;
    if (other->is_rounded && !median->is_rounded)
        start_rounding(median);
    LIST_FOR_EACH (count, other->counts)
        insert(median, *count);
    median->sum += other->sum;
    widen(median, other->least, other->most, other->total_count);
}

double median_value(const struct median *median)
{
    const struct value_count *count = list_items(median->counts);

    for (uint64_t rank = (median->total_count - 1) / 2; rank >= count->count; count++)
        rank -= count->count;
    return (double)count->value;
}

void median_free(struct median *median)
{
    list_free(median->counts);
}
