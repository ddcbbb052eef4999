/* All that a command found, whether just now or in a saved file. */
#ifndef RESULT_H
#define RESULT_H

#include "audit_rows.h"
#include "count_row.h"
#include "listing.h"
#include "rows.h"

/* The file's "format". It grows only when an older reader would misread a newer file. */
#define RESULT_FORMAT 1

/* By the command that gives it. */
enum result_kind {
    RESULT_RUN,
    RESULT_SWEEP,
    RESULT_TIMING,
    RESULT_BLAME,
    RESULT_AUDIT,
    RESULT_COUNT,
    RESULT_STUDY, /* from here on, the rows are in listings */
    RESULT_DOCTOR,
    RESULT_EXPLAIN,
    RESULT_LIST,
    RESULT_REPORT,
    RESULT_KINDS
};

extern const char *const result_kind_names[];

struct bin {
    double x, count;
};

struct distribution {
    const char *name;
    LIST(struct bin) bins;
};

struct histogram_chart {
    const char *title, *unit;
    enum source source; /* unset: the result's */
    LIST(struct distribution) series;
};

struct result {
    double format;
    enum result_kind kind;
    struct origin origin;
    const char *source_reason, *date, *title, *finding, *study;
    text_list argv, warnings, notes;
    struct host host;
    struct versions versions;
    struct options options;
    struct missing_methods remedy;

    /* run and sweep */
    LIST(struct event_description) events;
    run_rows rows;
    LIST(struct smallest_row) smallest;
    struct result *timing; /* the real timings that end a simulated run, or NULL */

    /* count */
    count_rows counts;

    /* timing */
    LIST(struct timing_row) calls;

    /* blame */
    const char *method;
    double m0, lines;
    blame_rows functions, objects;

    /* audit */
    audit_rows regions;
    LIST(struct advice_row) advice;
    unjudged_rows unjudged;
    thread_rows by_thread;
    miss_rows miss_lines, miss_data;
    double exit_status, signal; /* of the program */

    /* the others */
    LIST(struct listing) listings;
    LIST(struct histogram_chart) histograms;
    LIST(struct records) facts; /* for scripts: each record's fields are saved at the top level */

    /* Of one that was loaded. */
    const char *path;
    char *saved_text;      /* which may hold fields that this version does not know */
    uint64_t saved_fields; /* bit n: a row has field n of its schema */
};

/* What every kind has; and what each adds, starting with its "results" if those are typed. */
extern const struct schema result_schema, result_kind_schemas[RESULT_KINDS];

/* Everything in it is blank. */
struct result *result_new(enum result_kind kind);
void result_free(struct result *result);

/* Adds a sentence to the finding. */
void result_conclude(struct result *result, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes the list, whose items `schema` describes. */
#define result_add_listing(result, title, name, schema, list, shown)                               \
    list_add((result)->listings,                                                                   \
             listing_of_records(title, name, (struct records){schema, (list).array}, shown))

/* The typed "results"; without a schema if they are in a listing. */
struct records result_records(const struct result *result);

/* The listing of that name, or NULL. */
struct listing *result_listing(const struct result *result, const char *name);

bool result_has_rows(const struct result *result);

/* Of a row or chart that may name a source of its own. */
struct origin result_origin(const struct result *result, enum source own);

/* "-" is standard input, and `path` must outlast the result. An error is -EINVAL, and names the
 * file. Without `whole` it lacks what only JSON would show, so that a thousand results fit in
 * memory. */
int result_load(struct result **result, const char *path, bool whole, struct rdpmc_error *error);

/* With a row a line. A result that was loaded keeps every field of its file. */
void result_save_json(GString *out, const struct result *result);

/* The scalar fields of "results". Those of several results also name their rank and file. */
void result_save_csv(GString *out, struct result *const *results, size_t count);

#endif
