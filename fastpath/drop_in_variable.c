/* PAPI_RDPMC_DROP_IN, which turns drop-in mode on or off for both fronts. */
#include "drop_in_variable.h"

#include "notice.h"

#include <stdlib.h>
#include <string.h>

#define VARIABLE "PAPI_RDPMC_DROP_IN"

bool drop_in_variable(bool if_unset)
{
    const char *value = getenv(VARIABLE);

    if (!value || !*value)
        return if_unset;
    if (strcmp(value, "1") != 0 && strcmp(value, "0") != 0)
        notice("drop-in mode is off: " VARIABLE " is '%s', and its values are 1 and 0", value);
    return !strcmp(value, "1");
}
