/* perf-stat and perf-stat-region. One `perf stat -r 0` serves a whole job: it starts the subject
 * again and again, and prints the counts of each run. */
#include "config.h"

#include "perf_output.h"
#include "perf_region.h"
#include "perf_subject.h"

#include "events/spelling.h"
#include "job/wire.h"
#include "machine/home.h"
#include "machine/process.h"
#include "papi_component/counters/cpu.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* perf that fails keeps trying, and keeps saying so. */
#define OTHER_LINES_MAX 100

static const struct job *current_job;
static struct spelling names[PASS_EVENTS_MAX];
static bool by_region;
static pid_t perf;
static FILE *perf_output;
static int subject_socket;

pid_t perf_start(const struct job *job, const char *const *arguments, const int *descriptors,
                 size_t descriptor_count, struct rdpmc_error *error)
{
    char events[sizeof names + 8];
    const char *argv[20] = {PERF_PROGRAM, "stat", "-x", ";", "-e", events};
    struct rdpmc_cpu cpu;
    size_t length = 0;

    if (!*PERF_PROGRAM)
        return rdpmc_advise(rdpmc_error_set(error, -ENOENT, "built without perf"),
                            "configure with --with-perf");
    rdpmc_cpu_detect(&cpu);
    for (uint32_t i = 0; i < job->event_count; i++) {
        names[i] =
            spell_for_perf(job->stand_in ? &STAND_IN_EVENT : &job->events[i].event, cpu.pmu.name);
        length += (size_t)snprintf(events + length, sizeof events - length, "%c%s", i ? ',' : '{',
                                   names[i].text);
    }
    snprintf(events + length, sizeof events - length, "}");
    for (size_t count = 6; *arguments; arguments++)
        argv[count++] = *arguments;

    /* Both are inherited. The first keeps one layout for the 0, 1 and 2 copies. With the second,
     * perf does not preempt the subject as it wakes, so the region's edges do not wander. */
    personality(ADDR_NO_RANDOMIZE);
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    perf = process_start(&(struct process){.argv = argv,
                                           .descriptors = descriptors,
                                           .descriptor_count = descriptor_count},
                         error);
    return perf < 0 ? remedy_install(error, perf == -ENOENT ? PERF_PACKAGES : "") : perf;
}

static pid_t start_subject(const int *descriptors, struct rdpmc_error *error)
{
    struct path subject = home_path("perf-subject");
    char control[32];
    const char *arguments[12] = {"-r", "0"};
    size_t count = 2;

    snprintf(control, sizeof control, "--control=fd:%d,%d", SUBJECT_CONTROL, SUBJECT_CONTROL);
    if (by_region) {
        arguments[count++] = "--delay=-1";
        arguments[count++] = control;
    }
    arguments[count++] = "--";
    arguments[count++] = subject.text;
    arguments[count++] = current_job->kernel_library;
    if (*current_job->kernel_library)
        arguments[count++] = current_job->kernel_folder;
    return perf_start(current_job, arguments, descriptors, SUBJECT_REGION + 1, error);
}

static int open_perf(const struct job *job, struct rdpmc_error *error)
{
    int output[2], task[2], control[2];

    current_job = job;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, output) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, task) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control))
        return rdpmc_fail(error, -EIO, "socketpair: %s", strerror(errno));

    const int descriptors[] = {STDIN_FILENO, STDOUT_FILENO, output[1],
                               task[1],      control[0],    control[1]};
    const pid_t started = start_subject(descriptors, error);
    for (size_t i = STDERR_FILENO; i <= SUBJECT_REGION; i++)
        close(descriptors[i]);
    subject_socket = task[0];
    perf_output = fdopen(output[0], "r");
    return started < 0 ? started : 0;
}

static int open_for_region(const struct job *job, struct rdpmc_error *error)
{
    by_region = true;
    return open_perf(job, error);
}

static void close_perf(void)
{
    kill(perf, SIGKILL);
    waitpid(perf, NULL, 0);
    close(subject_socket);
    fclose(perf_output);
}

static enum verdict read_counts(int64_t *counts, struct rdpmc_error *error)
{
    enum verdict verdict = VERDICT_GOOD;
    char line[512], complaint[256] = "";
    uint32_t event = 0, others = 0;

    while (event < current_job->event_count) {
        if (others == OTHER_LINES_MAX || !fgets(line, sizeof line, perf_output))
            return rdpmc_fail(error, VERDICT_FAILED, "perf gave no counts:%s", complaint);

        const enum perf_line kind =
            perf_output_parse(line, names[event].text, &counts[event], error);
        if (kind == PERF_LINE_OTHER) {
            const size_t used = strlen(complaint);

            others++;
            snprintf(complaint + used, sizeof complaint - used, " %.*s", (int)strcspn(line, "\n"),
                     line);
            continue;
        }
        if (kind == PERF_LINE_REFUSED)
            verdict = VERDICT_FAILED;
        else if (kind == PERF_LINE_PARTIAL && verdict == VERDICT_GOOD)
            verdict = VERDICT_LOST;
        event++;
    }
    return verdict;
}

static enum verdict measure(const struct trial *trial, int64_t *counts, struct rdpmc_error *error)
{
    const struct subject_task task = {
        .kernel = trial->workload->id,
        .copies = trial->copies,
        .stack_shift = trial->stack_shift,
        .line_shift = trial->workload->line_shift,
        .bytes = trial->workload->bytes,
        .l1d = current_job->caches.l1d,
        .region = by_region,
        .marked = current_job->blame && by_region,
        .counts_syscalls = trial->syscalls != NULL,
    };
    struct subject_answer answer = {VERDICT_FAILED, SYSCALLS_UNKNOWN};

    wire_send(subject_socket, &task, sizeof task);

    const enum verdict verdict = read_counts(counts, error);
    /* perf prints counts for a subject that crashed, too. */
    recv(subject_socket, &answer, sizeof answer, MSG_DONTWAIT);
    if (trial->syscalls)
        *trial->syscalls = answer.syscalls;
    if (verdict != VERDICT_FAILED && answer.verdict != VERDICT_GOOD)
        return rdpmc_fail(error, VERDICT_FAILED,
                          "the program under perf did not finish its kernel");
    return verdict;
}

static uint32_t remedies(const struct job *job)
{
    (void)job;
    return perf == -ENOENT ? REMEDY_PERF : 0;
}

METHOD(perf_stat, .open = open_perf, .close = close_perf, .measure = measure, .remedies = remedies);

METHOD(perf_stat_region, .open = open_for_region, .close = close_perf, .measure = measure,
       .remedies = remedies, .in_process = &perf_attached);
