/* A string from Fortran, which pads it with spaces and passes its length last. */
#ifndef FORTRAN_TEXT_H
#define FORTRAN_TEXT_H

#include "papi_component/papi_rdpmc_page.h"

#include <stdlib.h>
#include <string.h>

typedef void fortran_call(const char *text, int length);

PAPI_RDPMC_INLINE size_t fortran_trimmed(const char *text, int length)
{
    size_t kept = length > 0 ? (size_t)length : 0;

    while (kept && text[kept - 1] == ' ')
        kept--;
    return kept;
}

/* Evaluates the expression with `copy`, the same string for C. */
#define WITH_C_STRING(text, length, expression)                                                    \
    do {                                                                                           \
        char *copy = strndup(text, fortran_trimmed(text, length));                                 \
                                                                                                   \
        if (copy)                                                                                  \
            (expression);                                                                          \
        free(copy);                                                                                \
    } while (0)

#endif
