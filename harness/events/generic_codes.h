/* What Linux programs for perf's generic events. */
#ifndef GENERIC_CODES_H
#define GENERIC_CODES_H

#include "papi_component/events/core.h"

/* `name` is as rdpmc_generic_name gives it. 0 if that is NULL, or Linux has no one code for it on
 * this core. */
uint64_t generic_code(const char *name, const struct rdpmc_core *core);

#endif
