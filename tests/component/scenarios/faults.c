/* Readers under a kernel that moves, wraps and takes away counters. Each prints what it met, so
 * that the test can tell that the fault struck. */
#include "scenario.h"

#include <stdio.h>

#define READS 20000
#define SHORT_ROUNDS 40LL

static const char *const four_events[] = {FOUR_EVENTS};

/* For when the counters may be away just now. */
#define PATIENTLY(call)                                                                            \
    for (int tries = 0, code; (code = (call)) != PAPI_OK; tries++) {                               \
        EQUAL(code, PAPI_ECNFLCT);                                                                 \
        BETWEEN(tries, 0, 10000);                                                                  \
        work(SHORT_ROUNDS);                                                                        \
    }

static int running_set(void)
{
    int set = PAPI_NULL;

    OK(PAPI_create_eventset(&set));
    for (int i = 0; i < 4; i++)
        PATIENTLY(add(set, four_events[i]));
    PATIENTLY(PAPI_start(set));
    return set;
}

static void recover(int set)
{
    const int status = PAPI_reset(set);
    int state;

    if (status == PAPI_OK)
        return;
    FAILS(status, PAPI_ECNFLCT, "the set has stopped");
    OK(PAPI_state(set, &state));
    EQUAL(state, PAPI_STOPPED);
    PATIENTLY(PAPI_start(set));
}

static void bind(int set, papi_rdpmc_reader_t *reader)
{
    for (int tries = 0; papi_rdpmc_bind(set, reader) != PAPI_OK; tries++) {
        BETWEEN(tries, 0, 10000);
        recover(set);
    }
}

static void expect_step(const long long *now, long long *before)
{
    for (int i = 0; i < 4; i++) {
        ABOUT(now[i] - before[i], SHORT_ROUNDS * four_per_round[i]);
        before[i] = now[i];
    }
}

/* Every read is right or an error, and so is the first after a reset. */
static void papi_reads(void)
{
    const int set = running_set();
    long long before[4] = {0}, now[4];
    int right = 0, lost = 0;

    for (int read = 0; read < READS; read++) {
        work(SHORT_ROUNDS);

        const int status = PAPI_read(set, now);
        if (status == PAPI_OK) {
            expect_step(now, before);
            right++;
        } else {
            EQUAL(status, PAPI_ECLOST);
            EQUAL(PAPI_accum(set, now), PAPI_ECLOST);
            FAILS(PAPI_stop(set, now), PAPI_ECLOST, "PAPI_reset");
            lost++;
        }
        if (status != PAPI_OK || read % 50 == 0) {
            recover(set);
            before[0] = before[1] = before[2] = before[3] = 0;
        }
    }
    printf("{\"right\": %d, \"lost\": %d}\n", right, lost);
}

/* Apart from its caller, so that the compiler has nothing else to move into the window. */
static __attribute__((noinline)) int count_window(papi_rdpmc_reader_t *reader, long long *counts)
{
    papi_rdpmc_group_t group;
    const int status = papi_rdpmc_group_arm(reader, &group, 4);

    if (status != PAPI_OK)
        return status;
    papi_rdpmc_group_begin(&group, 4, PAPI_RDPMC_FENCE_LFENCE);
    work(SHORT_ROUNDS);
    papi_rdpmc_group_end(&group, 4, PAPI_RDPMC_FENCE_LFENCE);
    return papi_rdpmc_group_check(reader, &group, 4, counts);
}

static __attribute__((noinline)) int count_first_event(papi_rdpmc_reader_t *reader,
                                                       long long *count)
{
    papi_rdpmc_window_t window;
    const int status = papi_rdpmc_arm(reader, &window);

    if (status != PAPI_OK)
        return status;
    papi_rdpmc_begin(&window);
    work(SHORT_ROUNDS);
    papi_rdpmc_end(&window);
    return papi_rdpmc_check(reader, &window, count);
}

/* The reader adds instructions, up to its limit, and nothing else. */
static void inline_windows(void)
{
    const int set = running_set();
    papi_rdpmc_reader_t reader;
    int right = 0, disturbed = 0, lost = 0;

    bind(set, &reader);
    for (int window = 0; window < READS; window++) {
        const int events = window % 2 ? 4 : 1;
        long long counts[4] = {0};
        const int status =
            events == 4 ? count_window(&reader, counts) : count_first_event(&reader, counts);

        if (status == PAPI_RDPMC_DISTURBED) {
            disturbed++;
        } else if (status == PAPI_ECLOST) {
            lost++;
            bind(set, &reader);
        } else {
            OK(status);
            right++;
            /* One more loads the loop's counter. */
            BETWEEN(counts[0] - SHORT_ROUNDS * WORK_INSTRUCTIONS, 0, 1 + (events == 4 ? 30 : 6));
            for (int i = 1; i < events; i++)
                EQUAL(counts[i], SHORT_ROUNDS * four_per_round[i]);
        }
    }
    printf("{\"right\": %d, \"disturbed\": %d, \"lost\": %d}\n", right, disturbed, lost);
}

static void long_windows(void)
{
    const int set = running_set();
    papi_rdpmc_reader_t reader;
    long long before[4] = {0}, now[4] = {0};
    bool has_before = false;
    int right = 0, lost = 0;

    bind(set, &reader);
    for (int read = 0; read < READS; read++) {
        work(SHORT_ROUNDS);

        const int status = papi_rdpmc_read(&reader, has_before ? now : before);
        if (status != PAPI_OK) {
            EQUAL(status, PAPI_ECLOST);
            lost++;
            bind(set, &reader);
        } else if (has_before) {
            expect_step(now, before);
            right++;
        }
        has_before = status == PAPI_OK;
    }
    printf("{\"right\": %d, \"lost\": %d}\n", right, lost);
}

/* The watchdog holds the fixed counter of cycles, so these need five general ones. */
#define FIVE_EVENTS "CYCLES", "LOADS", "STORES", "BRANCHES", "r81d0"

static void watchdog(void)
{
    static const char *const events[] = {FIVE_EVENTS};
    const int small = SET_OF("LOADS");
    int set = PAPI_NULL;
    long long counts[4];

    OK(PAPI_create_eventset(&set));
    for (int i = 0; i < 4; i++)
        OK(add(set, events[i]));
    FAILS(add(set, events[4]), PAPI_ECNFLCT, "NMI watchdog");
    OK(PAPI_start(set));
    work(ROUNDS);
    OK(PAPI_stop(set, counts));
    ABOUT(counts[1], ROUNDS * WORK_LOADS);

    /* While a set runs, another cannot be tried out, and so fails only at its start. */
    OK(PAPI_start(small));

    const int large = SET_OF(FIVE_EVENTS);
    OK(PAPI_stop(small, NULL));
    FAILS(PAPI_start(large), PAPI_ECNFLCT, "NMI watchdog");
    OK(PAPI_remove_named_event(large, "rdpmc:::CYCLES"));
    OK(PAPI_remove_named_event(large, "rdpmc:::LOADS"));
    COUNTS(large, WORK_STORES, WORK_BRANCHES, WORK_LOADS);
}

const struct scenario fault_scenarios[] = {
    {"papi-reads", papi_reads},
    {"inline-windows", inline_windows},
    {"long-windows", long_windows},
    {"watchdog", watchdog},
    {NULL, NULL},
};
