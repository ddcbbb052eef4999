/* An audit's misses in callgrind's format, for KCachegrind and callgrind_annotate. */
#ifndef CALLGRIND_H
#define CALLGRIND_H

#include "result/audit_rows.h"

/* The rows are by line and datum. `command` ends with NULL. */
void callgrind_write(GString *out, miss_rows rows, char *const *command);

#endif
