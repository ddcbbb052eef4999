/* papi_rdpmc_measure. The tasks are assembly, and each answer is worked out from it. */
#include "scenarios.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LINE_BYTES 64
#define LINES 256 /* half an L1 */
#define NUMBERS 256
#define THREADS 4
/* The stack, the reader and four of the kernel's pages. */
#define LOCKED_READ_LINES 11

#define NAMES(...)                                                                                 \
    (const char *const[])                                                                          \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define IS(figure, expected)                                                                       \
    (HOLDS(isfinite(figure)), EQUAL((long long)(2 * (figure)), 2 * (expected)))

/* Functions that take their size in RDI or work on the buffer there. */
void spin(void *rounds), flush_lines(void *buffer), load_lines(void *buffer);
void sort_numbers(void *numbers), load_many_lines(void *first);

/* clang-format off */
__asm__(".pushsection .text\n"
        /* A round has the counts of `work`. */
        "spin: mov -8(%rsp), %eax; add -8(%rsp), %eax; add -8(%rsp), %eax\n"
        "mov %eax, -8(%rsp); mov %eax, -8(%rsp); dec %rdi; jnz spin; ret\n"

        "flush_lines: mov $256, %eax\n 1: clflush (%rdi); add $64, %rdi; dec %eax; jnz 1b; ret\n"
        "load_lines: mov $256, %eax\n 1: add (%rdi), %edx; add $64, %rdi; dec %eax; jnz 1b; ret\n"
        "load_many_lines: mov $8192, %eax\n 1: add (%rdi), %edx; add $64, %rdi; dec %eax; jnz 1b; ret\n"

        /* Insertion sort: a load for each number but the first, and one for each comparison. */
        "sort_numbers: mov $1, %ecx\n"
        "1: mov (%rdi, %rcx, 4), %eax; mov %rcx, %rdx\n"
        "2: mov -4(%rdi, %rdx, 4), %esi; cmp %eax, %esi; jle 3f\n"
        "mov %esi, (%rdi, %rdx, 4); dec %rdx; jnz 2b\n"
        "3: mov %eax, (%rdi, %rdx, 4); inc %ecx; cmp $256, %ecx; jb 1b; ret\n"
        ".popsection");
/* clang-format on */

static void *written(size_t bytes)
{
    void *buffer = aligned_alloc(LINE_BYTES, bytes);

    HOLDS(buffer);
    return memset(buffer, 1, bytes);
}

static void expect_exactly(const papi_rdpmc_result_t *result, long long count, long long steady)
{
    IS(result->count, count);
    IS(result->steady, steady);
    HOLDS(result->count_interval.low <= result->count &&
          result->count <= result->count_interval.high);
    HOLDS(result->steady_interval.low <= result->steady &&
          result->steady <= result->steady_interval.high);
}

/* Returns the first result. */
static papi_rdpmc_result_t expect_spin(long long rounds)
{
    const papi_rdpmc_task_t task = {.run = spin, .argument = (void *)rounds, .repetitions = 21};
    papi_rdpmc_result_t results[4];

    OK(papi_rdpmc_measure(&task, NAMES(FOUR_EVENTS), 4, results));
    for (int i = 0; i < 4; i++) {
        expect_exactly(&results[i], rounds * four_per_round[i], rounds * four_per_round[i]);
        EQUAL(results[i].samples, 21);
    }
    return results[0];
}

static void flushed(void)
{
    const papi_rdpmc_task_t task = {flush_lines, load_lines,
                                    .argument = written(LINES * LINE_BYTES)};
    papi_rdpmc_result_t results[2];

    OK(papi_rdpmc_measure(&task, NAMES("L1D_LOAD_MISS", "rdpmc:::LOADS"), 2, results));
    expect_exactly(&results[0], LINES, 0);
    expect_exactly(&results[1], LINES, LINES);
    EQUAL(results[0].samples, 31);
    free(task.argument);
}

static void reverse_numbers(void *numbers)
{
    for (int i = 0; i < NUMBERS; i++)
        ((int *)numbers)[i] = NUMBERS - i;
}

