/* Decides whether the front can serve a set, and from PAPI's account of it, how. */
#ifndef PLAN_H
#define PLAN_H

#include "hot_set.h"

enum hot_kind plan_kind_of_component(int component);

/* For a stopped set with events, whose mode is HOT_UNKNOWN. It becomes HOT_STOPPED; or, with the
 * cause in `error`, HOT_PASSED_ON. */
void plan_make(int set, struct hot_set *hot, struct rdpmc_error *error);

/* Frees the counters of a served set, running or not. Its mode becomes HOT_UNKNOWN. */
void plan_drop(struct hot_set *hot);

#endif
