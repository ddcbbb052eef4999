/* An error: a code, a cause and a remedy. */
#include "error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* By way of a copy, since the arguments may point into `text`. */
#define FORMAT_INTO(text, format)                                                                  \
    do {                                                                                           \
        const int saved_errno = errno;                                                             \
        char fresh[sizeof(text)];                                                                  \
        va_list arguments;                                                                         \
                                                                                                   \
        va_start(arguments, format);                                                               \
        vsnprintf(fresh, sizeof fresh, format, arguments);                                         \
        va_end(arguments);                                                                         \
        memcpy(text, fresh, strlen(fresh) + 1);                                                    \
        errno = saved_errno;                                                                       \
    } while (0)

struct rdpmc_error *rdpmc_error_set(struct rdpmc_error *error, int code, const char *cause, ...)
{
    FORMAT_INTO(error->cause, cause);
    error->code = code;
    error->remedy.advice[0] = error->remedy.command[0] = '\0';
    return error;
}

struct rdpmc_error *rdpmc_error_wrap(struct rdpmc_error *error, int code, const char *cause, ...)
{
    FORMAT_INTO(error->cause, cause);
    error->code = code;
    return error;
}

struct rdpmc_error *rdpmc_error_advise(struct rdpmc_error *error, const char *advice, ...)
{
    FORMAT_INTO(error->remedy.advice, advice);
    return error;
}

struct rdpmc_error *rdpmc_error_command(struct rdpmc_error *error, const char *command, ...)
{
    FORMAT_INTO(error->remedy.command, command);
    return error;
}

struct rdpmc_message rdpmc_error_message(const struct rdpmc_error *error)
{
    const char *advice = error->remedy.advice, *command = error->remedy.command;
    const char *run = *advice ? ", or run '" : "; run '";
    struct rdpmc_message message;

    snprintf(message.text, sizeof message.text, "%s%s%s%s%s%s", error->cause, *advice ? "; " : "",
             advice, *command ? run : "", command, *command ? "'" : "");
    return message;
}
