/* Whether the process is in drop-in mode, in which the front also serves sets of PAPI's perf_event
 * component. */
#ifndef DROP_IN_H
#define DROP_IN_H

#include <stdbool.h>

bool drop_in_is_on(void);

/* In drop-in mode, tells the user that `what` is left to PAPI, and why. */
void drop_in_decline(const char *what, const char *cause);

#endif
