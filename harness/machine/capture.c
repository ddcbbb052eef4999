/* The program's streams are files in memory: they cannot block, and leave nothing behind. */
#include "capture.h"

#include "text/text.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define STREAMS 3
#define LINE_WIDTH_MAX 300
#define TEXT_BYTES_MAX 4096
#define ERRORS_BYTES_MAX 65536

static char *read_start(int descriptor, off_t bytes_max)
{
    const off_t length = CLAMP(lseek(descriptor, 0, SEEK_END), 0, bytes_max);
    char *text = g_malloc0((size_t)length + 1);

    if (pread(descriptor, text, (size_t)length, 0) != length)
        text[0] = '\0';
    return text;
}

const char *capture_last_line(int descriptor)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, false, NULL);
    const char *text = file ? g_mapped_file_get_contents(file) : NULL;
    size_t end = text ? g_mapped_file_get_length(file) : 0;

    while (end && g_ascii_isspace(text[end - 1]))
        end--;
    if (!end)
        return "";

    const char *newline = memrchr(text, '\n', end), *start = newline ? newline + 1 : text;
    g_autofree char *line = g_strndup(start, MIN((size_t)(text + end - start), TEXT_BYTES_MAX));
    return text_shorten(text_printable(g_strchug(line), ""), LINE_WIDTH_MAX);
}

const char *capture_first_lines(int descriptor)
{
    g_autofree char *start = read_start(descriptor, TEXT_BYTES_MAX);

    return text_printable(g_strchomp(start), "\n\t");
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

        g_autofree char *output = read_start(streams[STDOUT_FILENO], G_MAXINT32);
        g_autofree char *errors = read_start(streams[STDERR_FILENO], ERRORS_BYTES_MAX);
        capture->output = text_intern(output);
        capture->errors = text_intern(errors);
        capture->complaint = capture_last_line(streams[STDERR_FILENO]);
    }
    for (int i = 0; i < STREAMS; i++)
        close(streams[i]);
    return MIN(pid, 0);
}
