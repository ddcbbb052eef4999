/* A name from Fortran, within PAPI's limit. */
#ifndef FORTRAN_NAME_H
#define FORTRAN_NAME_H

#include "behind.h"
#include "fastpath/fortran_text.h"

typedef void fortran_region_call(const char *name, int *check, int length);
PAPI_RDPMC_API fortran_region_call papif_hl_region_begin_, papif_hl_region_end_;

struct fortran_name {
    char text[PAPI_MAX_STR_LEN];
};

/* As PAPI takes it: cut to its limit, and without the padding. */
PAPI_RDPMC_INLINE size_t fortran_length(const char *name, int length)
{
    const size_t kept =
        fortran_trimmed(name, length < PAPI_MAX_STR_LEN ? length : PAPI_MAX_STR_LEN);

    return kept - (kept == PAPI_MAX_STR_LEN);
}

PAPI_RDPMC_INLINE struct fortran_name fortran_name(const char *name, int length)
{
    const size_t kept = fortran_length(name, length);
    struct fortran_name copy;

    for (size_t i = 0; i < kept; i++)
        copy.text[i] = name[i];
    copy.text[kept] = '\0';
    return copy;
}

#endif
