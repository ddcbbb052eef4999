/* Pairs the calls that read counters into runs of regions. */
#ifndef REPLAY_WINDOWS_H
#define REPLAY_WINDOWS_H

#include "replay_state.h"

/* Each takes the records of its part of enum audit_kind; the first those from AUDIT_START on. */
void windows_take_low_level(struct replay *replay, struct replayed_thread *thread,
                            const struct audit_record *record);
void windows_take_high_level(struct replay *replay, struct replayed_thread *thread,
                             const struct audit_record *record, const char *name);
void windows_take_marker(struct replay *replay, struct replayed_thread *thread,
                         const struct audit_record *record, const char *name);

#endif