static void sorted(void)
{
    int numbers[NUMBERS];
    const papi_rdpmc_task_t task = {reverse_numbers, sort_numbers, numbers, .repetitions = 7};
    papi_rdpmc_result_t loads;

    OK(papi_rdpmc_measure(&task, NAMES("LOADS"), 1, &loads));
    expect_exactly(&loads, NUMBERS - 1 + NUMBERS * (NUMBERS - 1) / 2, 2 * (NUMBERS - 1));
}

/* PAPI defines PAPI_LST_INS as a sum of two events. */
static void many_events(void)
{
    static const char *const kinds[] = {FOUR_EVENTS, "PAPI_LST_INS", "rdpmc:::PAPI_LD_INS",
                                        "r82d0:u"};
    const long long answers[] = {700, 300, 200, 100, 500, 300, 200};
    const papi_rdpmc_task_t task = {.run = spin, .argument = (void *)100, .repetitions = 7};
    const int descriptor = lowest_free_descriptor();
    papi_rdpmc_result_t results[70];
    const char *names[70];

    for (int i = 0; i < 70; i++)
        names[i] = kinds[i % 7];
    OK(papi_rdpmc_measure(&task, names, 70, results));
    for (int i = 0; i < 70; i++)
        expect_exactly(&results[i], answers[i % 7], answers[i % 7]);
    EQUAL(lowest_free_descriptor(), descriptor);
}

/* PAPI_BR_TKN is the conditional branches less those not taken, which the kernel rig lacks. */
static void difference(void)
{
    const papi_rdpmc_task_t task = {.run = spin, .argument = (void *)100};
    papi_rdpmc_result_t taken;

    OK(papi_rdpmc_measure(&task, NAMES("PAPI_BR_TKN"), 1, &taken));
    expect_exactly(&taken, 99, 99);
}

static void short_window(void)
{
    HOLDS(!expect_spin(1).locked);
}

static void sleep_and_load(void *buffer)
{
    usleep(1000);
    load_many_lines(buffer);
}

static void *keep_running(void *stop)
{
    while (!__atomic_load_n((int *)stop, __ATOMIC_RELAXED))
        usleep(100);
    return NULL;
}

/* Every run gives up the CPU, so no direct window passes. */
static void long_window(void)
{
    const long long lines = 8192;
    papi_rdpmc_task_t task = {
        .run = sleep_and_load, .argument = written(lines * LINE_BYTES), .repetitions = 7};
    papi_rdpmc_result_t results[2];
    pthread_t other;
    int stop = 0;

    OK(pthread_create(&other, NULL, keep_running, &stop));
    OK(papi_rdpmc_measure(&task, NAMES("LOADS", "L1D_LOAD_MISS"), 2, results));
    __atomic_store_n(&stop, 1, __ATOMIC_RELAXED);
    OK(pthread_join(other, NULL));
    HOLDS(results[0].locked && results[0].discarded >= 12);
    EQUAL(results[0].samples, 7);
    /* usleep has a few dozen of its own. */
    BETWEEN((long long)results[0].count, lines, lines + 100);
    BETWEEN((long long)results[1].count, lines, lines + 100);
    free(task.argument);
}

/* For the fault `preempt`, which strikes every window of this length. */
static void preempted(void)
{
    const long long lines = 8192;
    const papi_rdpmc_task_t task = {.run = load_many_lines,
                                    .argument = written(lines * LINE_BYTES)};
    papi_rdpmc_result_t results[4];

    const papi_rdpmc_result_t spun = expect_spin(ROUNDS);
    HOLDS(spun.locked);
    IS(spun.max, ROUNDS * four_per_round[0]); /* no run counts a read that started again */
    IS(spun.mean, ROUNDS * four_per_round[0]);
    OK(papi_rdpmc_measure(&task, NAMES("LOADS", "STORES", "BRANCHES", "L1D_LOAD_MISS"), 4,
                          results));
    HOLDS(results[3].locked);
    BETWEEN((long long)results[3].count, lines, lines + LOCKED_READ_LINES);
    BETWEEN((long long)results[3].steady, lines, lines + 2); /* its ret, and the next call's line */
    free(task.argument);
}

