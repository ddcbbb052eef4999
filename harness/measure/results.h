/* Measures a plan, and gives its result rows. */
#ifndef RESULTS_H
#define RESULTS_H

#include "plan.h"

/* A row for each method, kernel and event, in that order. */
json_t *results_measure(const struct plan *plan);

/* Plans and measures in one step. */
int results_of_settings(json_t **rows, const struct session *session,
                        const struct settings *settings, struct rdpmc_error *error);

/* -ENODATA with the first row's reason, if no row holds a measurement. */
int results_check_any(const json_t *rows, struct rdpmc_error *error);

#endif
