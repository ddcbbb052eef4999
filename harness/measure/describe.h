/* Fills the parts of a result that say where and how it was measured. */
#ifndef DESCRIBE_H
#define DESCRIBE_H

#include "plan.h"
#include "result/result.h"

/* The origin and the host: of counts, or of figures that come from the clock alone. */
void describe_source(struct result *result, const struct session *session);
void describe_clock(struct result *result, const struct session *session);

/* The source, the versions and the options. */
void describe_session(struct result *result, const struct session *session,
                      const struct settings *settings);

/* All that, and the kernels, the events and notes on them. */
void describe_plan(struct result *result, const struct plan *plan);

#endif