/* For the fault `deschedule`, which leaves no window of this length its counters. */
static void always_lost(void)
{
    const papi_rdpmc_task_t task = {.run = spin, .argument = (void *)200000};
    papi_rdpmc_result_t result;

    FAILS(papi_rdpmc_measure(&task, NAMES("LOADS"), 1, &result), PAPI_ECLOST, "kept losing");
    HOLDS(isnan(result.count));
}

/* Each repetition's runs are a round longer than the last one's. */
static uint32_t windows;
static long long next_rounds;

static void pick_rounds(void *unused)
{
    (void)unused;
    next_rounds = 1 + windows++ / 3;
}

void spin_as_picked(void *rounds);
__asm__(".pushsection .text\n spin_as_picked: mov (%rdi), %rdi; jmp spin\n .popsection");

/* The ranks are those of the binomial tables for a median's 95% interval. */
static void intervals(void)
{
    static const struct {
        uint32_t repetitions, rank;
    } cases[] = {{1, 0}, {5, 0}, {6, 1}, {8, 1}, {9, 2}, {31, 10}, {100, 40}, {1000, 469}};

    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const uint32_t n = cases[i].repetitions, rank = cases[i].rank;
        const papi_rdpmc_task_t task = {pick_rounds, spin_as_picked, &next_rounds,
                                        .repetitions = n};
        papi_rdpmc_result_t stores;

        /* After the window that warms up, repetition r has r + 2 rounds. */
        windows = 0;
        OK(papi_rdpmc_measure(&task, NAMES("STORES"), 1, &stores));
        EQUAL(stores.discarded, 0);
        IS(stores.count, WORK_STORES * ((n + 3LL) / 2)); /* the lower of the middle two */
        if (!rank) {
            HOLDS(isnan(stores.count_interval.low) && isnan(stores.steady_interval.high));
            continue;
        }
        IS(stores.count_interval.low, WORK_STORES * (rank + 1LL));
        IS(stores.steady_interval.high, WORK_STORES * (n - rank + 2LL));
    }
}

static uint32_t calls, period;

static void spin_long_now_and_then(void *unused)
{
    (void)unused;
    spin((void *)(++calls % period ? 100L : 100100L));
}

/* Such a task's window is kept even if its last read was preempted, and started again. */
static bool is_near(double figure, double expected)
{
    return fabs(figure - expected) <= 32;
}

/* 8 repetitions have 24 runs, which each of these periods divides. */
static void periodic(void)
{
    static const uint32_t periods[] = {2, 3, 4, 6, 8, 12};
    const papi_rdpmc_task_t task = {.run = spin_long_now_and_then, .repetitions = 8};
    papi_rdpmc_result_t loads;

    period = UINT32_MAX;
    OK(papi_rdpmc_measure(&task, NAMES("LOADS"), 1, &loads));
    HOLDS(!loads.varies);

    const double usual = loads.count, more = 100000.0 * WORK_LOADS;
    for (size_t i = 0; i < sizeof periods / sizeof periods[0]; i++) {
        period = periods[i];
        OK(papi_rdpmc_measure(&task, NAMES("LOADS"), 1, &loads));
        HOLDS(loads.varies);
        HOLDS(is_near(loads.mean, usual + more / period) && is_near(loads.max, usual + more));
        HOLDS(period == 2 || (is_near(loads.count, usual) && is_near(loads.steady, usual)));
    }
}

static void use_stack(void *buffer)
{
    _Alignas(LINE_BYTES) char own[LINES * LINE_BYTES];

    (void)buffer;
    load_lines(memset(own, 1, sizeof own));
}

/* Without prepare. The stack moves with each repetition, so its lines are new at first. */
static void own_data(void)
{
    papi_rdpmc_result_t results[2];

    OK(papi_rdpmc_measure(&(papi_rdpmc_task_t){.run = use_stack},
                          NAMES("STORES", "L1D_REPLACEMENT"), 2, results));
    expect_exactly(&results[1], 0, 0);
}

