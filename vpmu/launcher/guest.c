/* The launcher stays as the program's parent, to remove the overlay afterwards. */
#include "guest.h"

#include "escape.h"
#include "explain.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config.h"

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
#define TOOL_FOLDER "vpmu"
#define TOOL_FILE "vpmu-amd64-linux"
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

static const char *const valgrind_arguments[] = {
    VALGRIND_PROGRAM,       "--tool=vpmu", "--command-line-only=yes", "--quiet",
    "--trace-children=yes", "--vgdb=no",   "--fair-sched=yes",        "--sigill-diagnostics=no",
};

static const int held_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,  SIGUSR1, SIGUSR2,
                                   SIGALRM, SIGABRT, SIGPIPE, SIGWINCH, SIGCHLD};

static sigset_t held, original_mask;
static struct sigaction original_sigchld;

static int check_file(const char *path)
{
    struct stat status;

    if (stat(path, &status))
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    return access(path, R_OK | X_OK) ? errno : 0;
}

static int search_path(const char *name)
{
    const char *folder = getenv("PATH");
    int error = ENOENT;
    char path[PATH_MAX];

    while (folder && *name) {
        const int length = (int)strcspn(folder, ":");

        snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name);

        const int cause = check_file(path);
        if (!cause)
            return 0;
        if (cause == EACCES && access(path, F_OK) == 0)
            error = cause;
        folder = folder[length] ? folder + length + 1 : NULL;
    }
    return error;
}

void guest_require_program(const char *name)
{
    const int error = strchr(name, '/') ? check_file(name) : search_path(name);

    if (error == ENOENT || error == ENOTDIR)
        errx(EXIT_NOT_FOUND, "cannot run '%s': not found; check the name and PATH", escaped(name));
    if (error)
        errx(EXIT_NOT_EXECUTABLE, "cannot run '%s': %s; it must be a readable, executable file",
             escaped(name), strerror(error));
}

void guest_hold_signals(void)
{
    sigemptyset(&held);
    for (size_t i = 0; i < LENGTH(held_signals); i++)
        sigaddset(&held, held_signals[i]);
    sigprocmask(SIG_BLOCK, &held, &original_mask);
    /* Were it ignored, the kernel would discard the program's status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original_sigchld);
}

static void point_valgrind_at_tool(void)
{
    char home[PATH_MAX] = "", path[PATH_MAX + sizeof TOOL_FOLDER + sizeof TOOL_FILE];

    if (readlink("/proc/self/exe", home, sizeof home - 1) < 0)
        err(EXIT_FAILURE, "cannot find myself through /proc/self/exe");
    *strrchr(home, '/') = '\0';
    snprintf(path, sizeof path, "%s/" TOOL_FOLDER "/" TOOL_FILE, home);
    if (access(path, X_OK))
        errx(EXIT_FAILURE, "cannot run %s: %s; build or install it again", path, strerror(errno));
    *strrchr(path, '/') = '\0';
    setenv("VALGRIND_LIB", path, 1);
}

static int create_machine(const struct settings *settings)
{
    const int fd = memfd_create(MACHINE_FILE_NAME, MFD_ALLOW_SEALING);

    if (fd < 0 || pwrite(fd, settings, sizeof *settings, 0) != sizeof *settings)
        err(EXIT_FAILURE, "cannot create the machine's shared memory");
    if (fd > STDERR_FILENO)
        return fd;

    /* It took the place of a closed standard stream. */
    const int moved = fcntl(fd, F_DUPFD, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

/* Valgrind would write its own kind of core file, and the launcher's is of no use. */
static void forbid_core_files(void)
{
    struct rlimit limit;

    getrlimit(RLIMIT_CORE, &limit);
    limit.rlim_cur = 0;
    setrlimit(RLIMIT_CORE, &limit);
}

static _Noreturn void become_valgrind(int machine_fd, char *const command[], pid_t launcher)
{
    char machine_option[sizeof MACHINE_FD_OPTION + 16];
    size_t words = 0, count = LENGTH(valgrind_arguments);

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != launcher)
        _exit(EXIT_FAILURE);
    point_valgrind_at_tool();
    snprintf(machine_option, sizeof machine_option, MACHINE_FD_OPTION "%d", machine_fd);
    while (command[words])
        words++;

    const char **arguments = calloc(count + words + 3, sizeof *arguments);
    if (!arguments)
        err(EXIT_FAILURE, "cannot start Valgrind");
    memcpy(arguments, valgrind_arguments, sizeof valgrind_arguments);
    arguments[count++] = machine_option;
    arguments[count++] = "--";
    memcpy(&arguments[count], command, words * sizeof *command);

    sigaction(SIGCHLD, &original_sigchld, NULL);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    execv(VALGRIND_PROGRAM, (char *const *)arguments);
    errx(EXIT_FAILURE, "cannot run " VALGRIND_PROGRAM ": %s; install valgrind", strerror(errno));
}

int guest_run(const struct settings *settings, char *const command[])
{
    const pid_t launcher = getpid();
    siginfo_t signal;
    int status = 0;

    forbid_core_files();

    const int machine_fd = create_machine(settings);
    const pid_t child = fork();
    if (child < 0) {
        warn("cannot start a process");
        return W_EXITCODE(EXIT_FAILURE, 0);
    }
    if (child == 0)
        become_valgrind(machine_fd, command, launcher);

    /* When the program closes a pipe, the other end must see it. Only the machine stays open. */
    dup2(machine_fd, STDIN_FILENO);
    close(STDOUT_FILENO);
    syscall(SYS_close_range, STDERR_FILENO + 1, UINT_MAX, 0);
    while (waitpid(child, &status, WNOHANG) == 0) {
        /* What the terminal sends has reached the whole process group already. */
        if (sigwaitinfo(&held, &signal) > 0 && signal.si_signo != SIGCHLD &&
            (signal.si_code != SI_KERNEL || signal.si_signo == SIGALRM) && signal.si_pid != child)
            kill(child, signal.si_signo);
    }
    explain_run(STDIN_FILENO);
    return status;
}

_Noreturn void guest_exit_like(int status)
{
    if (WIFSIGNALED(status)) {
        sigset_t fatal;

        sigemptyset(&fatal);
        sigaddset(&fatal, WTERMSIG(status));
        signal(WTERMSIG(status), SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &fatal, NULL);
        raise(WTERMSIG(status));
        exit(128 + WTERMSIG(status));
    }
    exit(WEXITSTATUS(status));
}
