/* The tables of the fields of audit's rows. */
#include "audit_rows.h"

const char *const audit_api_names[] = {NULL,      "papi-start-stop", "papi-read", "papi-accum",
                                       "papi-hl", "likwid",          NULL};
const char *const audit_advice_names[] = {
    NULL,           "nothing",    "drop-in", "two-copies", "inline-reader",
    "shared-papi",  "warm-later", "unnest",  "skip-first", "each-thread",
    "fewer-events", "new-set",    NULL};
static const char *const cause_names[] = {
    NULL,         "pollution",     "overhead",    "set-up",        "nested",      "layer",
    "first-call", "other-threads", "multiplexed", "removed-event", "unexplained", NULL};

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
    FIELD(audit_row, library),
    FIELD(audit_row, true_min),
    FIELD(audit_row, true_max),
    FIELD(audit_row, cause, .names = cause_names),
    FIELD(audit_row, wrong_calls),
    FIELD(audit_row, wrong_reported),
    FIELD(audit_row, wrong_true),
    FIELD(audit_row, total_unseen),
    FIELD(audit_row, function),
    FIELD(audit_row, baseline),
    FIELD(audit_row, total_baseline),
    FIELD(audit_row, gate, .names = gate_names),
    FIELD(audit_row, limit));

const struct schema thread_row_schema = SCHEMA(thread_row,
    FIELD(thread_row, region),
    FIELD(thread_row, api, .names = audit_api_names),
    FIELD(thread_row, event),
    FIELD(thread_row, rank),
    FIELD(thread_row, thread),
    FIELD(thread_row, calls),
    FIELD_AS("reported", thread_row, figures[AUDIT_REPORTED]),
    FIELD_AS("true", thread_row, figures[AUDIT_TRUE]),
    FIELD_AS("total_reported", thread_row, totals[AUDIT_REPORTED]),
    FIELD_AS("total_true", thread_row, totals[AUDIT_TRUE]));

const struct schema line_row_schema = SCHEMA(miss_row,
    FIELD(miss_row, region),
    FIELD(miss_row, api, .names = audit_api_names),
    FIELD(miss_row, event),
    FIELD(miss_row, file),
    FIELD(miss_row, line),
    FIELD(miss_row, function),
    FIELD(miss_row, object),
    FIELD(miss_row, total_true),
    FIELD(miss_row, total_pollution));

const struct schema data_row_schema = SCHEMA(miss_row,
    FIELD(miss_row, region),
    FIELD(miss_row, api, .names = audit_api_names),
    FIELD(miss_row, event),
    FIELD(miss_row, name),
    FIELD(miss_row, total_true),
    FIELD(miss_row, total_pollution));

const struct schema advice_row_schema = SCHEMA(advice_row,
    FIELD(advice_row, advice, .names = audit_advice_names),
    FIELD(advice_row, text),
    LIST_FIELD(advice_row, regions));

const struct schema unjudged_row_schema = SCHEMA(unjudged_row,
    FIELD(unjudged_row, name),
    FIELD(unjudged_row, calls),
    FIELD(unjudged_row, reason));
/* clang-format on */
