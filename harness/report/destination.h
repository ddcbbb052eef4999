/* Where a report goes: standard output (a NULL path), a device or pipe, or a file. */
#ifndef DESTINATION_H
#define DESTINATION_H

#include "papi_component/events/error.h"

#include <glib.h>

/* Expands %h, %r and %%. */
int destination_expand(const char **path, const char *pattern, struct rdpmc_error *error);

/* Whether a write can be expected to work. Creates nothing. */
int destination_check(const char *path, struct rdpmc_error *error);

/* Refuses to replace a file that the command reads. `option` is the one that names the path. */
int destination_check_input(const char *path, const char *option, const char *input,
                            struct rdpmc_error *error);

/* A regular file is replaced atomically, and no signal leaves a part of it behind. */
int destination_write(const char *path, const GString *bytes, struct rdpmc_error *error);

#endif
