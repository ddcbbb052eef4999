/* Whether the process is in drop-in mode. */
#include "drop_in.h"

#include "behind.h"
#include "fastpath/drop_in_variable.h"
#include "fastpath/notice.h"

#include <pthread.h>

static bool is_on;

static void read_variable(void)
{
    is_on = !behind_has_front() && drop_in_variable(behind_wants_drop_in());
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
