/* The virtual PMU's traces of windows, summed by function and by library. */
#ifndef TRACE_H
#define TRACE_H

#include "result/result.h"

/* Sets the functions, objects and lines from the file's last trace of exactly m0 instructions. */
int trace_sum(struct result *result, const char *path, struct rdpmc_error *error);

#endif
