/* PAPI's code for 0 or a negative errno. The codes are the same in every version of PAPI. */
#ifndef RDPMC_CODES_H
#define RDPMC_CODES_H

#include "../papi_rdpmc.h"

#include <errno.h>

static inline int rdpmc_papi_code(int status)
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

#endif
