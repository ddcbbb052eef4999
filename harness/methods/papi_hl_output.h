/* The JSON file that PAPI's high-level API writes at exit. */
#ifndef PAPI_HL_OUTPUT_H
#define PAPI_HL_OUTPUT_H

#include "papi_component/events/error.h"

#include <jansson.h>
#include <stdint.h>

/* The count of `event` in the main thread's region number `region`. PAPI drops an event that it
 * does not know, or counts its defaults instead; both are errors here. */
int papi_hl_output_count(const json_t *document, uint64_t region, const char *event, int64_t *count,
                         struct rdpmc_error *error);

#endif
