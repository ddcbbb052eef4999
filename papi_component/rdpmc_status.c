/* Errors in PAPI's terms, and the text of each thread's last one. */
#include "rdpmc_status.h"

#include "papi_rdpmc.h"

#include "papi_internal.h"

#include <errno.h>

__thread struct rdpmc_error rdpmc_last_error;

const char *papi_rdpmc_last_error(void)
{
    static __thread struct rdpmc_message message;

    message = rdpmc_error_message(&rdpmc_last_error);
    return message.text;
}

int rdpmc_papi_code(int status)
{
    static const struct {
        int status, code;
    } codes[] = {
        {0, PAPI_OK},           {-ENOENT, PAPI_ENOEVNT},  {-EINVAL, PAPI_EINVAL},
        {-EACCES, PAPI_EPERM},  {-ENOMEM, PAPI_ENOMEM},   {-EOPNOTSUPP, PAPI_ENOSUPP},
        {-EBUSY, PAPI_ECNFLCT}, {-ENOSPC, PAPI_ECNFLCT},  {-ESTALE, PAPI_ECLOST},
        {-E2BIG, PAPI_ECOUNT},  {-ENODATA, PAPI_ECNFLCT},
    };

    for (size_t i = 0; i < sizeof codes / sizeof codes[0]; i++) {
        if (codes[i].status == status)
            return codes[i].code;
    }
    return PAPI_ESYS;
}

int rdpmc_report(int status)
{
    if (status == 0)
        return PAPI_OK;
    PAPIERROR("rdpmc: %s", papi_rdpmc_last_error());
    return rdpmc_papi_code(status);
}

int rdpmc_refuse(const char *feature)
{
    return rdpmc_report(rdpmc_advise(
        rdpmc_error_set(&rdpmc_last_error, -EOPNOTSUPP, "%s is not possible with rdpmc", feature),
        "use the perf_event component"));
}
