/* A stopped set changes nobody else's counts. Each other user here needs all the general counters.
 */
#include "scenarios.h"

#include <linux/perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define GENERAL_COUNTERS 4
#define LONG_ROUNDS 3000000LL /* several of Linux's turns for groups that do not fit */
#define ALL_GENERAL "PAPI_LD_INS", "PAPI_SR_INS", "PAPI_BR_INS", "perf::BRANCHES"

static pthread_barrier_t step;
static pid_t worker;

/* A disabled group of branches. */
static int open_group(pid_t task)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_HARDWARE,
                                   .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
                                   .disabled = 1,
                                   .exclude_kernel = 1};
    const int leader = (int)syscall(SYS_perf_event_open, &attr, task, -1, -1, 0);

    attr.disabled = 0;
    for (int i = 1; i < GENERAL_COUNTERS; i++)
        HOLDS(syscall(SYS_perf_event_open, &attr, task, -1, leader, 0) >= 0);
    return leader;
}

static void expect_branches(int group)
{
    long long count = 0;

    EQUAL(read(group, &count, sizeof count), sizeof count);
    BETWEEN(count, LONG_ROUNDS, LONG_ROUNDS + 10 * SLACK);
}

static void count_with(int group)
{
    OK(ioctl(group, PERF_EVENT_IOC_ENABLE, 0));
    work(LONG_ROUNDS);
    OK(ioctl(group, PERF_EVENT_IOC_DISABLE, 0));
    expect_branches(group);
}

static void use_small_set(void)
{
    const int set = SET_OF("PAPI_LD_INS");

    COUNTS(set, WORK_LOADS);
    COUNTS(set, WORK_LOADS);
}

static void use_large_set(void)
{
    COUNTS(SET_OF(ALL_GENERAL), WORK_LOADS, WORK_STORES, WORK_BRANCHES, WORK_BRANCHES);
}

static void own_event_after(void)
{
    use_small_set();
    count_with(open_group(0));
}

static void own_event_beside_unstarted_set(void)
{
    SET_OF("PAPI_LD_INS");
    count_with(open_group(0));
}

static void own_event_before(void)
{
    const int group = open_group(0);

    use_small_set();
    count_with(group);
}

static void *stop_and_work(void *unused)
{
    OK(PAPI_register_thread());
    use_small_set();
    worker = (pid_t)syscall(SYS_gettid);
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    work(LONG_ROUNDS);
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    return unused;
}

static void attach_to_worker(void)
{
    static const char *const names[] = {ALL_GENERAL};
    long long counts[GENERAL_COUNTERS];
    int set = PAPI_NULL;
    pthread_t thread;

    OK(PAPI_thread_init(pthread_self));
    OK(pthread_barrier_init(&step, NULL, 2));
    OK(pthread_create(&thread, NULL, stop_and_work, NULL));
    pthread_barrier_wait(&step);
    OK(PAPI_create_eventset(&set));
    OK(PAPI_assign_eventset_component(set, 0));
    OK(PAPI_attach(set, (unsigned long)worker));
    for (int i = 0; i < GENERAL_COUNTERS; i++)
        OK(PAPI_add_named_event(set, names[i]));
    OK(PAPI_start(set));
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    usleep(20000); /* PAPI 7.0 would use rdpmc while the worker runs */
    OK(PAPI_stop(set, counts));
    BETWEEN(counts[2], LONG_ROUNDS, LONG_ROUNDS + 10 * SLACK);
    pthread_barrier_wait(&step);
    OK(pthread_join(thread, NULL));
}

static void pass(int pipe_end)
{
    EQUAL(write(pipe_end, "", 1), 1);
}

static void await(int pipe_end)
{
    char byte;

    EQUAL(read(pipe_end, &byte, 1), 1);
}

/* As `perf stat -p`, from another process, once the set has stopped. */
static void tool_attaches_later(void)
{
    int up[2], down[2], status;

    OK(pipe(up) | pipe(down));

    const pid_t child = fork();
    if (child == 0) {
        use_large_set();
        pass(up[1]);
        await(down[0]);
        work(LONG_ROUNDS);
        _exit(0);
    }
    close(up[1]);
    await(up[0]);

    const int group = open_group(child);
    OK(ioctl(group, PERF_EVENT_IOC_ENABLE, 0));
    pass(down[1]);
    EQUAL(waitpid(child, &status, 0), child);
    EQUAL(status, 0);
    expect_branches(group);
}

/* For an outer `perf stat`. Nearly all its branches come after the stop. */
static void work_after_stop(void)
{
    use_small_set();
    work(10 * LONG_ROUNDS);
}

const struct scenario sharing_scenarios[] = {
    {"own-event-after", own_event_after},
    {"own-event-before", own_event_before},
    {"attach-to-worker", attach_to_worker},
    {"tool-attaches-later", tool_attaches_later},
    {"beside-unstarted-set", own_event_beside_unstarted_set},
    {"work-after-stop", work_after_stop},
    {NULL, NULL},
};
