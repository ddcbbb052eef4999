/* An error's text, carried beside a negative errno. */
#include "rdpmc_error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

void rdpmc_error_format(struct rdpmc_error *error, const char *format, ...)
{
    const int saved_errno = errno;
    struct rdpmc_error fresh;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    va_end(arguments);
    *error = fresh;
    errno = saved_errno;
}
