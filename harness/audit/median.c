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
    const int64_t value = median->is_rounded ? rounded(added_count.value) : added_count.value;
    struct value_count *counts = list_items(median->counts);
    const size_t end = list_count(median->counts);
    size_t low = 0;

    for (size_t high = end; low < high;) {
        const size_t middle = (low + high) / 2;

        if (counts[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    added_count.value = value;
    if (low == end)
        list_add(median->counts, added_count);
    else if (counts[low].value == value)
        counts[low].count += added_count.count;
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

void median_add(struct median *median, int64_t value)
{
    insert(median, (struct value_count){value, 1});
    median->total_count++;
    median->sum += (double)value;
    if (!median->is_rounded && list_count(median->counts) > MEDIAN_EXACT_VALUES)
        start_rounding(median);
}

void median_merge(struct median *median, const struct median *other)
{
    if (other->is_rounded && !median->is_rounded)
        start_rounding(median);
    LIST_FOR_EACH (count, other->counts)
        insert(median, *count);
    median->total_count += other->total_count;
    median->sum += other->sum;
}

static double value_at(const struct median *median, uint64_t rank)
{
    LIST_FOR_EACH (count, median->counts) {
        if (rank < count->count)
            return (double)count->value;
        rank -= count->count;
    }
    return NAN;
}

double median_value(const struct median *median)
{
    return (value_at(median, (median->total_count - 1) / 2) +
            value_at(median, median->total_count / 2)) /
           2;
}

void median_free(struct median *median)
{
    list_free(median->counts);
}
