/* Runs gnuplot, which is optional. */
#ifndef GNUPLOT_H
#define GNUPLOT_H

#include "rdpmc_error.h"

/* `drawing` gets what gnuplot prints for `script`, interned. */
int gnuplot_run(const char **drawing, const char *script, struct rdpmc_error *error);

#endif
