/* PAPI 5's counter calls. The return codes are those of its papi_hl.c. */
#include "scenarios.h"

#include <pthread.h>

static int two_events[] = {PAPI_LD_INS, PAPI_SR_INS};

static void count_once(int *events, long long first, long long second)
{
    long long counts[2];

    OK(PAPI_start_counters(events, 2));
    work(ROUNDS);
    OK(PAPI_stop_counters(counts, 2));
    ABOUT(counts[0], ROUNDS * first);
    ABOUT(counts[1], ROUNDS * second);
}

static void *count_in_thread(void *unused)
{
    count_once(two_events, WORK_LOADS, WORK_STORES);
    return unused;
}

static void counter_calls(void)
{
    long long counts[2] = {0};

    PAPI_shutdown();
    EQUAL(PAPI_stop_counters(counts, 2), PAPI_ENOTRUN);
    EQUAL(PAPI_read_counters(counts, 2), PAPI_EINVAL);
    EQUAL(PAPI_start_counters(NULL, 2), PAPI_EINVAL);
    EQUAL(PAPI_start_counters(two_events, 0), PAPI_EINVAL);
    EQUAL(PAPI_start_counters((int[]){PAPI_LD_INS, PAPI_FXU_IDL}, 2), PAPI_ENOEVNT);
    BETWEEN(PAPI_num_counters(), 4, 64);

    OK(PAPI_start_counters(two_events, 2));
    EQUAL(PAPI_start_counters(two_events, 2), PAPI_EINVAL);
    EQUAL(PAPI_read_counters(counts, 1), PAPI_EINVAL);
    EQUAL(PAPI_stop_counters(NULL, 2), PAPI_EINVAL);
    work(ROUNDS);
    OK(PAPI_read_counters(counts, 2));
    ABOUT(counts[0], ROUNDS * WORK_LOADS);
    work(2 * ROUNDS);
    OK(PAPI_accum_counters(counts, 2));
    ABOUT(counts[1], 3 * ROUNDS * WORK_STORES);
    work(ROUNDS);
    OK(PAPI_stop_counters(counts, 2));
    ABOUT(counts[0], ROUNDS * WORK_LOADS);

    count_once(two_events, WORK_LOADS, WORK_STORES);
    count_once((int[]){PAPI_LD_INS, PAPI_BR_INS}, WORK_LOADS, WORK_BRANCHES);
    PAPI_shutdown();
    count_once((int[]){PAPI_LD_INS, PAPI_BR_INS}, WORK_LOADS, WORK_BRANCHES);

    const int descriptor = lowest_free_descriptor();
    OK(PAPI_thread_init(pthread_self));
    for (int i = 0; i < 3; i++)
        in_thread(count_in_thread);
    EQUAL(lowest_free_descriptor(), descriptor);
}

/* The virtual PMU refuses kernel mode alone. Under Linux the loop has next to none. */
static void counters_follow_domain(void)
{
    long long counts[2];

    count_once(two_events, WORK_LOADS, WORK_STORES);
    OK(PAPI_set_domain(PAPI_DOM_KERNEL));
    if (PAPI_start_counters(two_events, 2) == PAPI_OK) {
        work(100 * ROUNDS);
        OK(PAPI_stop_counters(counts, 2));
        BETWEEN(counts[0], 0, 50 * ROUNDS);
    }
    OK(PAPI_set_domain(PAPI_DOM_USER));
    count_once(two_events, WORK_LOADS, WORK_STORES);
}

const struct scenario counter_scenarios[] = {
    {"counters-follow-domain", counters_follow_domain},
    {"counter-calls", counter_calls},
    {NULL, NULL},
};
