/* The rows of audit. docs/result-format.md says what each field means. */
#ifndef AUDIT_ROWS_H
#define AUDIT_ROWS_H

#include "rows.h"

enum audit_api {
    API_UNKNOWN,
    API_PAPI_START_STOP,
    API_PAPI_READ,
    API_PAPI_ACCUM,
    API_PAPI_HL,
    API_LIKWID
};

enum audit_advice {
    ADVICE_UNKNOWN,
    ADVICE_NOTHING,
    ADVICE_DROP_IN,
    ADVICE_TWO_COPIES,
    ADVICE_INLINE_READER
};

enum audit_figure {
    AUDIT_REPORTED,
    AUDIT_TRUE,
    AUDIT_OVERHEAD,
    AUDIT_POLLUTION,
    AUDIT_FIGURES
};

extern const char *const audit_api_names[], *const audit_advice_names[];

struct audit_row {
    const char *region, *event, *reason, *library;
    enum audit_api api;
    enum status status;
    enum audit_advice advice;
    double calls, foreign_calls, threads, syscalls;
    double figures[AUDIT_FIGURES], totals[AUDIT_FIGURES];
    bool lower_bound, rounded;
    bool depends_on_caches, has_fast_path, is_static; /* not saved: they decide the advice */
};

typedef LIST(struct audit_row) audit_rows;

extern const struct schema audit_row_schema;

#endif
