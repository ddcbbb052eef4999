/* Runs one job in a worker process, so that a library that crashes, exits or hangs costs its own
 * rows only. */
#include "worker_run.h"

#include "job/wire.h"
#include "machine/parts.h"
#include "machine/process.h"
#include "machine/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* LIKWID sleeps some seconds as it starts, and the virtual PMU must translate each library. That
 * is no hang, however short the user's time-out for a kernel is. */
#define START_UP_SECONDS 30
#define EXIT_WAIT_STEPS 400
#define EXIT_WAIT_STEP_US 5000

struct job job_for(const struct session *session, enum job_kind kind, const char *method)
{
    struct job job = {.kind = kind,
                      .caches = session->caches,
                      .cpu = session->topology.cpu,
                      .fence = PAPI_RDPMC_FENCE_LFENCE,
                      .blame = session->blame_file != NULL};

    snprintf(job.method, sizeof job.method, "%s", method);
    return job;
}

static void allow_silence(struct worker_run *run, double seconds)
{
    const struct timeval limit = {(time_t)seconds,
                                  (suseconds_t)((seconds - (double)(time_t)seconds) * 1e6)};

    if (seconds != run->patience)
        setsockopt(run->socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    run->patience = seconds;
}

static pid_t start_process(const struct worker_run *run, const char *worker, int socket,
                           struct rdpmc_error *error)
{
    const struct session *session = run->session;
    const struct path program = home_path(worker);
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    const int descriptors[] = {nothing, run->log, run->log, [JOB_SOCKET] = socket};
    struct vpmu_command command = {.count = 0};

    if (session->source.starts_virtual_pmu) {
        vpmu_command_start(&command, &session->simulation);
        if (session->blame_file) {
            command.argv[command.count++] = "--blame";
            command.argv[command.count++] = session->blame_file;
        }
        command.argv[command.count++] = "--";
    }
    command.argv[command.count] = program.text;

    const pid_t pid =
        process_start(&(struct process){.argv = command.argv,
                                        .environment = (const char *const *)session->environment,
                                        .folder = session->scratch,
                                        .descriptors = descriptors,
                                        .descriptor_count = JOB_SOCKET + 1,
                                        .own_group = true},
                      error);
    close(nothing);
    return pid;
}

void worker_start(struct worker_run *run, const struct session *session, const char *worker,
                  const struct job *job)
{
    int ends[2];

    *run = (struct worker_run){.session = session, .pid = -1};
    if (part_is_missing(worker, &run->failure)) {
        run->remedies = strcmp(worker, LIKWID_WORKER) ? 0 : REMEDY_LIKWID;
        return;
    }
    run->log = open(session->scratch, O_TMPFILE | O_RDWR | O_APPEND | O_CLOEXEC, 0600);
    if (run->log < 0) /* not every file system has O_TMPFILE */
        run->log = memfd_create("log", MFD_CLOEXEC);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
        rdpmc_error_format(&run->failure, "socketpair: %s", strerror(errno));
        close(run->log);
        return;
    }
    run->socket = ends[0];
    run->pid = start_process(run, worker, ends[1], &run->failure);
    close(ends[1]);
    if (run->pid < 0) {
        close(run->socket);
        close(run->log);
        return;
    }
    scratch_guard_group(run->pid);
    allow_silence(run, START_UP_SECONDS + session->timeout);
    wire_send(run->socket, job, sizeof *job);
}

/* Adds the last line that the worker printed, as plain ASCII. */
static void add_last_words(struct worker_run *run)
{
    const off_t size = lseek(run->log, 0, SEEK_END);
    char tail[200];
    ssize_t length = pread(run->log, tail, sizeof tail - 1,
                           size < (off_t)sizeof tail ? 0 : size - (off_t)sizeof tail + 1);

    while (length > 0 && (uint8_t)tail[length - 1] <= ' ')
        length--;
    if (length <= 0)
        return;
    tail[length] = '\0';

    char *line = strrchr(tail, '\n') ? strrchr(tail, '\n') + 1 : tail;
    for (char *at = line; *at; at++) {
        if (*at < ' ' || *at > '~')
            *at = '?';
    }
    rdpmc_error_format(&run->failure, "%s: %s", run->failure.text, line);
}

/* Lets it end by itself, so that its status is its own; then takes its children with it. The pid
 * is reaped last, which keeps the group's number ours until then. */
static int reap(const struct worker_run *run, bool patiently)
{
    for (int step = 0; patiently && step < EXIT_WAIT_STEPS; step++) {
        siginfo_t ended = {.si_pid = 0};

        if (waitid(P_PID, (id_t)run->pid, &ended, WEXITED | WNOHANG | WNOWAIT) || ended.si_pid)
            break;
        usleep(EXIT_WAIT_STEP_US);
    }
    kill(-run->pid, SIGKILL);
    scratch_guard_group(0);
    return process_wait(run->pid);
}

bool worker_next(struct worker_run *run, struct record *record)
{
    if (run->pid < 0)
        return false;
    errno = 0;

    const bool received = wire_receive(run->socket, record, sizeof *record);
    const bool hung = !received && errno == EAGAIN;
    if (received && record->kind != RECORD_JOB_DONE && record->kind != RECORD_JOB_FAILED) {
        allow_silence(run, run->session->timeout);
        return true;
    }

    const int status = reap(run, !hung);
    run->died = !received;
    run->remedies = received ? record->item : 0;
    if (received && record->kind == RECORD_JOB_FAILED)
        run->failure = record->failure;
    else if (hung)
        rdpmc_error_format(&run->failure, "did not return within %g s (--timeout)", run->patience);
    else if (run->died && WIFSIGNALED(status))
        rdpmc_error_format(&run->failure, "crashed with signal %d (%s)", WTERMSIG(status),
                           strsignal(WTERMSIG(status)));
    else if (run->died)
        rdpmc_error_format(&run->failure, "exited with status %d", WEXITSTATUS(status));
    if (run->died && !hung)
        add_last_words(run);
    close(run->socket);
    close(run->log);
    run->pid = -1;
    return false;
}
