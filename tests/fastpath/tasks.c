/* The fast path among threads, and across fork. */
#include "scenarios.h"

#include <pthread.h>
#include <sched.h>

#define THREADS 4

static pthread_barrier_t all_counting;
static int shared_set;

static void *count_own_work(void *slices)
{
    long long counts[2];

    OK(PAPI_register_thread());

    const int set = SET_OF("PAPI_TOT_INS", "PAPI_LD_INS");
    COUNTS(set, WORK_INSTRUCTIONS, WORK_LOADS);
    pthread_barrier_wait(&all_counting);
    for (int turn = 0; turn < 10; turn++) {
        OK(PAPI_start(set));
        for (int slice = 0; slice < *(const int *)slices; slice++) {
            work(ROUNDS);
            sched_yield();
        }
        OK(PAPI_stop(set, counts));
        ABOUT(counts[0], *(const int *)slices * ROUNDS * WORK_INSTRUCTIONS);
        ABOUT(counts[1], *(const int *)slices * ROUNDS * WORK_LOADS);
    }
    return NULL;
}

/* The second lot has the first one's addresses. */
static void threads(void)
{
    static int slices[THREADS] = {1, 2, 3, 4};
    pthread_t thread[THREADS];

    OK(PAPI_thread_init(pthread_self));
    OK(pthread_barrier_init(&all_counting, NULL, THREADS));
    for (int lot = 0; lot < 2; lot++) {
        for (int i = 0; i < THREADS; i++)
            OK(pthread_create(&thread[i], NULL, count_own_work, &slices[i]));
        for (int i = 0; i < THREADS; i++)
            OK(pthread_join(thread[i], NULL));
    }
}

/* Stock PAPI lets another thread read a set, so drop-in mode does; the component does not. */
static void *read_from_outside(void *unused)
{
    long long count;

    work(4 * ROUNDS);

    const int code = PAPI_read(shared_set, &count);
    if (code == PAPI_OK && is_drop_in())
        BETWEEN(count, ROUNDS * WORK_LOADS, 2 * ROUNDS * WORK_LOADS - 1);
    else
        HOLDS(!is_drop_in() && (code == PAPI_EINVAL || code == PAPI_ECLOST));
    return unused;
}

static void *leave_running(void *unused)
{
    OK(PAPI_register_thread());
    shared_set = SET_OF("PAPI_LD_INS");
    COUNTS(shared_set, WORK_LOADS);
    OK(PAPI_start(shared_set));
    work(ROUNDS);
    return unused;
}

static void other_thread(void)
{
    long long count;

    OK(PAPI_thread_init(pthread_self));
    leave_running(NULL);
    in_thread(read_from_outside);
    work(ROUNDS);
    OK(PAPI_stop(shared_set, &count));
    BETWEEN(count, 2 * ROUNDS * WORK_LOADS, 3 * ROUNDS * WORK_LOADS - 1);

    in_thread(leave_running);
    in_thread(read_from_outside); /* with the same address */
}

static volatile bool has_reset;

static void *reset_from_outside(void *unused)
{
    OK(PAPI_reset(shared_set));
    has_reset = true;
    return unused;
}

/* The owner reads all the while. */
static void reset_by_other_thread(void)
{
    long long count, before;
    pthread_t thread;

    OK(PAPI_thread_init(pthread_self));
    shared_set = SET_OF("PAPI_SR_INS");
    OK(PAPI_start(shared_set));
    for (int turn = 0; turn < 20; turn++) {
        work(100 * ROUNDS);
        OK(PAPI_read(shared_set, &before));
        has_reset = false;
        OK(pthread_create(&thread, NULL, reset_from_outside, NULL));
        while (!has_reset)
            OK(PAPI_read(shared_set, &count) | sched_yield());
        OK(pthread_join(thread, NULL));
        OK(PAPI_read(shared_set, &count));
        BETWEEN(count, 0, before / 2);
    }
}

static void start_in_child(void)
{
    for (int turn = 0; turn < 2; turn++)
        COUNTS(shared_set, WORK_LOADS);
    destroy(shared_set);
}

static void recover_in_child(void)
{
    long long count = 0;

    FAILS(PAPI_read(shared_set, &count), PAPI_ECLOST, "fork");
    EQUAL(PAPI_accum(shared_set, &count), PAPI_ECLOST);
    EQUAL(PAPI_stop(shared_set, &count), PAPI_ECLOST);
    OK(PAPI_reset(shared_set));
    work(3 * ROUNDS);
    OK(PAPI_stop(shared_set, &count));
    ABOUT(count, 3 * ROUNDS * WORK_LOADS);
    start_in_child();
}

static void init_in_child(void)
{
    init_papi();
    COUNTS(SET_OF("perf::BRANCHES"), WORK_BRANCHES); /* PAPI 7.3 has lost its presets by now */
    PAPI_shutdown();
}

/* The set of the first initialisation is still running, and the next set has its number. */
static void init_again_in_child(void)
{
    OK(PAPI_reset(shared_set));
    init_in_child();
}

static void forks(void)
{
    long long count;

    shared_set = SET_OF("PAPI_LD_INS");
    in_child(start_in_child);
    COUNTS(shared_set, WORK_LOADS);
    in_child(start_in_child);
    OK(PAPI_start(shared_set));
    in_child(recover_in_child);
    in_child(init_in_child);
    in_child(init_again_in_child);
    in_child(PAPI_shutdown);

    /* No child stopped the parent's counter, zeroed it or added to it. */
    work(ROUNDS);
    OK(PAPI_stop(shared_set, &count));
    BETWEEN(count, ROUNDS * WORK_LOADS, 2 * ROUNDS * WORK_LOADS - 1);
}

const struct scenario task_scenarios[] = {
    {"threads", threads},
    {"other-thread", other_thread},
    {"reset-by-other-thread", reset_by_other_thread},
    {"forks", forks},
    {NULL, NULL},
};
