/* Tells the user, on standard error, what a program's return codes would not. */
#include "notice.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void notice(const char *format, ...)
{
    char text[1536];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *byte = text; *byte; byte++) {
        if (*byte < ' ' || *byte > '~')
            *byte = '?';
    }
    dprintf(STDERR_FILENO, "papi-rdpmc: %s\n", text);
}
