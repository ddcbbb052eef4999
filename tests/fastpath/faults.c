/* Every call is right or an error while Linux moves, wraps and takes away the counters. */
#include "scenarios.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXIT_SKIP 77
#define THIEVES 16
#define TURNS 4000
#define SHORT_ROUNDS 400LL
#define CALL_SLACK 400 /* less than one stretch of work adds to any count */

static int right, lost;

static int patient_set(void)
{
    static const char *const names[] = {"PAPI_TOT_INS", "PAPI_LST_INS", "PAPI_LD_INS"};
    int set = PAPI_NULL;

    OK(PAPI_create_eventset(&set));
    for (int i = 0, tries = 0; i < 3; tries++) {
        BETWEEN(tries, 0, 10000);
        i += add(set, names[i]) == PAPI_OK;
        work(SHORT_ROUNDS);
    }
    return set;
}

static bool is_right(int code, const long long *counts, long long stretches)
{
    static const long long per_round[] = {WORK_INSTRUCTIONS, WORK_LOADS + WORK_STORES, WORK_LOADS};

    if (code != PAPI_OK) {
        EQUAL(code, PAPI_ECLOST);
        lost++;
        return false;
    }
    for (int i = 0; i < 3; i++) {
        const long long exact = stretches * SHORT_ROUNDS * per_round[i];

        BETWEEN(counts[i], exact, exact + CALL_SLACK * (i ? 1 : 4));
    }
    right++;
    return true;
}

static bool one_turn(int set)
{
    long long counts[3], sums[3] = {0};

    work(SHORT_ROUNDS);
    if (!is_right(PAPI_read(set, counts), counts, 1))
        return false;
    work(SHORT_ROUNDS);
    if (!is_right(PAPI_accum(set, sums), sums, 2))
        return false;
    work(SHORT_ROUNDS);
    return is_right(PAPI_stop(set, counts), counts, 1);
}

static void all_calls(void)
{
    const int set = patient_set();

    for (int turn = 0; turn < TURNS; turn++) {
        int state;

        if (turn % 100 == 0)
            usleep(100); /* on a real kernel, a context switch */
        OK(PAPI_state(set, &state));

        /* A set that is still running has lost its counters. */
        const int code = state & PAPI_RUNNING ? PAPI_reset(set) : PAPI_start(set);
        if (code == PAPI_OK)
            one_turn(set);
        else
            EQUAL(code, PAPI_ECNFLCT);
        work(SHORT_ROUNDS);
    }
    printf("{\"right\": %d, \"lost\": %d}\n", right, lost);
}

/* Pinned events of the CPU come before a thread's. They leave again before the set is read. */
static void take_counters_away(void)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_HARDWARE,
                                   .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
                                   .pinned = 1};
    int thieves[THIEVES];

    for (int i = 0; i < THIEVES; i++) {
        thieves[i] = (int)syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1, 0);
        if (thieves[i] < 0) {
            puts("it needs a real kernel, and the permission to count a whole CPU");
            exit(EXIT_SKIP);
        }
    }
    usleep(1000);
    for (int i = 0; i < THIEVES; i++)
        close(thieves[i]);
}

static void counters_taken(void)
{
    long long counts[3] = {0};

    pin_to(sched_getcpu(), sched_getcpu());

    const int set = patient_set();
    for (int round = 0; round < 2; round++) {
        OK(PAPI_start(set));
        HOLDS(one_turn(set));
        take_counters_away(); /* from a stopped set, which misses nothing */
        OK(PAPI_start(set));
        HOLDS(one_turn(set));

        OK(PAPI_start(set));
        take_counters_away();
        EQUAL(PAPI_read(set, counts), PAPI_ECLOST);
        EQUAL(PAPI_accum(set, counts), PAPI_ECLOST);
        EQUAL(PAPI_stop(set, counts), PAPI_ECLOST);
        OK(PAPI_reset(set));
        HOLDS(one_turn(set));
    }
}

const struct scenario fault_scenarios[] = {
    {"all-calls", all_calls},
    {"counters-taken", counters_taken},
    {NULL, NULL},
};
