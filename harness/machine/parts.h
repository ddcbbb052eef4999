/* The programs that belong beside this one, and why one is not there. */
#ifndef PARTS_H
#define PARTS_H

#include "papi_component/events/error.h"

#define DIRECT_WORKER "worker-direct" /* it links no library, and does the jobs of no method */
#define LIKWID_WORKER "worker-likwid"
#define LIKWID_LISTER "likwid-events" /* it is there if LIKWID's worker is */
#define VPMU_PROGRAM "pmc-vpmu"

/* -ENOENT if it is missing. */
int part_check(const char *program, struct rdpmc_error *error);

#endif
