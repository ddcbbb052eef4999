/* Runs gnuplot, which is optional. */
#ifndef GNUPLOT_H
#define GNUPLOT_H

#include "papi_component/events/error.h"

/* `drawing` gets what gnuplot prints for `script`, interned. */
int gnuplot_run(const char **drawing, const char *script, struct rdpmc_error *error);

#endif
