/* The table of the fields of audit's rows. */
#include "audit_rows.h"

const char *const audit_api_names[] = {NULL,      "papi-start-stop", "papi-read", "papi-accum",
                                       "papi-hl", "likwid",          NULL};
const char *const audit_advice_names[] = {NULL,         "nothing",       "drop-in",
                                          "two-copies", "inline-reader", NULL};

/* clang-format off */
const struct schema audit_row_schema = SCHEMA(audit_row,
    FIELD(audit_row, region, .required = true),
    FIELD(audit_row, api, .names = audit_api_names),
    FIELD(audit_row, event, .required = true),
    FIELD(audit_row, status, .names = status_names, .checked = true),
    FIELD(audit_row, reason),
    FIELD(audit_row, calls),
    FIELD_AS("reported", audit_row, figures[AUDIT_REPORTED]),
    FIELD_AS("true", audit_row, figures[AUDIT_TRUE]),
    FIELD_AS("overhead", audit_row, figures[AUDIT_OVERHEAD]),
    FIELD_AS("pollution", audit_row, figures[AUDIT_POLLUTION]),
    FIELD_AS("total_reported", audit_row, totals[AUDIT_REPORTED]),
    FIELD_AS("total_true", audit_row, totals[AUDIT_TRUE]),
    FIELD_AS("total_overhead", audit_row, totals[AUDIT_OVERHEAD]),
    FIELD_AS("total_pollution", audit_row, totals[AUDIT_POLLUTION]),
    FIELD(audit_row, syscalls),
    FIELD(audit_row, lower_bound),
    FIELD(audit_row, rounded),
    FIELD(audit_row, threads),
    FIELD(audit_row, foreign_calls),
    FIELD(audit_row, advice, .names = audit_advice_names),
    FIELD(audit_row, library));
/* clang-format on */
