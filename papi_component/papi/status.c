/* Errors in PAPI's terms, and the text of each thread's last one. */
#include "status.h"

#include "papi_internal.h"

__thread struct rdpmc_error rdpmc_last_error;

const char *papi_rdpmc_last_error(void)
{
    static __thread struct rdpmc_message message;

    message = rdpmc_error_message(&rdpmc_last_error);
    return message.text;
}

int rdpmc_report(int status)
{
    if (status == 0)
        return PAPI_OK;
    PAPIERROR("rdpmc: %s", papi_rdpmc_last_error());
    return rdpmc_papi_code(status);
}
