/* The virtual PMU's traces of windows, summed by function and by library. */
#ifndef TRACE_H
#define TRACE_H

#include "rdpmc_error.h"

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

/* Sets "results", "objects" and "lines" from the last trace of exactly `instructions`. */
int trace_summarise(json_t *document, FILE *traces, uint64_t instructions,
                    struct rdpmc_error *error);

#endif
