/* Sets through their changes, and sets that the front leaves to PAPI. */
#include "scenarios.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static void count_in_every_way(int set, int turns)
{
    const int loads = PAPI_num_events(set) > 1;
    long long counts[4], sums[4] = {0}, cycles;

    for (int turn = 0; turn < turns; turn++) {
        OK(PAPI_reset(set));
        OK(PAPI_start(set));
        work(ROUNDS / 10);
        OK(PAPI_accum(set, sums));
        work(ROUNDS);
        OK(PAPI_reset(set));
        work(ROUNDS / 10);
        OK(PAPI_read(set, counts));
        ABOUT(counts[loads], ROUNDS / 10 * WORK_LOADS);
        OK(PAPI_read_ts(set, counts, &cycles));
        work(ROUNDS / 10);
        OK(PAPI_stop(set, counts));
        work(ROUNDS);
        OK(PAPI_read(set, counts));
        ABOUT(counts[loads], ROUNDS / 5 * WORK_LOADS);
    }
    BETWEEN(sums[loads], turns * ROUNDS / 10 * WORK_LOADS,
            turns * (ROUNDS / 10 * WORK_LOADS + 200));
}

/* Two runs that differ only in how often they count, for comparing what they execute. The set may
 * park whichever counters it gets. */
static void take_turns(int turns)
{
    const int set = SET_OF("PAPI_TOT_INS", "PAPI_LD_INS");

    COUNTS(set, WORK_INSTRUCTIONS, WORK_LOADS);
    count_in_every_way(set, turns);
    destroy(set);
    for (int turn = 0; turn <= turns; turn++) {
        OK(PAPI_hl_region_begin("region"));
        OK(PAPI_hl_read("region"));
        OK(PAPI_hl_region_end("region"));
    }
    _exit(0); /* the output grows with the regions */
}

static void idle(void)
{
    take_turns(0);
}

static void busy(void)
{
    take_turns(100);
}

/* On a real kernel: any system call but exit kills the thread. Strict seccomp forbids rdtsc too. */
static void without_system_calls(void)
{
    const int set = SET_OF("PAPI_TOT_INS");
    long long count, sum = 0;
    int code = PAPI_OK;

    OK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT));
    for (int turn = 0; turn < 200; turn++) {
        code |= PAPI_start(set);
        work(ROUNDS);
        code |= PAPI_accum(set, &sum);
        code |= PAPI_reset(set);
        code |= PAPI_read(set, &count);
        code |= PAPI_stop(set, &count);
    }
    syscall(SYS_exit, code != PAPI_OK || sum / 200 - ROUNDS * WORK_INSTRUCTIONS > SLACK ||
                          sum / 200 < ROUNDS * WORK_INSTRUCTIONS);
}

/* Each needs all four general counters; the last is of the other component. */
static void sets_take_turns(void)
{
    const int first = SET_OF("PAPI_LD_INS", "PAPI_SR_INS", "PAPI_BR_INS", "perf::BRANCHES");

    COUNTS(first, WORK_LOADS, WORK_STORES, WORK_BRANCHES, WORK_BRANCHES);

    const int second = SET_OF("perf::BRANCHES", "PAPI_BR_INS", "PAPI_LST_INS");
    COUNTS(first, WORK_LOADS, WORK_STORES, WORK_BRANCHES, WORK_BRANCHES);
    event_prefix = is_drop_in() && PAPI_get_component_index("rdpmc") >= 0 ? "rdpmc:::" : "";

    const int other = SET_OF("PAPI_SR_INS", "PAPI_LD_INS", "PAPI_BR_INS", "perf::BRANCHES");
    for (int turn = 0; turn < 4; turn++) {
        COUNTS(first, WORK_LOADS, WORK_STORES, WORK_BRANCHES, WORK_BRANCHES);
        COUNTS(first, WORK_LOADS, WORK_STORES, WORK_BRANCHES, WORK_BRANCHES);
        COUNTS(second, WORK_BRANCHES, WORK_BRANCHES, WORK_LOADS + WORK_STORES);
        COUNTS(other, WORK_STORES, WORK_LOADS, WORK_BRANCHES, WORK_BRANCHES);
    }
    COUNTS(first, WORK_LOADS, WORK_STORES, WORK_BRANCHES, WORK_BRANCHES);
    OK(PAPI_start(second));
    EQUAL(PAPI_start(first), PAPI_EISRUN);
}

/* The new event needs no counter of its own, so no component hears of it. */
static void change_while_parked(void)
{
    const int set = SET_OF("PAPI_LD_INS", "PAPI_SR_INS");

    COUNTS(set, WORK_LOADS, WORK_STORES);
    OK(add(set, "PAPI_LST_INS"));
    COUNTS(set, WORK_LOADS, WORK_STORES, WORK_LOADS + WORK_STORES);
    OK(PAPI_cleanup_eventset(set));
    OK(add(set, "PAPI_LD_INS"));
    count_in_every_way(set, 3);
    PAPI_shutdown();
    init_papi();
    EQUAL(PAPI_start(set), PAPI_ENOEVST);
    COUNTS(SET_OF("perf::BRANCHES"), WORK_BRANCHES); /* PAPI 7.3 has lost its presets by now */
    OK(PAPI_unregister_thread());
    EQUAL(PAPI_start(set), PAPI_ENOEVST);
}

