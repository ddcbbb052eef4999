/* Follows which events and options each of PAPI's event sets has. */
#ifndef REPLAY_SETS_H
#define REPLAY_SETS_H

#include "replay_state.h"

/* A record of a kind before AUDIT_START. */
void sets_take_change(struct replay *replay, struct audited_process *process,
                      const struct audit_record *record, const char *text);

/* After fork. The child's sets do not run. */
void sets_inherit(struct audited_process *child, const struct audited_process *parent);

#endif
