/* A list of events as C strings, such as PolyBench's papi_counters.list. */
#ifndef QUOTED_LIST_H
#define QUOTED_LIST_H

#include "event_list.h"

/* Whether a quote is the first thing after C's comments. */
bool quoted_list_starts(const char *text);

int quoted_list_parse(struct event_list *list, const char *text, struct rdpmc_error *error);

#endif
