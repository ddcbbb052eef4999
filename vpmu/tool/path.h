/* System calls that name a file: those that describe or control the PMU go to the launcher's
 * overlay instead of the host's. */
#ifndef VPMU_PATH_H
#define VPMU_PATH_H

#include "core.h"

/* PASS_ON for other files, and for other system calls. */
int64_t path_serve(uint64_t number, const uint64_t arguments[6]);

#endif
