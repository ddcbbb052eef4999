/* Uses of LIKWID's markers that check their own results.   Usage: cases CASE
 * LIKWID_THREADS has two CPUs, and each group's first event is the branches, on PMC0. */
#include "tests/fastpath/work.h"

#include <errno.h>
#include <fcntl.h>
#include <likwid.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MSR_INTEL_FULL_WIDTH_PMC0 0x4c1
#define COUNTER_RANGE (UINT64_C(1) << 48)
#define DEPTH 40
#define THREADS 30

#define HOLDS(condition)                                                                           \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition), exit(1)))
#define START(name) HOLDS(likwid_markerStartRegion(name) == 0)
#define STOP(name) HOLDS(likwid_markerStopRegion(name) == 0)
/* The markers' own branches are fewer than half a unit's. */
#define HAS(name, made, done)                                                                      \
    HOLDS(got(name).calls == (made) && got(name).units >= (done) && got(name).units < (done) + 0.5)

static int cpus[2];

struct got {
    int calls;
    double units, seconds;
};

static struct got got(const char *name)
{
    struct got got;
    int events = 1;

    likwid_markerGetRegion(name, &events, &got.units, &got.seconds, &got.calls);
    got.units /= UNIT;
    return got;
}

static void region(const char *name, long long units)
{
    START(name);
    work(units);
    STOP(name);
}

/* All names come from one buffer, and the outermost region stops first. */
static void deep(void)
{
    char name[16];

    for (int depth = 0; depth < DEPTH; depth++) {
        snprintf(name, sizeof name, "depth %d", depth);
        START(name);
    }
    work(2);
    for (int depth = 0; depth < DEPTH; depth++) {
        snprintf(name, sizeof name, "depth %d", depth);
        STOP(name);
    }
    HAS("depth 0", 1, 2);
    HAS(name, 1, 2);
}

static void many(void)
{
    char name[16];

    for (int round = 0; round < 3; round++) {
        for (int number = 0; number < 3000; number++) {
            snprintf(name, sizeof name, "region %d", number);
            if (number % 3 >= round) {
                START(name);
                STOP(name);
            }
        }
    }
}

