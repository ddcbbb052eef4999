/* The rows of count. docs/reference/result-format.md says what each field means. */
#ifndef COUNT_ROW_H
#define COUNT_ROW_H

#include "rows.h"

enum run_order {
    RUN_FIRST,
    RUN_STEADY,
    RUN_ORDERS,
    RUN_MEAN = RUN_ORDERS, /* of all runs */
    RUN_FIGURES
};

extern const char *const run_order_titles[RUN_FIGURES];

/* What a limit makes of a row, from the best to the worst. */
enum gate {
    GATE_NONE,
    GATE_PASSED,
    GATE_WITHIN_NOISE,
    GATE_NOT_JUDGED,
    GATE_GREW,
    GATE_FELL
};

extern const char *const gate_names[];

struct count_intervals {
    struct interval counts[RUN_FIGURES], ratio;
};

struct count_row {
    const char *kernel, *event, *file, *compiler, *compiler_version;
    enum status status;
    struct reason reason;
    double size, counts[RUN_FIGURES], max, ratio, samples, discarded;
    struct value varies;
    struct count_intervals ci;
    enum read_kind read;
    double baseline[RUN_FIGURES];
    enum gate gate;
    const char *limit;
};

typedef LIST(struct count_row) count_rows;

extern const struct schema count_row_schema;

/* How far one of the row's figures lies from another: relative to the larger, but less where a
 * count differs by only a few events. 0 if either is blank. */
double count_row_change(const struct count_row *row, enum run_order order, double other);

/* A later figure of a row stands for it only if its change is larger by this much. */
#define COUNT_CHANGE_LEAST 0.01

/* Sets the row's ratio to `other`, with the interval that theirs allow. */
void count_row_divide(struct count_row *row, const struct count_row *other);

#endif
