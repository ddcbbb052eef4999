/* Writes results in the format and to the place that the user chose. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include "format.h"

struct output {
    const struct format *format;
    const char *path; /* NULL for standard output */
    bool detail;
};

/* "table, csv, ..." */
const char *output_format_names(void);

/* Call this before measuring. It picks the format (the one named, else the path's extension, else
 * table), expands %h, %r and %% in the path, and checks that the file can be written without
 * creating it. Either string may be NULL. */
int output_prepare(struct output *output, const char *format, const char *path,
                   struct rdpmc_error *error);

/* More than one result is only for a format that joins their rows. */
int output_write(const struct output *output, struct result *const *results, size_t count,
                 struct rdpmc_error *error);

#endif
