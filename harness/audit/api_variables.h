/* The variables by which PAPI's high-level calls and LIKWID's markers get their events, and those
 * that keep threads from spinning. */
#ifndef API_VARIABLES_H
#define API_VARIABLES_H

#include "events/event_list.h"

#include <sched.h>

/* Refuses what those cannot be asked for. */
int api_check_events(const struct event_list *chosen, struct rdpmc_error *error);

struct api_choice {
    const struct event_list *events;
    bool overrides; /* the events that the environment names */
    const cpu_set_t *cpus;
    const char *scratch;
};

/* Adds what likwid-perfctr -m would set, and PAPI_EVENTS. Gives the terms for which LIKWID has no
 * counter left. */
text_list api_set_variables(char ***environment, const struct api_choice *choice);

#endif
