/* A running PAPI event set of a job's events, and PAPI_read on it, for whichever libpapi the
 * worker is linked with. */
#ifndef PAPI_SET_H
#define PAPI_SET_H

#include "method.h"

extern int papi_set;
extern uint32_t papi_set_events;

/* On the rdpmc component, or on PAPI's own perf_event component. */
int papi_set_open(const struct job *job, bool component, struct rdpmc_error *error);
void papi_set_close(void);

/* For the methods on PAPI's own component. */
uint32_t papi_set_remedies(const struct job *job);

/* The window between two PAPI_read calls. A failed call counts as lost. */
enum verdict papi_set_measure(const struct trial *trial, int64_t *counts,
                              struct rdpmc_error *error);
void papi_set_call(void);

void papi_print_library(void);

/* From the method on the rdpmc component: the last error's cause, where PAPI has only a code. */
extern const char *(*papi_set_cause)(void);

#endif
