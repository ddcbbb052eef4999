/* The parts of a result document that say where and how it was measured. */
#ifndef DOCUMENT_H
#define DOCUMENT_H

#include "plan.h"

/* Sets source and host. */
void document_describe_source(json_t *document, const struct session *session);

/* And versions and warnings. */
void document_describe_session(json_t *document, const struct session *session);

/* For figures that come from the clock alone. */
void document_describe_clock(json_t *document, const struct session *session);

/* Sets options, events and notes. */
void document_describe_plan(json_t *document, const struct plan *plan);
void document_describe_settings(json_t *document, const struct settings *settings);

/* Appends to "tables" how the top-level array `rows` is shown. `columns` holds pairs of key and
 * title, and ends with NULL. The document takes the array. */
void document_add_table(json_t *document, const char *title, const char *name, json_t *rows,
                        const char *const *columns);

void document_add_note(json_t *document, json_t *text);

#endif
