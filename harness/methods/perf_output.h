/* The lines of `perf stat -x ';'` in the C locale. */
#ifndef PERF_OUTPUT_H
#define PERF_OUTPUT_H

#include "papi_component/events/error.h"

#include <errno.h>
#include <stdint.h>

enum perf_line {
    PERF_LINE_COUNT,
    PERF_LINE_OTHER,   /* a message or a metric */
    PERF_LINE_PARTIAL, /* not counted, or an estimate scaled from less than 100% of the time */
    PERF_LINE_REFUSED = -EIO /* not supported, not a count, or not the event that was asked for */
};

enum perf_line perf_output_parse(const char *line, const char *event, int64_t *count,
                                 struct rdpmc_error *error);

#endif
