/* Runs gnuplot, which is optional. */
#ifndef REPORT_GNUPLOT_H
#define REPORT_GNUPLOT_H

#include "rdpmc_error.h"

/* What gnuplot prints for `script`, for the caller to free; or NULL. */
char *gnuplot_run(const char *script, struct rdpmc_error *error);

#endif
