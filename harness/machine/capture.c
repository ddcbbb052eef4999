/* The program's streams are files in memory: they cannot block, and leave nothing behind. */
#include "capture.h"

#include "text/text.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define STREAMS 3
#define LINE_BYTES_MAX 200

static char *read_end(int descriptor, off_t bytes_max)
{
    const off_t size = MAX(lseek(descriptor, 0, SEEK_END), 0), length = MIN(size, bytes_max);
    char *text = g_malloc0((size_t)length + 1);

    if (pread(descriptor, text, (size_t)length, size - length) != length)
        text[0] = '\0';
    return text;
}

const char *capture_last_line(int descriptor)
{
    g_autofree char *end = g_strchomp(read_end(descriptor, LINE_BYTES_MAX));
    char *newline = strrchr(end, '\n');

    return text_printable(g_strchug(newline ? newline : end), "");
}

int capture_run(struct capture *capture, const char *const *argv, const char *const *environment,
                const char *input, struct rdpmc_error *error)
{
    int streams[STREAMS];
    pid_t pid = 0;

    for (int i = 0; i < STREAMS; i++) {
        streams[i] = memfd_create("stream", MFD_CLOEXEC);
        if (streams[i] < 0 ||
            (i == STDIN_FILENO && pwrite(streams[i], input, strlen(input), 0) < 0))
            pid = process_explain(errno, argv[0], error);
    }
    if (!pid)
        pid = process_start(&(struct process){.argv = argv,
                                              .environment = environment,
                                              .descriptors = streams,
                                              .descriptor_count = STREAMS},
                            error);
    if (pid > 0) {
        capture->wait_status = process_wait(pid);

        g_autofree char *output = read_end(streams[STDOUT_FILENO], G_MAXINT32);
        capture->output = text_intern(output);
        capture->complaint = capture_last_line(streams[STDERR_FILENO]);
    }
    for (int i = 0; i < STREAMS; i++)
        close(streams[i]);
    return MIN(pid, 0);
}
