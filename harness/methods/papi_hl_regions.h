/* PAPI_hl_region_begin and _end around a window, for whichever libpapi the worker is linked with.
 */
#ifndef PAPI_HL_REGIONS_H
#define PAPI_HL_REGIONS_H

#include "method.h"

#define PAPI_HL_TIMED_CALLS_MAX 20000 /* each takes memory until exit */

/* On the rdpmc component, or on PAPI's own perf_event component. */
int papi_hl_open(const struct job *job, bool component, struct rdpmc_error *error);

enum verdict papi_hl_measure(const struct trial *trial, int64_t *counts, struct rdpmc_error *error);
int papi_hl_resolve(int64_t *counts, struct rdpmc_error *error);
void papi_hl_call(void);

#endif
