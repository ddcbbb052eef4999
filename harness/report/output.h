/* Writes a result document in the format and to the place that the user chose.
 *
 * The functions return 0, -EINVAL for wrong usage or input, or another negative errno for a
 * failed write. They never print an error or exit. docs/result-format.md describes the document. */
#ifndef REPORT_OUTPUT_H
#define REPORT_OUTPUT_H

#include <jansson.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include "rdpmc_error.h"

/* The document's "format". It grows only when an older reader would misread a newer file. */
#define RESULT_FORMAT 1

struct format;

struct output {
    const struct format *format;
    char path[PATH_MAX]; /* empty for standard output */
};

/* Call this before measuring. It picks the format (the one named, else the path's extension, else
 * table), expands %h, %r and %% in the path, and checks that the file can be written without
 * creating it. Either string may be NULL. */
int output_prepare(struct output *output, const char *format, const char *path,
                   struct rdpmc_error *error);

/* A regular file is replaced atomically, and no signal leaves a part of it behind. */
int output_write(const struct output *output, json_t *document, struct rdpmc_error *error);

/* Draws one saved result as its command did, or several side by side. */
int output_write_saved(const struct output *output, char *const *paths, size_t count,
                       struct rdpmc_error *error);

/* This process's MPI or Slurm rank, or -1. */
int64_t output_rank(void);

#endif
