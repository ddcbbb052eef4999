/* Starts programs from an argument vector. */
#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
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
    report = fcntl(report, F_DUPFD_CLOEXEC, PROCESS_DESCRIPTORS_MAX);
    for (size_t i = 0; i < process->descriptor_count; i++)
        moved[i] = fcntl(process->descriptors[i], F_DUPFD_CLOEXEC, PROCESS_DESCRIPTORS_MAX);
    for (size_t i = 0; i < process->descriptor_count; i++)
        dup2(moved[i], (int)i);
    if (!process->folder || chdir(process->folder) == 0)
        execvpe(process->argv[0], (char *const *)process->argv,
                process->environment ? (char *const *)process->environment : environ);

    const int cause = errno;
    _exit(write(report, &cause, sizeof cause) == sizeof cause ? 127 : 126);
}

pid_t process_start(const struct process *process, struct rdpmc_error *error)
{
    int report[2], cause = 0;

    if (pipe2(report, O_CLOEXEC))
        return rdpmc_fail(error, -EIO, "cannot start %s: %s", process->argv[0], strerror(errno));

    const pid_t pid = fork();
    if (pid == 0)
        become(process, report[1]);
    if (pid < 0)
        cause = errno;
    close(report[1]);
    if (pid > 0 && TEMP_FAILURE_RETRY(read(report[0], &cause, sizeof cause)) > 0)
        process_wait(pid);
    close(report[0]);
    return cause
               ? rdpmc_fail(error, -cause, "cannot start %s: %s", process->argv[0], strerror(cause))
               : pid;
}

int process_wait(pid_t pid)
{
    int status = 0;

    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

bool process_first_line(const char *const *argv, const char *const *environment, char *line,
                        size_t size)
{
    struct rdpmc_error ignored;
    int output[2];

    line[0] = '\0';
    if (pipe2(output, O_CLOEXEC))
        return false;

    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC),
              descriptors[] = {nothing, output[1], nothing};
    const pid_t pid = process_start(&(struct process){.argv = argv,
                                                      .environment = environment,
                                                      .descriptors = descriptors,
                                                      .descriptor_count = 3},
                                    &ignored);
    close(nothing);
    close(output[1]);

    FILE *stream = fdopen(output[0], "r");
    if (stream && fgets(line, (int)size, stream)) {
        line[strcspn(line, "\n")] = '\0';
        while (fgetc(stream) != EOF)
            continue;
    }
    if (stream)
        fclose(stream);
    return pid > 0 && process_wait(pid) == 0 && line[0];
}
