/* Errors in PAPI's terms, and the text of each thread's last one. */
#ifndef RDPMC_STATUS_H
#define RDPMC_STATUS_H

#include "../events/error.h"
#include "codes.h"

extern __thread struct rdpmc_error rdpmc_last_error;

/* PAPI's code for the status. It prints the last error if the user asked for that, by
 * PAPI_set_debug or PAPI_VERBOSE. */
int rdpmc_report(int status);

#endif
