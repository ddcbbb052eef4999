/* Between the fast regions and the rest of PAPI's high-level API. */
#ifndef HIGH_LEVEL_H
#define HIGH_LEVEL_H

#include "region_log.h"

/* Has PAPI start the thread's events unless they run. Afterwards the thread's line either has a
 * log, or leaves the regions to PAPI, which has then begun this one. */
int high_level_start(const char *name);

/* The calling thread's. */
struct region_log *high_level_log(void);

/* False once a fault in any thread has shut the API down. */
bool high_level_is_active(void);

#endif
