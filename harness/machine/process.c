/* Starts programs from an argument vector. */
#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* posix_spawn has no PR_SET_PDEATHSIG, and under Valgrind it does not report a failed exec. */
static _Noreturn void become(const struct process *process, int report)
{
    int moved[PROCESS_DESCRIPTORS_MAX];

    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    if (process->own_group)
        setpgid(0, 0);
    /* Out of the way first: a descriptor may sit on another's target number. */
    const int moved_report = fcntl(report, F_DUPFD_CLOEXEC, PROCESS_DESCRIPTORS_MAX);
    bool ready = moved_report >= 0;

    report = ready ? moved_report : report;
    for (size_t i = 0; ready && i < process->descriptor_count; i++) {
        moved[i] = fcntl(process->descriptors[i], F_DUPFD_CLOEXEC, PROCESS_DESCRIPTORS_MAX);
        ready = moved[i] >= 0;
    }
    for (size_t i = 0; ready && i < process->descriptor_count; i++)
        dup2(moved[i], (int)i);
    if (ready && (!process->folder || chdir(process->folder) == 0))
        execvpe(process->argv[0], (char *const *)process->argv,
                process->environment ? (char *const *)process->environment : environ);

    const int cause = errno;
    _exit(write(report, &cause, sizeof cause) == sizeof cause ? 127 : 126);
}

int process_explain(int cause, const char *program, struct rdpmc_error *error)
{
    rdpmc_error_set(error, -cause, "cannot start %s: %s", program, strerror(cause));
    return cause == EMFILE ? rdpmc_advise(error, "raise 'ulimit -n'") : -cause;
}

int process_check_descriptors(int needed, struct rdpmc_error *error)
{
    const long limit = sysconf(_SC_OPEN_MAX);
    int unused = 0;

    for (int descriptor = 0; descriptor < limit && unused < needed; descriptor++)
        unused += fcntl(descriptor, F_GETFD) < 0;
    if (unused == needed)
        return 0;
    rdpmc_error_set(error, -EMFILE, "too few file descriptors: %d are free, and %d are needed",
                    unused, needed);
    return rdpmc_advise(error, "raise 'ulimit -n'");
}

pid_t process_start(const struct process *process, struct rdpmc_error *error)
{
    int report[2], cause = 0;

    if (pipe2(report, O_CLOEXEC))
        return process_explain(errno, process->argv[0], error);

    const pid_t pid = fork();
    if (pid == 0)
        become(process, report[1]);
    if (pid < 0)
        cause = errno;
    close(report[1]);
    if (pid > 0 && TEMP_FAILURE_RETRY(read(report[0], &cause, sizeof cause)) > 0)
        process_wait(pid);
    close(report[0]);
    return cause ? process_explain(cause, process->argv[0], error) : pid;
}

int process_wait(pid_t pid)
{
    int status = 0;

    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}
