/* PAPI's high-level API leaves out in silence what it cannot count. This tells the user. */
#ifndef DROPPED_EVENTS_H
#define DROPPED_EVENTS_H

#include <stdbool.h>

/* One line for each event of PAPI_EVENTS that is not counted, with the cause. */
void dropped_events_report(bool (*is_counted)(const char *name));

#endif
