/* Runs gnuplot. Its streams are files in memory: they cannot block, and leave nothing behind. */
#include "config.h"

#include "gnuplot.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "machine/process.h"

#define STREAMS 3

static char *read_back(int descriptor)
{
    const off_t length = lseek(descriptor, 0, SEEK_END);
    char *text = length < 0 ? NULL : calloc((size_t)length + 1, 1);

    if (text && pread(descriptor, text, (size_t)length, 0) != length) {
        free(text);
        return NULL;
    }
    return text;
}

/* Returns the wait status, or a negative errno. */
static int run(const int streams[STREAMS], struct rdpmc_error *error)
{
    /* Without the user's ~/.gnuplot, which could restyle the chart or send it elsewhere. */
    static const char *const arguments[] = {"gnuplot", "--default-settings", NULL};
    const struct process process = {
        .argv = arguments, .descriptors = streams, .descriptor_count = STREAMS};
    const pid_t child = process_start(&process, error);

    return child < 0 ? child : process_wait(child);
}

static void explain_failure(int status, int messages, struct rdpmc_error *error)
{
    if (status == -ENOENT) {
        rdpmc_error_format(error, "gnuplot is not on the PATH; " GNUPLOT_REMEDY);
        return;
    }
    if (status < 0) {
        rdpmc_error_format(error, "cannot run gnuplot: %s", strerror(-status));
        return;
    }

    /* gnuplot echoes the command, and then says what is wrong with it. */
    char *text = read_back(messages), *rest = text;
    const char *last = "no message";
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (line[strspn(line, " \t")])
            last = line + strspn(line, " \t");
    rdpmc_error_format(error, "gnuplot failed (%.200s); version 5 or later is needed", last);
    free(text);
}

char *gnuplot_run(const char *script, struct rdpmc_error *error)
{
    const size_t length = strlen(script);
    int streams[STREAMS], status = 0;
    char *drawing = NULL;

    for (int i = 0; i < STREAMS; i++) {
        streams[i] = memfd_create("gnuplot", MFD_CLOEXEC);
        if (streams[i] < 0)
            status = -errno;
    }
    if (status == 0 && pwrite(streams[STDIN_FILENO], script, length, 0) != (ssize_t)length)
        status = -ENOMEM;
    if (status == 0)
        status = run(streams, error);
    if (status == 0 && !(drawing = read_back(streams[STDOUT_FILENO])))
        status = -ENOMEM;
    if (status != 0)
        explain_failure(status, streams[STDERR_FILENO], error);
    for (int i = 0; i < STREAMS; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return drawing;
}
