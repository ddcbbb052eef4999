/* Where a report goes: standard output (an empty path), a device or pipe, or a file. */
#ifndef REPORT_DESTINATION_H
#define REPORT_DESTINATION_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include "rdpmc_error.h"

/* Expands %h, %r and %%. */
int destination_expand(char path[PATH_MAX], const char *pattern, int64_t rank,
                       struct rdpmc_error *error);

/* Whether a write can be expected to work. Creates nothing. */
int destination_check(const char *path, struct rdpmc_error *error);

int destination_write(const char *path, const char *bytes, size_t length,
                      struct rdpmc_error *error);

#endif
