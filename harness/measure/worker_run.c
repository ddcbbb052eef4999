/* Runs one job in a worker process, so that a library that crashes, exits or hangs costs its own
 * rows only. */
#include "worker_run.h"

#include "job/wire.h"
#include "kernels/table.h"
#include "machine/capture.h"
#include "machine/home.h"
#include "machine/parts.h"
#include "machine/process.h"
#include "machine/scratch.h"
#include "tally.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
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

struct job_kernel job_kernel_for(const struct session *session, const struct settings *settings,
                                 uint32_t id)
{
    const bool given = settings->size && kernels[id].sized;

    return (struct job_kernel){id, given ? settings->size
                                         : kernels[id].default_bytes(&session->caches.l1d)};
}

static void allow_silence(struct worker_run *run, double seconds)
{
    const struct timeval limit = {(time_t)seconds,
                                  (suseconds_t)((seconds - (double)(time_t)seconds) * 1e6)};

    if (seconds != run->patience)
        setsockopt(run->socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    run->patience = seconds;
}

static pid_t start_process(const struct worker_run *run, const char *worker, const struct job *job,
                           int socket, struct rdpmc_error *error)
{
    const struct session *session = run->session;
    const struct method_entry *method = method_named(job->method);
    const struct session place = method && method->traits & METHOD_IN_DROP_IN_MODE
                                     ? session_in_drop_in_mode(session)
                                     : *session;
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    const int descriptors[] = {nothing, run->log, run->log, [JOB_SOCKET] = socket};
    text_list argv LIST_AUTO = {0}, environment LIST_AUTO = {0};

    for (const char *const *variable = place.environment; *variable; variable++)
        list_add(environment, *variable);
    LIST_FOR_EACH (parameter, session->parameters)
        list_add(environment, *parameter);
    list_add(environment, NULL);
    if (session->source.starts_virtual_pmu) {
        vpmu_command_start(&argv, &session->simulation);
        /* The plan refuses cycles, but LIKWID's build for perf_event opens them unasked. */
        list_add(argv, "--nominal-cycles");
        if (session->blame_file) {
            list_add(argv, "--blame");
            list_add(argv, session->blame_file);
        }
        list_add(argv, "--");
    }
    list_add(argv, text_keep(home_path(worker).text));
    list_add(argv, NULL);

    const pid_t pid = process_start(&(struct process){.argv = list_items(argv),
                                                      .environment = list_items(environment),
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
    const char *log = text_printf("%s/log-%u", session->scratch, session->topology.cpu);
    const bool runs_kernel = job->kind == JOB_TRY_KERNEL || job->kind == JOB_COUNT;
    int ends[2];

    *run = (struct worker_run){.session = session,
                               .subject = runs_kernel ? "the kernel" : "the worker",
                               .buffer_bytes = runs_kernel ? job->kernels[0].bytes : 0,
                               .pid = -1};
    if (part_check(worker, &run->failure)) {
        run->remedies = strcmp(worker, LIKWID_WORKER) ? 0 : REMEDY_LIKWID;
        return;
    }
    run->log = open(log, O_CREAT | O_RDWR | O_APPEND | O_CLOEXEC, 0600);
    if (run->log < 0 || unlink(log) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
        process_explain(errno, worker, &run->failure);
        close(run->log);
        scratch_check(&run->failure);
        return;
    }
    run->socket = ends[0];
    run->pid = start_process(run, worker, job, ends[1], &run->failure);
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
    scratch_release_group(run->pid);
    return process_wait(run->pid);
}

static void explain_death(struct worker_run *run, int status)
{
    const char *last_words = text_after(": ", capture_last_line(run->log));
    const char *printed = capture_first_lines(run->log);

    /* The reason has room for the last line only. */
    if (run->kernel_name && strchr(printed, '\n'))
        fprintf(stderr, "pmc-compare: %s printed:\n%s\n", text_printable(run->kernel_name, ""),
                printed);
    if (WIFSIGNALED(status))
        rdpmc_error_set(&run->failure, -ECHILD, "%s crashed with signal %d (%s)%s", run->subject,
                        WTERMSIG(status), strsignal(WTERMSIG(status)), last_words);
    else
        rdpmc_error_set(&run->failure, -ECHILD, "%s exited with status %d%s", run->subject,
                        WEXITSTATUS(status), last_words);
    if (run->buffer_bytes && WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV)
        rdpmc_error_advise(&run->failure, "if it needs a buffer of more than %s, give --size",
                           text_size((double)run->buffer_bytes));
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
        if (record->kind == RECORD_WORKING && record->repeated_percent && run->kernel_name)
            warning_add_once(
                run->session->warnings,
                text_printf(
                    "rep instructions make %u%% of the loads or stores of %s. " REPEATED_CAVEAT,
                    record->repeated_percent, run->kernel_name));
        return true;
    }

    const int status = reap(run, !hung);
    run->died = !received;
    run->remedies = received ? record->item : 0;
    if (received && record->kind == RECORD_JOB_FAILED)
        run->failure = record->failure;
    else if (hung)
        rdpmc_error_set(&run->failure, -ETIME, "%s did not return within %g s (--timeout)",
                        run->subject, run->patience);
    else if (run->died)
        explain_death(run, status);

    /* Valgrind and the libraries say little or nothing when they cannot write a file. */
    if (run->failure.code)
        scratch_check(&run->failure);
    close(run->socket);
    close(run->log);
    run->pid = -1;
    return false;
}
