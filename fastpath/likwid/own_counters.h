/* Under perf_event: each thread's pinned group, with the events that LIKWID would have counted. */
#ifndef LIKWID_OWN_COUNTERS_H
#define LIKWID_OWN_COUNTERS_H

#include "reading.h"

/* Opens the calling thread's, unless they count already or the turn needs none. A failure gets a
 * line on standard error. */
HIDDEN void own_counters_prepare(struct marker_turn turn);

/* Those of all threads. Each closes its own later, since it may be reading them now. */
HIDDEN void own_counters_stop_all(void);

#endif
