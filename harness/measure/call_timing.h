/* Nanoseconds and L1 lines lost for each API call, on the real CPU by the clock alone. */
#ifndef CALL_TIMING_H
#define CALL_TIMING_H

#include "result/result.h"
#include "session.h"

/* Sets the origin, host, notes and calls. `brief` takes a third of the time, and leaves out the
 * calls that cannot run here. -ENODEV on the virtual PMU. */
int call_timing_measure(struct result *result, const struct session *session,
                        const struct settings *settings, bool brief, struct rdpmc_error *error);

#endif
