/* One line of progress on standard error, if that is a terminal. */
#include "progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PROGRESS_COLUMNS 72

static char shown[PROGRESS_COLUMNS + 1];

void progress_show(const char *format, ...)
{
    char line[sizeof shown];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (!strcmp(line, shown) || !isatty(STDERR_FILENO))
        return;
    fprintf(stderr, "%-*s\r", (int)strlen(shown), line);
    memcpy(shown, line, sizeof shown);
}

void progress_clear(void)
{
    progress_show("%s", "");
}
