/* The rows of audit. docs/reference/result-format.md says what each field means. */
#ifndef AUDIT_ROWS_H
#define AUDIT_ROWS_H

#include "count_row.h"

/* An error matters if it exceeds both. */
#define AUDIT_NEGLIGIBLE_COUNT 8
#define AUDIT_NEGLIGIBLE_PERCENT 2

enum audit_api {
    API_NONE, /* a whole program */
    API_PAPI_START_STOP,
    API_PAPI_READ,
    API_PAPI_ACCUM,
    API_PAPI_HL,
    API_LIKWID
};

/* Why a count is wrong. */
enum audit_cause {
    CAUSE_NONE,
    CAUSE_POLLUTION,
    CAUSE_OVERHEAD,
    CAUSE_SET_UP,
    CAUSE_NESTED,
    CAUSE_LAYER,
    CAUSE_FIRST_CALL,
    CAUSE_OTHER_THREADS,
    CAUSE_MULTIPLEXED, /* from here on, the API's own work cannot explain the count */
    CAUSE_REMOVED_EVENT,
    CAUSE_UNEXPLAINED,
    AUDIT_CAUSES
};

enum audit_advice {
    ADVICE_UNKNOWN,
    ADVICE_NOTHING,
    ADVICE_DROP_IN,
    ADVICE_TWO_COPIES,
    ADVICE_INLINE_READER,
    ADVICE_SHARED_PAPI,
    ADVICE_WARM_LATER,
    ADVICE_UNNEST,
    ADVICE_SKIP_FIRST,
    ADVICE_EACH_THREAD,
    ADVICE_FEWER_EVENTS,
    ADVICE_NEW_SET
};

enum audit_figure {
    AUDIT_REPORTED,
    AUDIT_TRUE,
    AUDIT_OVERHEAD,
    AUDIT_POLLUTION,
    AUDIT_FIGURES
};

/* What the API's code lets drop-in mode do. */
enum drop_in_reach {
    REACH_SERVES,
    REACH_SERVING,
    REACH_ONLY_READS, /* a set this large really starts and stops */
    REACH_NOT_STATIC,
    REACH_NOT_EMBEDDED,
    REACH_NOT_THIS_SET
};

extern const char *const audit_api_names[], *const audit_advice_names[];

/* The name of the one region of a program that has none of its own. */
#define WHOLE_PROGRAM "whole program"

struct audit_row {
    const char *region, *event, *reason, *library, *function;
    enum audit_api api;
    enum status status;
    enum audit_cause cause;
    enum audit_advice advice;
    double calls, foreign_calls, threads, syscalls;
    double figures[AUDIT_FIGURES], totals[AUDIT_FIGURES];
    double true_min, true_max, total_unseen;
    double wrong_calls, wrong_reported, wrong_true;
    bool lower_bound, rounded;
    double baseline, total_baseline;
    enum gate gate;
    const char *limit;

    /* Not saved: they decide the verdict. */
    const char *set_up; /* the function that evicted most */
    double error_share; /* the mean over its calls, of the errors that have its cause */
    enum drop_in_reach reach;
    bool depends_on_caches;
    bool is_incidental; /* the program may well not use its count */
};

struct thread_row {
    const char *region, *event;
    enum audit_api api;
    double rank, thread, calls;
    double figures[AUDIT_TRUE + 1], totals[AUDIT_TRUE + 1];
};

/* A row of `lines` has the code, and one of `data` the name. */
struct miss_row {
    const char *region, *event;
    enum audit_api api;
    const char *file, *function, *object;
    double line;
    const char *name;
    double total_true, total_pollution;
};

struct advice_row {
    enum audit_advice advice;
    const char *text;
    text_list regions;
};

struct unjudged_row {
    const char *name, *reason;
    double calls;
};

typedef LIST(struct audit_row) audit_rows;
typedef LIST(struct thread_row) thread_rows;
typedef LIST(struct miss_row) miss_rows;
typedef LIST(struct unjudged_row) unjudged_rows;

static inline bool audit_row_has_truth(const struct audit_row *row)
{
    return !isnan(row->totals[AUDIT_TRUE]);
}

/* What makes one row more worth showing than another. */
static inline double miss_row_size(const struct miss_row *row)
{
    return fabs(row->total_true) + fmax(fabs(row->total_pollution), 0);
}

extern const struct schema audit_row_schema, thread_row_schema, line_row_schema, data_row_schema,
    advice_row_schema, unjudged_row_schema;

#endif
