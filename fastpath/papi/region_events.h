/* The events of PAPI's high-level regions, chosen from PAPI_EVENTS as PAPI chooses them. */
#ifndef REGION_EVENTS_H
#define REGION_EVENTS_H

#include "hot_set.h"

struct region_events {
    uint32_t count;
    char *names[RDPMC_GROUP_MAX];
    enum hot_kind kind;
    const char *obstacle; /* why the front cannot record them; or NULL */
};

/* PAPI leaves out in silence what it cannot count. This prints a line for each, with the cause. */
void region_events_choose(struct region_events *events);

#endif
