/* The event that PAPI's perf_event component opens for a native name. */
#ifndef ENCODING_H
#define ENCODING_H

#include "papi_component/counters/set.h"

/* It fails, with words that fit "the set is left to PAPI:", for an event that it cannot count just
 * as PAPI would. */
rdpmc_set_parser encoding_parse;

#endif
