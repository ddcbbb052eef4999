/* The rows of run, sweep, timing and blame. docs/reference/result-format.md says what each field
 * means. */
#ifndef ROWS_H
#define ROWS_H

#include "schema.h"

#include "papi_component/events/error.h"

enum status {
    STATUS_OK,
    STATUS_UNAVAILABLE
};

extern const char *const status_names[];

/* Why something was not measured. Only the message is saved; it is NULL if nothing failed. */
struct reason {
    const char *message;
    const char *detail, *command; /* the message in parts: what is said, and what can be run */
};

struct reason reason_of(const struct rdpmc_error *error);
struct reason reason_in_words(const char *message);

/* The figures of a run's row. Those before QUANTITY_M0 have intervals. */
enum quantity {
    QUANTITY_OVERHEAD,
    QUANTITY_TWO_COPIES,
    QUANTITY_POLLUTION,
    QUANTITY_ERROR_RAW,
    QUANTITY_ERROR_EMPTY,
    QUANTITY_ERROR_TWO_COPIES,
    QUANTITY_M0,
    QUANTITY_M1,
    QUANTITY_M2,
    QUANTITY_REFERENCE,
    QUANTITY_EXPECTED,
    QUANTITY_COUNT
};

struct intervals {
    struct interval of[QUANTITY_M0];
};

struct raw_counts {
    LIST(double) of[3]; /* by copies, and then by repetition */
};

enum reference_kind {
    REFERENCE_NONE,
    REFERENCE_EXPECTED,
    REFERENCE_RDPMC
};

enum read_kind {
    READ_NONE,
    READ_DIRECT,
    READ_LOCKED
};

extern const char *const read_names[];

enum axis {
    AXIS_NONE,
    AXIS_SIZE,
    AXIS_EVENTS
};

struct run_row {
    const char *method, *kernel, *event;
    enum status status;
    struct reason reason;
    double size, figures[QUANTITY_COUNT];
    enum reference_kind reference_kind;
    enum read_kind read;
    bool ideal, lower_bound;
    double steady; /* this and the next are of a user's kernel, by direct rdpmc */
    bool first_run_differs;
    bool formula; /* the event is more than a sum of its terms */
    struct intervals ci;
    text_list within_noise;
    double samples, discarded, syscalls;
    struct raw_counts raw;
    enum axis axis; /* this and the next are a sweep's */
    double events_read;
};

typedef LIST(struct run_row) run_rows;

#define FIGURE(key, quantity, ...) FIELD_AS(key, run_row, figures[QUANTITY_##quantity], __VA_ARGS__)

/* These take NULL for a row. The figure of one that is unavailable is NAN. */
double run_row_figure(const struct run_row *row, enum quantity quantity);
double run_row_margin(const struct run_row *row, enum quantity quantity);

/* Whether the figure lacks the share of the system calls in its window. It is then a lower
 * bound, unless it is a formula's. */
bool run_row_is_incomplete(const struct run_row *row, enum quantity quantity);
bool run_row_is_bounded(const struct run_row *row, enum quantity quantity);

/* Whether the figure's interval has a width, and holds 0. */
bool run_row_is_noise(const struct run_row *row, enum quantity quantity);

/* Sets within_noise from the intervals. */
void run_row_list_noise(struct run_row *row);

void run_row_drop_samples(struct run_row *row);
void run_rows_free(run_rows *rows);

/* A sweep's smallest size from which on each estimate is right. */
struct smallest_row {
    const char *method, *event, *reason;
    enum status status;
    double raw, empty, two_copies;
    bool lower_bound;
};

struct timing_row {
    const char *call, *reason, *note;
    enum status status;
    bool control, saturated, stand_in;
    double ns, false_misses, counted_misses, lines;
    struct interval ns_ci, false_misses_ci, counted_misses_ci, lines_ci;
    double size, events_read, samples, discarded;
};

struct source_line {
    const char *place; /* file:line */
    double instructions;
};

/* Of a function, or of a whole library or program. */
struct blame_row {
    const char *object, *function, *source;
    double instructions, lines;
    LIST(struct source_line) source_lines;
};

typedef LIST(struct blame_row) blame_rows;

extern const struct schema run_row_schema, smallest_row_schema, timing_row_schema,
    function_row_schema, object_row_schema;

#endif
