/* Whether the process is in drop-in mode. */
#include "drop_in.h"

#include "behind.h"
#include "fastpath/notice.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE "PAPI_RDPMC_DROP_IN"

static bool is_on;

static void read_variable(void)
{
    const char *value = getenv(VARIABLE);

    if (behind_has_front())
        return;
    is_on = value && *value ? !strcmp(value, "1") : behind_wants_drop_in();
    if (!is_on && value && *value && strcmp(value, "0") != 0)
        notice("drop-in mode is off: " VARIABLE " is '%s', and its values are 1 and 0", value);
}

bool drop_in_is_on(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_variable);
    return is_on;
}

void drop_in_decline(const char *what, const char *cause)
{
    if (drop_in_is_on())
        notice("%s left to stock PAPI: %s", what, cause);
}

/* `audit` knows a library with the front by this name. */
PAPI_RDPMC_API void papi_rdpmc_front(void);
void papi_rdpmc_front(void)
{
}
