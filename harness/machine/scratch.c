/* The run's temporary folder, and the janitor that removes it. */
#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define REMOVE_ATTEMPTS 50
#define REMOVE_PAUSE_US 20000
#define OPEN_FOLDERS_MAX 16

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
static char folder[PATH_MAX];
static pid_t janitor;
static int to_janitor = -1;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    remove(path);
    return 0;
}

static _Noreturn void be_janitor(int from_program)
{
    pid_t group = 0, told;

    setsid(); /* out of the reach of Ctrl-C */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (descriptor != from_program)
            close(descriptor);
    }
    while (read(from_program, &told, sizeof told) == sizeof told)
        group = told;
    if (group > 0)
        kill(-group, SIGKILL);
    /* A dying process may still create a file. */
    for (int attempt = 0; attempt < REMOVE_ATTEMPTS; attempt++) {
        nftw(folder, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
        if (access(folder, F_OK))
            break;
        usleep(REMOVE_PAUSE_US);
    }
    _exit(0);
}

/* Async-signal-safe. */
static void wait_for_janitor(void)
{
    close(to_janitor);
    to_janitor = -1;
    waitpid(janitor, NULL, 0);
}

static void end_by_signal(int number)
{
    wait_for_janitor();
    signal(number, SIG_DFL);
    raise(number);
}

/* The janitor is born with the ending signals blocked, and keeps them so. */
static int start_janitor(void)
{
    int ends[2];

    if (!mkdtemp(folder))
        return -errno;
    if (pipe2(ends, O_CLOEXEC) || (janitor = fork()) < 0) {
        const int cause = errno;

        rmdir(folder);
        return -cause;
    }
    if (janitor == 0) {
        close(ends[1]);
        be_janitor(ends[0]);
    }
    close(ends[0]);
    to_janitor = ends[1];
    atexit(wait_for_janitor);
    for (size_t i = 0; i < sizeof ending_signals / sizeof ending_signals[0]; i++) {
        if (signal(ending_signals[i], end_by_signal) == SIG_IGN) /* as under nohup */
            signal(ending_signals[i], SIG_IGN);
    }
    return 0;
}

const char *scratch_folder(struct rdpmc_error *error)
{
    const char *wanted = getenv("TMPDIR");
    sigset_t ending, before;
    char parent[PATH_MAX];
    int status;

    if (janitor > 0)
        return folder;
    if (!wanted || !*wanted)
        wanted = "/tmp";
    sigemptyset(&ending);
    for (size_t i = 0; i < sizeof ending_signals / sizeof ending_signals[0]; i++)
        sigaddset(&ending, ending_signals[i]);
    sigprocmask(SIG_BLOCK, &ending, &before);
    if (!realpath(wanted, parent))
        status = -errno;
    else if (snprintf(folder, sizeof folder, "%s/pmc-compare.XXXXXX", parent) >= (int)sizeof folder)
        status = -ENAMETOOLONG;
    else
        status = start_janitor();
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (status)
        return rdpmc_fail(error, NULL, "cannot make a temporary folder in %s: %s; set TMPDIR",
                          wanted, strerror(-status));
    return folder;
}

void scratch_guard_group(pid_t group)
{
    if (write(to_janitor, &group, sizeof group) != sizeof group)
        return; /* the worker's parent-death signal is still there */
}