static void long_names(void)
{
    static char one[3000], other[sizeof one];

    memset(one, 'x', sizeof one - 1);
    memset(other, 'x', sizeof one - 2);
    START(one);
    region(other, 2);
    work(1);
    STOP(one);
    HAS(one, 1, 3);
    HAS(other, 1, 2);
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC_RAW, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* LIKWID measures the clock's rate with a sleep, so it is a little off. */
static void times(void)
{
    const double before = now();

    for (int call = 0; call < 2; call++) {
        START("sleep");
        usleep(100000);
        STOP("sleep");
    }
    HOLDS(got("sleep").seconds > 0.8 * 0.2 && got("sleep").seconds < 1.25 * (now() - before));
    HAS("sleep", 2, 0);
    region("awake", 1);
    HAS("awake", 1, 1);
}

/* For the virtual PMU. */
static void advance_counter(uint64_t by)
{
    char path[32];
    uint64_t value;

    snprintf(path, sizeof path, "/dev/cpu/%d/msr", cpus[0]);

    const int device = open(path, O_RDWR);
    HOLDS(pread(device, &value, sizeof value, MSR_INTEL_FULL_WIDTH_PMC0) == sizeof value);
    value = (value + by) % COUNTER_RANGE;
    HOLDS(pwrite(device, &value, sizeof value, MSR_INTEL_FULL_WIDTH_PMC0) == sizeof value);
    close(device);
}

static void wraps(void)
{
    const uint64_t step = COUNTER_RANGE / 4 * 3 / UNIT;

    region("to the end", 1);
    advance_counter(COUNTER_RANGE - 3 * UNIT / 2 - UNIT);
    region("across", 4);
    HAS("across", 1, 4);
    START("outer");
    for (int call = 0; call < 3; call++) {
        advance_counter(step * UNIT);
        region("inner", 1);
    }
    STOP("outer");
    HAS("outer", 1, 3 * (double)step + 3);
}

static void moves(void)
{
    region("r", 1);
    START("r");
    likwid_pinThread(cpus[1]);
    HOLDS(likwid_markerStopRegion("r") == -EFAULT);
    region("r", 2);
    HAS("r", 1, 2);
    likwid_pinThread(cpus[0]);
    HAS("r", 1, 1);
}

static void switches_within(void)
{
    START("r");
    likwid_markerNextGroup();
    HOLDS(likwid_markerStopRegion("r") == -EFAULT);
    HAS("r", 0, 0);
    region("r", 1);
    HAS("r", 1, 1);
}

static void *on_second_cpu(void *unused)
{
    likwid_pinThread(cpus[1]);
    region("r", 1);
    return unused;
}

static int lowest_free_descriptor(void)
{
    const int descriptor = dup(STDERR_FILENO);

    close(descriptor);
    return descriptor;
}

static void in_thread(void *(*function)(void *))
{
    pthread_t thread;

    HOLDS(pthread_create(&thread, NULL, function, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void threads_end(void)
{
    const int descriptor = lowest_free_descriptor();

    for (int thread = 0; thread < THREADS; thread++)
        in_thread(on_second_cpu);
    HOLDS(lowest_free_descriptor() == descriptor);
    HAS("r", 0, 0);
    likwid_pinThread(cpus[1]);
    HAS("r", THREADS, THREADS);
}

static void *help(void *unused)
{
    work(50);
    return unused;
}

/* LIKWID counts a CPU, and so the helper too. */
static void helper(void)
{
    START("helped");
    in_thread(help);
    STOP("helped");
    region("alone", 50);
    HAS("alone", 1, 50);
    if (!isnan(got("helped").units))
        HAS("helped", 1, 50);
    HOLDS(got("helped").calls == 1);
}

static void forks(void)
{
    int status;

    region("r", 1);
    if (fork() == 0) {
        region("r", 2);
        HAS("r", 2, 3);
        _exit(0);
    }
    HOLDS(wait(&status) > 0 && status == 0);
    region("r", 4);
    HAS("r", 2, 5);
}

/* For the fault `deschedule`, which spares only the short region now and then. */
static void loses_counters(void)
{
    int spared = 0;

    region("long", 5);
    HOLDS(got("long").calls == 1 && isnan(got("long").units));
    for (int call = 0; call < 50; call++) {
        START("short");
        STOP("short");
        spared += got("short").units < 0.5;
        likwid_markerResetRegion("short");
        work(1);
    }
    HOLDS(spared > 10);
}

static void starts_again(void)
{
    region("first", 1);
    START("open");
    likwid_markerClose();
    HOLDS(likwid_markerStartRegion("closed") == -EFAULT);
    likwid_markerInit();
    HOLDS(likwid_markerStopRegion("open") == -EFAULT);
    region("second", 2);
    HAS("second", 1, 2);
}

static void one_region(void)
{
    region("r", 2);
}

static void does_not_close(void)
{
    one_region();
    exit(0);
}

int main(int argc, char **argv)
{
#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(deep),       CASE(many),          CASE(long_names),      CASE(times),
                 CASE(wraps),      CASE(moves),         CASE(switches_within), CASE(threads_end),
                 CASE(helper),     CASE(forks),         CASE(loses_counters),  CASE(starts_again),
                 CASE(one_region), CASE(does_not_close)};
    char *rest;

    cpus[0] = (int)strtol(getenv("LIKWID_THREADS") ?: "", &rest, 10);
    cpus[1] = *rest ? (int)strtol(rest + 1, NULL, 10) : cpus[0];
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof cases[0]; i++) {
        if (strcmp(argv[1], cases[i].name) != 0)
            continue;
        likwid_markerInit();
        likwid_pinThread(cpus[0]);
        cases[i].run();
        likwid_markerClose();
        return 0;
    }
    fputs("usage: cases CASE\n", stderr);
    return 2;
}
