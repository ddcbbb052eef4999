/* Says why a program that belongs beside this one is not there. */
#ifndef PARTS_H
#define PARTS_H

#include "rdpmc_error.h"

#include <stdbool.h>

#define LIKWID_WORKER "worker-likwid"
#define VPMU_PROGRAM "pmc-vpmu"

/* If so, `cause` tells why and what to do. */
bool part_is_missing(const char *program, struct rdpmc_error *cause);

#endif
