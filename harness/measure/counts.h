/* What kernels count by direct rdpmc, with the reader and the call taken out. */
#ifndef COUNTS_H
#define COUNTS_H

#include "plan.h"
#include "result/count_row.h"

/* Adds a row for each of the plan's kernels and events. `file` is the source of a user's kernel. */
void counts_measure(count_rows *rows, const struct plan *plan, const char *file);

#endif
