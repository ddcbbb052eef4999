/* What Linux programs for perf's generic events. */
#ifndef GENERIC_CODES_H
#define GENERIC_CODES_H

#include "papi_component/events/event.h"

/* 0 if the event is not generic, or Linux has no one code for it on this core. */
uint64_t generic_code(const struct rdpmc_event *event, const struct rdpmc_core *core);

#endif
