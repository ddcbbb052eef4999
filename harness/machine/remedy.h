/* What the user can do for a method that does not open, as bits of a mask: it may need several. */
#ifndef REMEDY_H
#define REMEDY_H

#include "papi_component/events/error.h"

enum remedy {
    REMEDY_PARANOID = 1 << 0,
    REMEDY_WATCHDOG = 1 << 1,
    REMEDY_RDPMC = 1 << 2,
    REMEDY_MSR_DRIVER = 1 << 3,
    REMEDY_ROOT = 1 << 4,
    REMEDY_LIKWID = 1 << 5,
    REMEDY_PERF = 1 << 6
};

#define COMMAND_PARANOID "sudo sysctl kernel.perf_event_paranoid=2"
#define COMMAND_NO_WATCHDOG "sudo sysctl kernel.nmi_watchdog=0"

/* Adds the command that installs `packages`, if there are any here. Returns the code. */
int remedy_install(struct rdpmc_error *error, const char *packages);

#endif