static void multiplexed(void)
{
    const int set = SET_OF("PAPI_LD_INS");

    COUNTS(set, WORK_LOADS);
    OK(PAPI_multiplex_init());
    OK(PAPI_set_multiplex(set));
    for (int turn = 0; turn < 2; turn++)
        COUNTS(set, WORK_LOADS);
}

static void attached(void)
{
    const int set = SET_OF("PAPI_LD_INS");

    COUNTS(set, WORK_LOADS);
    OK(PAPI_attach(set, (unsigned long)getpid()));
    COUNTS(set, WORK_LOADS);
}

static void inherited(void)
{
    const int set = SET_OF("PAPI_LD_INS");
    PAPI_option_t option = {.inherit = {.eventset = set, .inherit = PAPI_INHERIT_ALL}};

    OK(PAPI_set_opt(PAPI_INHERIT, &option));
    OK(add(set, "PAPI_SR_INS"));
    COUNTS(set, WORK_LOADS, WORK_STORES);
}

static volatile sig_atomic_t overflows;

static void on_overflow(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
    overflows++;
}

/* By PAPI's timer, which needs no PMU that samples. */
static void sampling(void)
{
    const int set = SET_OF("PAPI_TOT_INS");
    long long count;

    COUNTS(set, WORK_INSTRUCTIONS);
    OK(PAPI_overflow(set, PAPI_TOT_INS, 1000, PAPI_OVERFLOW_FORCE_SW, on_overflow));
    OK(PAPI_start(set));
    for (int round = 0; round < 100000 && !overflows; round++)
        work(ROUNDS);
    OK(PAPI_stop(set, &count));
    HOLDS(overflows && count >= ROUNDS * WORK_INSTRUCTIONS);
}

static void software_event(void)
{
    const int set = SET_OF("perf::TASK-CLOCK");
    long long nanoseconds;

    OK(PAPI_start(set));
    work(ROUNDS);
    OK(PAPI_stop(set, &nanoseconds));
    HOLDS(nanoseconds > 0);
}

/* Stock PAPI miscounts these. */
static void removal(void)
{
    static const char *const names[] = {"PAPI_TOT_INS", "PAPI_LST_INS", "PAPI_LD_INS",
                                        "PAPI_BR_INS"};
    static const long long all[] = {WORK_INSTRUCTIONS, WORK_LOADS + WORK_STORES, WORK_LOADS,
                                    WORK_BRANCHES};

    for (int removed = 0; removed < 4; removed++) {
        const int set = SET_OF(names[0], names[1], names[2], names[3]);
        long long per_round[4];
        int codes[4], count = 4;

        expect_counts(set, all);
        OK(PAPI_list_events(set, codes, &count));
        OK(PAPI_remove_event(set, codes[removed]));
        for (int i = 0; i < 3; i++)
            per_round[i] = all[i + (i >= removed)];
        expect_counts(set, per_round);
        OK(PAPI_add_event(set, codes[removed]));
        per_round[3] = all[removed];
        expect_counts(set, per_round);
        destroy(set);
    }
}

/* Nine events of four terms each, which PAPI_USER_EVENTS_FILE defines: SUM_n weighs stores by n. */
static void many_terms(void)
{
    long long counts[9];
    int set = PAPI_NULL;

    OK(PAPI_create_eventset(&set));
    for (char name[] = "SUM_1"; name[4] <= '9'; name[4]++)
        OK(PAPI_add_named_event(set, name));
    OK(PAPI_start(set));
    work(ROUNDS);
    OK(PAPI_stop(set, counts));
    for (int i = 0; i < 9; i++)
        ABOUT(counts[i],
              ROUNDS * (WORK_INSTRUCTIONS + WORK_LOADS + (i + 1) * WORK_STORES + WORK_BRANCHES));
}

/* The line that says who has the set, and all else, come before the first window. */
static void first_window(void)
{
    const int set = SET_OF("PAPI_TOT_INS", "perf::PAGE-FAULTS");
    long long first[2], second[2];

    OK(PAPI_start(set));
    OK(PAPI_stop(set, first));
    OK(PAPI_start(set));
    OK(PAPI_stop(set, second));
    BETWEEN(first[0], 1, second[0] + 20);
}

/* PAPI's own descriptors take three quarters of the limit. */
static void few_descriptors(void)
{
    struct rlimit limit;

    OK(getrlimit(RLIMIT_NOFILE, &limit));
    limit.rlim_cur = 128;
    OK(setrlimit(RLIMIT_NOFILE, &limit));
    for (int i = 0; i < 48; i++)
        COUNTS(SET_OF("PAPI_LD_INS", "PAPI_SR_INS"), WORK_LOADS, WORK_STORES);
}

