/* PAPI_RDPMC_DROP_IN, which turns drop-in mode on or off for both fronts. */
#ifndef DROP_IN_VARIABLE_H
#define DROP_IN_VARIABLE_H

#include <stdbool.h>

/* Any other value than 1 and 0 means off, and gets a line on standard error. */
bool drop_in_variable(bool if_unset);

#endif
