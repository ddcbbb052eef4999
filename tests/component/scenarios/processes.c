/* Event sets among threads, and across fork. */
#include "scenario.h"

#include <pthread.h>
#include <sched.h>

#define THREADS 4

static pthread_barrier_t all_counting;
static papi_rdpmc_reader_t shared_reader;
static int shared_set;

static void init_threads(void)
{
    OK(PAPI_thread_init(pthread_self));
}

static void *count_own_work(void *rounds_address)
{
    const long long rounds = *(const long long *)rounds_address;
    long long counts[4];

    OK(PAPI_register_thread());

    const int set = SET_OF(FOUR_EVENTS);
    OK(PAPI_start(set));
    pthread_barrier_wait(&all_counting);
    OK(PAPI_reset(set));
    for (int slice = 0; slice < 4; slice++) {
        work(rounds);
        sched_yield();
    }
    OK(PAPI_read(set, counts));
    for (int i = 0; i < 4; i++)
        ABOUT(counts[i], 4 * rounds * four_per_round[i]);
    pthread_barrier_wait(&all_counting);
    OK(PAPI_unregister_thread()); /* with the set still running */
    return NULL;
}

static void threads(void)
{
    pthread_t thread[THREADS];
    long long rounds[THREADS];

    init_threads();
    OK(pthread_barrier_init(&all_counting, NULL, THREADS));
    for (int i = 0; i < THREADS; i++) {
        rounds[i] = (i + 1) * ROUNDS;
        OK(pthread_create(&thread[i], NULL, count_own_work, &rounds[i]));
    }
    for (int i = 0; i < THREADS; i++)
        OK(pthread_join(thread[i], NULL));
}

static void *read_shared_set(void *unused)
{
    papi_rdpmc_reader_t reader;
    papi_rdpmc_window_t window;
    long long count;

    OK(PAPI_register_thread());
    work(ROUNDS);
    FAILS(PAPI_read(shared_set, &count), PAPI_EINVAL, "only the thread that started");
    EQUAL(PAPI_reset(shared_set), PAPI_EINVAL);
    EQUAL(papi_rdpmc_bind(shared_set, &reader), PAPI_EINVAL);
    EQUAL(papi_rdpmc_arm(&shared_reader, &window), PAPI_EINVAL);
    EQUAL(papi_rdpmc_read(&shared_reader, &count), PAPI_EINVAL);
    return unused;
}

static void *count_with_shared_set(void *unused)
{
    OK(PAPI_register_thread());
    COUNTS(shared_set, WORK_LOADS);
    return unused;
}

static void other_thread(void)
{
    long long count;

    init_threads();
    shared_set = SET_OF("LOADS");
    OK(PAPI_start(shared_set));
    OK(papi_rdpmc_bind(shared_set, &shared_reader));
    OK(PAPI_reset(shared_set));
    work(ROUNDS);
    in_thread(read_shared_set);
    OK(PAPI_stop(shared_set, &count));
    BETWEEN(count, ROUNDS * WORK_LOADS, 2 * ROUNDS * WORK_LOADS - 1);

    /* glibc gives the second thread the first one's address. */
    in_thread(count_with_shared_set);
    in_thread(count_with_shared_set);
    COUNTS(shared_set, WORK_LOADS);
}

/* Its stack lies inside that of the set's thread. */
static void thread_on_borrowed_stack(void)
{
    _Alignas(4096) char stack[256 << 10];
    pthread_attr_t attributes;
    pthread_t thread;

    init_threads();
    shared_set = SET_OF("LOADS");
    OK(PAPI_start(shared_set));
    OK(papi_rdpmc_bind(shared_set, &shared_reader));
    OK(pthread_attr_init(&attributes));
    OK(pthread_attr_setstack(&attributes, stack, sizeof stack));
    OK(pthread_create(&thread, &attributes, read_shared_set, NULL));
    OK(pthread_join(thread, NULL));
}

static void stop_in_destructor(void *set)
{
    long long count;

    OK(PAPI_stop(*(const int *)set, &count));
    ABOUT(count, ROUNDS * WORK_LOADS);
}

static void *stop_at_exit(void *unused)
{
    static pthread_key_t key;

    OK(PAPI_register_thread());
    shared_set = SET_OF("LOADS");
    COUNTS(shared_set, WORK_LOADS);
    OK(pthread_key_create(&key, stop_in_destructor)); /* after the library's own keys */
    OK(pthread_setspecific(key, &shared_set));
    OK(PAPI_start(shared_set));
    work(ROUNDS);
    return unused;
}

static void stop_at_thread_exit(void)
{
    init_threads();
    in_thread(stop_at_exit);
    COUNTS(shared_set, WORK_LOADS);
}

static void *leave_set_running(void *unused)
{
    OK(PAPI_register_thread());
    shared_set = SET_OF("LOADS");
    OK(PAPI_start(shared_set));
    return unused;
}

static void *find_set_lost(void *unused)
{
    long long count;

    FAILS(PAPI_read(shared_set, &count), PAPI_ECLOST, "has exited");
    return unused;
}

static void take_over_and_destroy(int set)
{
    long long count;

    EQUAL(PAPI_stop(set, &count), PAPI_ECLOST);
    OK(PAPI_reset(set));
    work(ROUNDS);
    OK(PAPI_stop(set, &count));
    ABOUT(count, ROUNDS * WORK_LOADS);
    destroy(set);
}

static void exited_thread(void)
{
    init_threads();
    in_thread(leave_set_running);
    find_set_lost(NULL);
    take_over_and_destroy(shared_set);

    in_thread(leave_set_running);
    in_thread(find_set_lost);
}

static void recover_in_child(void)
{
    papi_rdpmc_window_t window;
    long long count;

    FAILS(PAPI_read(shared_set, &count), PAPI_ECLOST, "fork");
    EQUAL(papi_rdpmc_arm(&shared_reader, &window), PAPI_ECLOST);
    EQUAL(papi_rdpmc_read(&shared_reader, &count), PAPI_ECLOST);
    OK(PAPI_reset(shared_set));
    EQUAL(papi_rdpmc_arm(&shared_reader, &window), PAPI_ECLOST);
    work(3 * ROUNDS);
    OK(PAPI_stop(shared_set, &count));
    ABOUT(count, 3 * ROUNDS * WORK_LOADS);
}

static void stop_in_child(void)
{
    take_over_and_destroy(shared_set);
}

static void init_in_child(void)
{
    init_papi();
    COUNTS(SET_OF("STORES"), WORK_STORES);
    PAPI_shutdown();
}

static void start_in_child(void)
{
    COUNTS(shared_set, WORK_LOADS);
}

static void forks(void)
{
    long long count;

    shared_set = SET_OF("LOADS");
    in_child(start_in_child);
    OK(PAPI_start(shared_set));
    OK(papi_rdpmc_bind(shared_set, &shared_reader));
    OK(PAPI_reset(shared_set));
    in_child(recover_in_child);
    in_child(stop_in_child);
    in_child(init_in_child);
    in_child(PAPI_shutdown);

    /* No child stopped the parent's counter or added to it. */
    work(ROUNDS);
    OK(PAPI_stop(shared_set, &count));
    BETWEEN(count, ROUNDS * WORK_LOADS, 2 * ROUNDS * WORK_LOADS - 1);
}

const struct scenario process_scenarios[] = {
    {"threads", threads},
    {"other-thread", other_thread},
    {"exited-thread", exited_thread},
    {"borrowed-stack", thread_on_borrowed_stack},
    {"stop-at-thread-exit", stop_at_thread_exit},
    {"forks", forks},
    {NULL, NULL},
};
