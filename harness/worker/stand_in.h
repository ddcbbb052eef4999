/* A stand-in for the counters of a CPU without a PMU, so that unmodified libraries can be timed.
 * They run their usual code and touch their usual lines, but what they read is no count. */
#ifndef STAND_IN_H
#define STAND_IN_H

#include "papi_component/events/error.h"

/* Hardware events that are opened between these two get the stand-in, for as long as they last. */
int stand_in_begin(struct rdpmc_error *error);
void stand_in_end(void);

#endif