static sem_t wanted, finished;

static void *help(void *unused)
{
    while (sem_wait(&wanted) == 0) {
        work(ROUNDS);
        sem_post(&finished);
    }
    return unused;
}

static void ask_for_help(void *unused)
{
    (void)unused;
    if (++calls % period == 0)
        OK(sem_post(&wanted) | sem_wait(&finished));
}

static void *work_once(void *unused)
{
    work(ROUNDS);
    return unused;
}

static void start_helper(void *unused)
{
    (void)unused;
    in_thread(work_once);
}

static void *keep_busy(void *stop)
{
    while (!__atomic_load_n((int *)stop, __ATOMIC_RELAXED))
        sched_yield();
    return NULL;
}

static void expect_helpers_found(void)
{
    papi_rdpmc_task_t task = {.run = ask_for_help, .repetitions = 7};
    papi_rdpmc_result_t result;

    for (period = 1; period <= 8; period += 7) {
        FAILS(papi_rdpmc_measure(&task, NAMES("LOADS"), 1, &result), PAPI_ENOSUPP,
              "several threads");
        HOLDS(isnan(result.count) && isnan(result.mean) && isnan(result.max));
    }
    task.run = start_helper;
    FAILS(papi_rdpmc_measure(&task, NAMES("LOADS"), 1, &result), PAPI_ENOSUPP, "several threads");

    period = 1;
    task = (papi_rdpmc_task_t){ask_for_help, spin, (void *)100, .repetitions = 7};
    OK(papi_rdpmc_measure(&task, NAMES("LOADS"), 1, &result));
    IS(result.count, 100LL * WORK_LOADS);
}

/* First alone, and then beside one thread that wakes by a timer and one that never sleeps. */
static void helpers(void)
{
    pthread_t helper, timed, busy;
    int stop = 0;

    OK(sem_init(&wanted, 0, 0) | sem_init(&finished, 0, 0));
    OK(pthread_create(&helper, NULL, help, NULL));
    expect_helpers_found();
    OK(pthread_create(&timed, NULL, keep_running, &stop) |
       pthread_create(&busy, NULL, keep_busy, &stop));
    expect_helpers_found();
    __atomic_store_n(&stop, 1, __ATOMIC_RELAXED);
    OK(pthread_join(timed, NULL) | pthread_join(busy, NULL));
}

static void bad_input(void)
{
    const papi_rdpmc_task_t good = {.run = spin, .argument = (void *)1};
    const char *const *loads = NAMES("LOADS");
    papi_rdpmc_result_t results[2];

    FAILS(papi_rdpmc_measure(NULL, loads, 1, results), PAPI_EINVAL, "the task is NULL");
    FAILS(papi_rdpmc_measure(&(papi_rdpmc_task_t){0}, loads, 1, results), PAPI_EINVAL,
          "run is NULL");
    FAILS(papi_rdpmc_measure(&(papi_rdpmc_task_t){.run = spin, .repetitions = UINT32_MAX}, loads, 1,
                             results),
          PAPI_EINVAL, "the limit is 100000");
    FAILS(
        papi_rdpmc_measure(&(papi_rdpmc_task_t){.run = spin, .reserved[8] = 1}, loads, 1, results),
        PAPI_EINVAL, "reserved");
    FAILS(papi_rdpmc_measure(&good, NULL, 1, results), PAPI_EINVAL, "no events");
    FAILS(papi_rdpmc_measure(&good, loads, 0, results), PAPI_EINVAL, "no events");
    FAILS(papi_rdpmc_measure(&good, loads, 1, NULL), PAPI_EINVAL, "results are NULL");
    FAILS(papi_rdpmc_measure(&good, NAMES("LOADS", NULL), 2, results), PAPI_EINVAL, "event 2 of 2");
    FAILS(papi_rdpmc_measure(&good, NAMES("rdpmc:::"), 1, results), PAPI_EINVAL, "empty");
    FAILS(papi_rdpmc_measure(&good, NAMES("page-faults"), 1, results), PAPI_ENOSUPP,
          "software event");
    FAILS(papi_rdpmc_measure(&good, NAMES("PMC0"), 1, results), PAPI_ENOSUPP, "bare counter");
    OK(papi_rdpmc_measure(&good, NAMES("LOADS", "STORES"), 2, results));
    FAILS(papi_rdpmc_measure(&good, NAMES("LOADS", "STORS"), 2, results), PAPI_ENOEVNT,
          "did you mean STORES?");
    HOLDS(isnan(results[0].count) && isnan(results[1].steady) && results[0].samples == 0);
}

