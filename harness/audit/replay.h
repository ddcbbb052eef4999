/* Follows a program by the virtual PMU's records of it. */
#ifndef REPLAY_H
#define REPLAY_H

#include "replay_state.h"

/* `chosen` must outlast it. `papi_events` is the program's PAPI_EVENTS. */
void replay_open(struct replay *replay, const struct event_list *chosen, const char *papi_events);
void replay_take(struct replay *replay, const struct audit_record *record);

/* After the last record. It finishes `table`, which without a region gets the whole program. */
void replay_finish(struct replay *replay);
void replay_close(struct replay *replay);

#endif
