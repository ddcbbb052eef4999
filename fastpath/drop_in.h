/* Drop-in mode: the fast path for sets of PAPI's perf_event component. PAPI still encodes and opens
 * the events, so they are exactly stock PAPI's; only reading and resetting them is ours.
 * Outside that mode, these functions do nothing. */
#ifndef DROP_IN_H
#define DROP_IN_H

#include "hot_set.h"

/* Once, after PAPI's initialisation and before its first set. */
void drop_in_set_up(void);

bool drop_in_is_on(void);

void drop_in_before_option(EventSetInfo_t *info, int option, const PAPI_option_t *value);
void drop_in_after_removal(EventSetInfo_t *info);
void drop_in_before_start(EventSetInfo_t *info);

/* Decides whether the set is served until its next start. If not, it tells the user. */
void drop_in_after_start(EventSetInfo_t *info);

bool drop_in_serves(const EventSetInfo_t *info);

/* False unless the set is served, and counts the calling thread. */
bool drop_in_find_source(const EventSetInfo_t *info, struct hot_source *source);

#endif
