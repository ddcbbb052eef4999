/* The figures of one result that can be set beside another's. A digest outlives its document, and
 * is much smaller, so that a thousand fit in memory. */
#ifndef REPORT_DIGEST_H
#define REPORT_DIGEST_H

#include <jansson.h>

#include "arena.h"

enum figure_role {
    FIGURE_SETUP,    /* the machine and the options: what may explain a difference */
    FIGURE_HEADLINE, /* always shown */
    FIGURE_DETAIL,   /* shown only where runs differ */
};

struct figure {
    enum figure_role role;
    const char *topic; /* a table of the comparison */
    const char *label; /* a row of that table */
    const char *text;  /* instead of a number, or NULL */
    bool is_command;   /* the text must stay on one line */
    double number;     /* NAN without a text: unavailable */
    bool lower_bound;
    const char *reason;
    double margin;     /* of its confidence interval */
    double negligible; /* a difference this small is not worth a mention */
};

struct digest {
    struct arena arena;
    const char *path, *host;
    double rank; /* NAN if none */

    /* Only digests that agree in these are compared. */
    const char *title, *source;
    bool simulated, emulated;

    struct figure *figures;
    size_t figure_count;
};

/* Takes the origin and the set-up from the document. `path` is not copied. */
void digest_start(struct digest *digest, const json_t *document, const char *path,
                  const char *title);

/* Copies the text and the reason. The topic and label must be literals or in the digest's arena. */
void digest_add(struct digest *digest, struct figure figure);

#endif
