/* Errors in PAPI's terms, and the text of each thread's last one. */
#ifndef RDPMC_STATUS_H
#define RDPMC_STATUS_H

#include "rdpmc_error.h"

extern __thread struct rdpmc_error rdpmc_last_error;

/* PAPI's code for 0 or a negative errno. */
int rdpmc_papi_code(int status);

/* The same; it also prints the last error if the user asked, by PAPI_set_debug or PAPI_VERBOSE. */
int rdpmc_report(int status);

/* Reports a feature of PAPI that the component lacks. */
int rdpmc_refuse(const char *feature);

#endif
