/* The rows of count, and the table of their fields. */
#include "count_row.h"

#define FEW_EVENTS 16

const char *const run_order_titles[RUN_FIGURES] = {"first run", "steady state", "mean"};
const char *const gate_names[] = {NULL,   "passed", "within noise", "not judged", "grew",
                                  "fell", NULL};

/* clang-format off */
static const struct schema count_intervals_schema = SCHEMA(count_intervals,
    FIELD_AS("count", count_intervals, counts[RUN_FIRST], .schema = &interval_schema),
    FIELD_AS("steady", count_intervals, counts[RUN_STEADY], .schema = &interval_schema),
    FIELD(count_intervals, ratio, .schema = &interval_schema),
    FIELD_AS("mean", count_intervals, counts[RUN_MEAN], .schema = &interval_schema));

const struct schema count_row_schema = SCHEMA(count_row,
    FIELD(count_row, kernel, .required = true),
    FIELD(count_row, event, .required = true),
    FIELD(count_row, status, .names = status_names, .checked = true),
    FIELD_AS("reason", count_row, reason.message),
    FIELD_AS("count", count_row, counts[RUN_FIRST]),
    FIELD_AS("steady", count_row, counts[RUN_STEADY]),
    FIELD(count_row, ratio),
    FIELD(count_row, ci, .schema = &count_intervals_schema),
    FIELD_AS("baseline", count_row, baseline[RUN_FIRST]),
    FIELD_AS("baseline_steady", count_row, baseline[RUN_STEADY]),
    FIELD(count_row, gate, .names = gate_names),
    FIELD_AS("kernel_file", count_row, file),
    FIELD(count_row, size),
    FIELD(count_row, samples),
    FIELD(count_row, discarded),
    FIELD(count_row, read, .names = read_names),
    FIELD_AS("mean", count_row, counts[RUN_MEAN]),
    FIELD(count_row, max),
    FIELD(count_row, varies),
    FIELD_AS("baseline_mean", count_row, baseline[RUN_MEAN]),
    FIELD(count_row, limit),
    FIELD(count_row, compiler),
    FIELD(count_row, compiler_version));
/* clang-format on */

double count_row_change(const struct count_row *row, enum run_order order, double other)
{
    const double own = row->counts[order];
    const bool is_count = number_is_whole(2 * fmax(row->max, row->counts[RUN_FIRST]));

    return own == other || isnan(own - other)
               ? 0
               : fabs(own - other) / (fmax(fabs(own), fabs(other)) + (is_count ? FEW_EVENTS : 0));
}

void count_row_divide(struct count_row *row, const struct count_row *other)
{
    const struct interval top = row->ci.counts[RUN_FIRST], bottom = other->ci.counts[RUN_FIRST];

    if (other->status != STATUS_OK || other->counts[RUN_FIRST] == 0)
        return;
    row->ratio = row->counts[RUN_FIRST] / other->counts[RUN_FIRST];
    if (row == other && !isnan(top.low))
        row->ci.ratio = (struct interval){1, 1};
    else if (bottom.low * bottom.high > 0)
        row->ci.ratio =
            (struct interval){fmin(fmin(top.low / bottom.low, top.low / bottom.high),
                                   fmin(top.high / bottom.low, top.high / bottom.high)),
                              fmax(fmax(top.low / bottom.low, top.low / bottom.high),
                                   fmax(top.high / bottom.low, top.high / bottom.high))};
}