/* The walk fills the L1 and should not miss. A cold one has 512 misses. */
static void first_window_is_warm(void)
{
    static _Alignas(4096) volatile char array[32 << 10];
    const int set = SET_OF("PAPI_L1_DCM");
    long long misses;
    int code = PAPI_OK;

    for (int lap = 0; lap < 3; lap++) {
        if (lap == 2)
            code = PAPI_start(set);
        for (size_t i = 0; i < sizeof array; i += 64)
            array[i] = 1;
    }
    OK(code | PAPI_stop(set, &misses));
    BETWEEN(misses, 1, 64);
}

/* PAPI takes a served set for stopped. */
static void running_set_refuses_changes(void)
{
    int set = SET_OF("PAPI_LD_INS"), codes[] = {PAPI_SR_INS}, state;
    PAPI_option_t domain = {.domain = {.eventset = set, .domain = PAPI_DOM_USER}};
    unsigned short histogram[8];
    long long count;

    OK(PAPI_start(set));
    work(ROUNDS);
    EQUAL(PAPI_add_events(set, codes, 1), PAPI_EISRUN);
    EQUAL(PAPI_add_event(set, 0), PAPI_EINVAL);
    EQUAL(PAPI_remove_events(set, codes, 1), PAPI_EISRUN);
    EQUAL(PAPI_set_opt(PAPI_DOMAIN, &domain), PAPI_EISRUN);
    EQUAL(PAPI_attach(set, (unsigned long)getpid()), PAPI_EISRUN);
    EQUAL(PAPI_set_multiplex(set), PAPI_EISRUN);
    EQUAL(PAPI_overflow(set, PAPI_LD_INS, 1000, 0, on_overflow), PAPI_EISRUN);
    EQUAL(PAPI_profil(histogram, sizeof histogram, NULL, 2, set, PAPI_LD_INS, 1000, 0),
          PAPI_EISRUN);
    EQUAL(PAPI_cleanup_eventset(set), PAPI_EISRUN);
    EQUAL(PAPI_destroy_eventset(&set), PAPI_EISRUN);
    EQUAL(PAPI_write(set, &count), PAPI_ENOSUPP);
    OK(PAPI_state(set, &state));
    EQUAL(state, PAPI_RUNNING);
    OK(PAPI_stop(set, &count));
    BETWEEN(count, ROUNDS * WORK_LOADS, 2 * ROUNDS * WORK_LOADS);
    EQUAL(PAPI_remove_named_event(set, "PAPI_NO_SUCH") < PAPI_OK, true);
}

/* Under the kernel rig, whose CPU 0 is a P-core and CPU 1 an E-core. */
static void moves_to_other_kind(void)
{
    long long count;

    pin_to(0, 0);

    const int set = SET_OF("PAPI_BR_INS");
    COUNTS(set, WORK_BRANCHES);
    for (int comes_back = 0; comes_back < 2; comes_back++) {
        OK(PAPI_start(set));
        pin_to(1, 1);
        work(ROUNDS);
        if (comes_back)
            pin_to(0, 0);
        EQUAL(PAPI_read(set, &count), PAPI_ECLOST);
        EQUAL(PAPI_stop(set, &count), PAPI_ECLOST);
        pin_to(0, 0);
        OK(PAPI_reset(set));
        work(ROUNDS);
        OK(PAPI_stop(set, &count));
        ABOUT(count, ROUNDS * WORK_BRANCHES);
    }
}

/* The set is stopped, and the next program needs every counter. */
static void replaced(void)
{
    COUNTS(SET_OF("PAPI_LD_INS", "PAPI_SR_INS", "PAPI_BR_INS", "perf::BRANCHES"), WORK_LOADS,
           WORK_STORES, WORK_BRANCHES, WORK_BRANCHES);
    OK(execl(program_invocation_name, program_invocation_name, "plain-counts", NULL));
}

static void plain_counts(void)
{
    COUNTS(SET_OF("PAPI_LD_INS"), WORK_LOADS);
}

const struct scenario set_scenarios[] = {
    {"idle", idle},
    {"busy", busy},
    {"without-system-calls", without_system_calls},
    {"sets-take-turns", sets_take_turns},
    {"change-while-parked", change_while_parked},
    {"multiplexed", multiplexed},
    {"attached", attached},
    {"inherited", inherited},
    {"sampling", sampling},
    {"software-event", software_event},
    {"removal", removal},
    {"many-terms", many_terms},
    {"first-window-is-warm", first_window_is_warm},
    {"few-descriptors", few_descriptors},
    {"first-window", first_window},
    {"running-set-refuses-changes", running_set_refuses_changes},
    {"moves-to-other-kind", moves_to_other_kind},
    {"replaced", replaced},
    {"plain-counts", plain_counts},
    {NULL, NULL},
};
