/* Measures a plan, and gives its rows, which the caller frees. */
#ifndef RESULTS_H
#define RESULTS_H

#include "plan.h"

/* A row for each method, kernel and event, in that order. */
run_rows results_measure(const struct plan *plan);

/* Plans and measures in one step. */
int results_of_settings(run_rows *rows, const struct session *session,
                        const struct settings *settings, struct rdpmc_error *error);

/* -ENODATA with the first row's reason, if no row holds a measurement. */
int results_check_any(run_rows rows, struct rdpmc_error *error);

int results_refuse(struct reason reason, struct rdpmc_error *error);

#endif
