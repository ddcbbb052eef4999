/* The checks of `doctor` that concern the machine. */
#ifndef CHECKUP_H
#define CHECKUP_H

#include "session.h"

/* Appends a row for each: check, status (ok, note or problem), detail and remedy. */
void checkup_machine(json_t *rows, const struct session *session, const json_t *versions);

/* The same for the reference, once the session has a source. */
void checkup_reference(json_t *rows, const struct session *session,
                       const struct settings *settings);

/* Splits an error's text into its cause and its remedy, and sets them as "detail" and "remedy". */
void checkup_set_cause(json_t *row, const char *text);

#endif