/* For the virtual PMU, which refuses an event that it does not model. */
static void refused_event(void)
{
    const papi_rdpmc_task_t task = {.run = spin, .argument = (void *)1};
    papi_rdpmc_result_t results[3];

    FAILS(papi_rdpmc_measure(&task, NAMES("LOADS", "r0185", "STORES"), 3, results), PAPI_ENOEVNT,
          "event 'r0185'");
    HOLDS(isnan(results[0].count));
}

/* The set takes three of the four general counters, and then the last as well. */
static void beside_event_sets(void)
{
    const int set = SET_OF("PAPI_LD_INS", "PAPI_SR_INS", "PAPI_BR_INS");
    const papi_rdpmc_task_t task = {.run = spin, .argument = (void *)1};
    long long before[4], after[4];
    papi_rdpmc_result_t result;

    OK(PAPI_start(set));
    expect_spin(100);
    OK(PAPI_read(set, before));
    HOLDS(before[0] > 9 * 3 * 100 * WORK_LOADS);
    work(ROUNDS);
    OK(PAPI_stop(set, after));
    ABOUT(after[0] - before[0], ROUNDS * WORK_LOADS);

    OK(add(set, "PAPI_L1_DCM"));
    OK(PAPI_start(set));
    FAILS(papi_rdpmc_measure(&task, NAMES("LOADS"), 1, &result), PAPI_ECNFLCT,
          "a running event set");
    OK(PAPI_stop(set, after));
    expect_spin(100); /* the stopped set gives its counters up */
    OK(PAPI_start(set));
    work(ROUNDS);
    OK(PAPI_stop(set, after));
    ABOUT(after[1], ROUNDS * WORK_STORES);
}

static void *measure_in_thread(void *rounds)
{
    papi_rdpmc_result_t result;

    OK(papi_rdpmc_measure(&(papi_rdpmc_task_t){.run = spin, .argument = rounds},
                          NAMES("PAPI_SR_INS"), 1, &result));
    IS(result.count, (long long)rounds * WORK_STORES);
    expect_spin((long long)rounds);
    return NULL;
}

static void measure_in_child(void)
{
    measure_in_thread((void *)10);
}

/* PAPI is first initialised in a thread that then exits. */
static void threads(void)
{
    pthread_t others[THREADS];

    PAPI_shutdown();
    for (long long i = 0; i < THREADS; i++)
        OK(pthread_create(&others[i], NULL, measure_in_thread, (void *)(100 * (i + 1))));
    for (int i = 0; i < THREADS; i++)
        OK(pthread_join(others[i], NULL));
    HOLDS(PAPI_is_initialized());
    init_papi();
    COUNTS(SET_OF("PAPI_LD_INS"), WORK_LOADS);
    in_child(measure_in_child);
}

const struct scenario measure_scenarios[] = {{"measure-flushed", flushed},
                                             {"measure-sorted", sorted},
                                             {"measure-many-events", many_events},
                                             {"measure-difference", difference},
                                             {"measure-short-window", short_window},
                                             {"measure-long-window", long_window},
                                             {"measure-preempted", preempted},
                                             {"measure-always-lost", always_lost},
                                             {"measure-intervals", intervals},
                                             {"measure-periodic", periodic},
                                             {"measure-own-data", own_data},
                                             {"measure-helpers", helpers},
                                             {"measure-bad-input", bad_input},
                                             {"measure-refused-event", refused_event},
                                             {"measure-beside-event-sets", beside_event_sets},
                                             {"measure-threads", threads},
                                             {NULL, NULL}};
