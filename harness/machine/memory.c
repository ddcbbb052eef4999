/* Ends the program when memory runs out. */
#include "memory.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

void memory_exhausted(void)
{
    static const char message[] = "pmc-compare: out of memory; ask for fewer rows, repetitions or "
                                  "files, or raise the limit of 'ulimit -v'\n";

    TEMP_FAILURE_RETRY(write(STDERR_FILENO, message, sizeof message - 1));
    _exit(EXIT_FAILURE);
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message,
                          gpointer unused)
{
    if (errno == ENOMEM)
        memory_exhausted();
    g_log_default_handler(domain, level, message, unused);
}

/* GLib aborts without a word to its log when it lacks the memory even for the message. */
static void on_abort(int number)
{
    if (errno == ENOMEM) /* NOLINT(bugprone-signal-handler): POSIX lets a handler read errno */
        memory_exhausted();
    signal(number, SIG_DFL);
    raise(number);
}

void memory_watch(void)
{
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                      on_glib_error, NULL);
    signal(SIGABRT, on_abort);
}
