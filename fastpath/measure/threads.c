/* Tells a task's helpers from the program's other threads by experiment. A helper sleeps for as
 * long as the task does not run, and wakes when it does, time after time. */
#include "threads.h"

#include "clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A pool spins before it sleeps: that of LLVM's OpenMP for 200 ms, and the others for less. */
#define SETTLING_STEPS 50
#define SETTLING_STEP_US 10000
#define ROUNDS 16 /* of two runs, in which a helper must wake */
#define CONFIRMATIONS 5
#define TRIALS_MAX 25
#define CLOCK_SLACK_SECONDS 1e-7 /* for rounding; waking a thread takes longer */

/* As pthread_getcpuclockid makes it, which takes no id. */
#define CLOCK_OF_THREAD(id) ((clockid_t)(~(uint32_t)(id) << 3 | 6))

/* These stand among the threads' ids. */
#define ENDED_THREADS (-1)
#define CHILDREN (-2)

struct other_thread {
    pid_t id;
    double work;       /* so far, at most */
    bool ran;          /* between the last two looks */
    bool is_unrelated; /* it also runs without the task */
};

/* Its work so far is known to lie between `least` and `most`. */
static void note(struct measure_threads *threads, pid_t id, double least, double most)
{
    size_t place = 0;

    while (place < threads->count && threads->others[place].id != id)
        place++;
    if (place == threads->count) {
        struct other_thread *more = reallocarray(threads->others, place + 1, sizeof *more);

        if (!more)
            return;
        threads->others = more;
        more[threads->count++] = (struct other_thread){id, .work = -1};
    }
    threads->others[place].ran |= least > threads->others[place].work + CLOCK_SLACK_SECONDS;
    threads->others[place].work = most;
}

/* The start of a file about a thread; empty if there is none. */
static const char *read_about(pid_t id, const char *name, char *text, size_t size)
{
    snprintf(text, size, "/proc/self/task/%d/%s", id, name);

    const int file = open(text, O_RDONLY | O_CLOEXEC);
    const ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    if (file >= 0)
        close(file);
    text[length > 0 ? length : 0] = '\0';
    return text;
}

/* One that waits for a CPU counts as having run. */
static void note_living(struct measure_threads *threads, pid_t self)
{
    DIR *folder = opendir("/proc/self/task");

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        char text[64];

        if (id <= 0 || id == self)
            continue;

        const double work = clock_seconds_of(CLOCK_OF_THREAD(id));
        const char *state = strrchr(read_about(id, "stat", text, sizeof text), ')');
        note(threads, id, work + (work && state && !strncmp(state, ") R", 3)), work);
    }
    if (folder)
        closedir(folder);
}

static double work_of_living(const struct measure_threads *threads)
{
    double sum = clock_seconds_of(CLOCK_THREAD_CPUTIME_ID);

    for (size_t i = 0; i < threads->count; i++)
        sum += threads->others[i].id > 0 ? clock_seconds_of(CLOCK_OF_THREAD(threads->others[i].id))
                                         : 0;
    return sum;
}

/* The id of one that ran since the last look, and is not known to be unrelated; or 0. The process's
 * clock includes the threads that have ended, so the living ones are read on both sides of it. */
static pid_t look(struct measure_threads *threads)
{
    const pid_t self = (pid_t)syscall(SYS_gettid);
    struct rusage ended = {.ru_minflt = 0};
    char unreaped[1024];
    pid_t found = 0;

    for (size_t i = 0; i < threads->count; i++)
        threads->others[i].ran = false;
    note_living(threads, self);

    const double before = work_of_living(threads), all = clock_seconds_of(CLOCK_PROCESS_CPUTIME_ID);
    note(threads, ENDED_THREADS, all - work_of_living(threads), all - before);

    getrusage(RUSAGE_CHILDREN, &ended);
    ended.ru_minflt += (long)strlen(read_about(self, "children", unreaped, sizeof unreaped));
    note(threads, CHILDREN, (double)ended.ru_minflt, (double)ended.ru_minflt);
    for (size_t i = 0; i < threads->count; i++)
        found = threads->others[i].ran && !threads->others[i].is_unrelated ? threads->others[i].id
                                                                           : found;
    return found;
}

static void dismiss_those_that_ran(struct measure_threads *threads)
{
    for (size_t i = 0; i < threads->count; i++)
        threads->others[i].is_unrelated |= threads->others[i].ran;
}

/* Waits for the others to sleep. False if one does not, and is the task's. */
static bool settle(struct measure_threads *threads)
{
    for (uint32_t step = 0; step < SETTLING_STEPS; step++) {
        usleep(SETTLING_STEP_US);
        if (!look(threads))
            return true;
    }
    dismiss_those_that_ran(threads);
    return !threads->owns_process;
}

/* The id of one that runs with the task, or 0. `seconds` gets how long that took to show. */
static pid_t provoke(struct measure_threads *threads, double *seconds)
{
    const struct measure_task *task = threads->task;
    pid_t found = 0;

    for (uint32_t round = 0; round < ROUNDS && !found; round++) {
        task->prepare(task->argument, task->size);
        if (look(threads) && !settle(threads))
            return ENDED_THREADS;
        *seconds -= clock_seconds();
        task->run(task->argument, task->size);
        task->run(task->argument, task->size);
        found = look(threads);
        *seconds += clock_seconds();
        if (task->on_progress)
            task->on_progress();
    }
    return found;
}

static pid_t find_helper(struct measure_threads *threads)
{
    uint32_t confirmed = 0;

    for (uint32_t trial = 0; trial < TRIALS_MAX; trial++) {
        double seconds = 0;
        const pid_t found = settle(threads) ? provoke(threads, &seconds) : ENDED_THREADS;

        if (!found || !seconds || !settle(threads))
            return found;

        /* Each pause has another length, so that no timer keeps in step with them. */
        const int64_t pause = (int64_t)(1e9 * seconds) * (3 + confirmed);
        nanosleep(&(struct timespec){pause / 1000000000, pause % 1000000000}, NULL);
        confirmed = look(threads) ? 0 : confirmed + 1;
        dismiss_those_that_ran(threads);
        if (confirmed == CONFIRMATIONS)
            return found;
    }
    return 0;
}

void measure_threads_watch(struct measure_threads *threads)
{
    look(threads);
}

int measure_threads_check(struct measure_threads *threads, int status, struct rdpmc_error *error)
{
    const pid_t helper = !status && look(threads) ? find_helper(threads) : 0;

    free(threads->others);
    return helper ? rdpmc_fail(
                        error, -EOPNOTSUPP, "the code %s, and a counter follows only one thread",
                        helper == CHILDREN ? "starts other processes" : "runs on several threads")
                  : status;
}
