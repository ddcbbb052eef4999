/* The rows of count. docs/result-format.md says what each field means. */
#ifndef COUNT_ROW_H
#define COUNT_ROW_H

#include "rows.h"

enum run_order {
    RUN_FIRST,
    RUN_STEADY,
    RUN_ORDERS
};

extern const char *const run_order_titles[RUN_ORDERS];

/* What a limit makes of a row, from the best to the worst. */
enum gate {
    GATE_NONE,
    GATE_PASSED,
    GATE_WITHIN_NOISE,
    GATE_NOT_JUDGED,
    GATE_GREW
};

extern const char *const gate_names[];

struct count_intervals {
    struct interval counts[RUN_ORDERS], ratio;
};

struct count_row {
    const char *kernel, *event, *file;
    enum status status;
    struct reason reason;
    double size, counts[RUN_ORDERS], ratio, samples, discarded;
    struct count_intervals ci;
    enum read_kind read;
    double baseline[RUN_ORDERS];
    enum gate gate;
};

typedef LIST(struct count_row) count_rows;

extern const struct schema count_row_schema;

/* NULL if there is none. */
const struct count_row *count_rows_find(count_rows rows, const char *kernel, const char *event);

/* Sets the row's ratio to `other`, with the interval that theirs allow. */
void count_row_divide(struct count_row *row, const struct count_row *other);

#endif
