/* Users of PAPI's high-level API. Each prints its return codes.
 * Usage: regions CASE */
#include "work.h"

#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define THREADS 3
#define SHOW(call) printf("%s %d\n", #call, call)

static void region(const char *name, long long units)
{
    int code = PAPI_hl_region_begin(name);

    work(units);
    code |= PAPI_hl_region_end(name);
    if (code)
        exit(1);
}

static void nested(void)
{
    char name[8] = "reused";
    float real, process, rate;
    long long instructions;

    SHOW(PAPI_hl_region_end("before any begin"));
    SHOW(PAPI_hl_region_begin("outer"));
    work(1);
    SHOW(PAPI_hl_read("outer"));
    SHOW(PAPI_hl_region_begin(name));
    strcpy(name, "other");
    work(2);
    region("innermost", 3);
    SHOW(PAPI_hl_read("outer"));
    SHOW(PAPI_hl_read("reused"));
    SHOW(PAPI_hl_region_end("reused"));
    SHOW(PAPI_hl_read("outer"));
    region("", 1);
    SHOW(PAPI_hl_region_end("outer"));
    SHOW(PAPI_hl_stop());
    SHOW(PAPI_hl_stop());
    work(1);
    region("after a stop", 2);
    SHOW(PAPI_ipc(&real, &process, &instructions, &rate));
    region("after a rate call", 4);
}

static void *in_thread(void *units)
{
    region("first", *(const long long *)units);
    region("second", 1);
    return NULL;
}

/* One after the other, so that each has the address of the last. */
static void threads(void)
{
    region("main", 1);
    for (long long units = 2; units < 2 + THREADS; units++) {
        pthread_t thread;

        if (pthread_create(&thread, NULL, in_thread, &units) || pthread_join(thread, NULL))
            exit(1);
    }
}

static pthread_barrier_t barrier;

static void *count_and_stay(void *units)
{
    PAPI_hl_region_begin("together");
    pthread_barrier_wait(&barrier);
    work(*(const long long *)units);
    PAPI_hl_region_end("together");
    pthread_barrier_wait(&barrier);
    pause();
    return NULL;
}

/* As under OpenMP, the threads are still there at exit. */
static void pool(void)
{
    static long long units[THREADS] = {2, 3, 4};
    pthread_t thread;

    region("main", 1);
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&thread, NULL, count_and_stay, &units[i]);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
}

static void mismatched(void)
{
    SHOW(PAPI_hl_region_begin("outer"));
    SHOW(PAPI_hl_region_begin("inner"));
    SHOW(PAPI_hl_region_end("outer"));
    SHOW(PAPI_hl_region_begin("later"));
}

static void unended(void)
{
    region("whole", 1);
    SHOW(PAPI_hl_region_begin("half"));
}

/* More regions than one block of the log holds, and a name that is longer than one. */
static void many(void)
{
    static char long_name[300000];

    memset(long_name, 'x', sizeof long_name - 1);
    PAPI_hl_region_begin("all");
    for (int i = 0; i < 10000; i++) {
        PAPI_hl_region_begin("one");
        PAPI_hl_read("one");
        PAPI_hl_region_end("one");
    }
    region(long_name, 1);
    PAPI_hl_region_end("all");
}

static void quoted(void)
{
    region("a \"b\" \\ c\n", 1);
}

static long long nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Prints the time within the region, and that around it. */
static void timed(void)
{
    region("first", 1);

    const long long before = nanoseconds();
    PAPI_hl_region_begin("timed");

    const long long begun = nanoseconds();
    usleep(50000);

    const long long ending = nanoseconds();
    PAPI_hl_region_end("timed");
    printf("[%lld, %lld]\n", ending - begun, nanoseconds() - before);
}

static void forked(void)
{
    region("before", 1);
    if (fork() == 0) {
        setenv("PMI_RANK", "1", 1);
        region("child", 2);
        exit(0);
    }
    wait(NULL);
    setenv("PMI_RANK", "0", 1);
    region("parent", 3);
}

/* Under faults: it ends at the first error. */
static void repeated(void)
{
    for (int i = 0; i < 20; i++)
        region("again", 1);
}

static void *begin_in_vain(void *unused)
{
    SHOW(PAPI_hl_region_begin("starved") < 0);
    return unused;
}

/* The second thread has no descriptor left for its events. */
static void starved(void)
{
    pthread_t thread;

    region("first", 1);
    while (dup(STDOUT_FILENO) >= 0)
        continue;
    if (pthread_create(&thread, NULL, begin_in_vain, NULL) || pthread_join(thread, NULL))
        exit(1);
}

/* An empty region, which is the process's first. */
static void first(void)
{
    PAPI_hl_region_begin("first");
    PAPI_hl_region_end("first");
}

static void *named_region(void *name)
{
    region(name, 1);
    return NULL;
}

/* Each thread has the id of the last. */
static void reused_ids(void)
{
    static char names[][8] = {"first", "second", "third"};
    pthread_t thread;

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        (!getenv("PAPI_HL_THREAD_MULTIPLE") && PAPI_thread_init(pthread_self)))
        exit(1);
    for (int i = 0; i < 3; i++) {
        if (pthread_create(&thread, NULL, named_region, names[i]) || pthread_join(thread, NULL))
            exit(1);
    }
}

/* The program's own set then gets the number that the regions' had. */
static void after_shutdown(void)
{
    int set = PAPI_NULL;

    region("before", 1);
    PAPI_shutdown();
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
        PAPI_add_named_event(set, "perf::BRANCHES") || PAPI_start(set))
        exit(1);
    SHOW(PAPI_hl_region_begin("after") < 0);
    SHOW(PAPI_hl_region_end("after") < 0);
    SHOW(PAPI_stop(set, NULL));
}

static long long resident_kilobytes(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void *empty_region(void *unused)
{
    first();
    return unused;
}

/* Prints the kilobytes that each thread leaves behind. */
static void passing_threads(void)
{
    long long before = 0;
    pthread_t thread;

    for (int i = 0; i < 150; i++) {
        before = i == 50 ? resident_kilobytes() : before;
        if (pthread_create(&thread, NULL, empty_region, NULL) || pthread_join(thread, NULL))
            exit(1);
    }
    printf("%lld\n", (resident_kilobytes() - before) / 100);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"nested", nested},
                 {"threads", threads},
                 {"pool", pool},
                 {"mismatched", mismatched},
                 {"unended", unended},
                 {"many", many},
                 {"quoted", quoted},
                 {"timed", timed},
                 {"forked", forked},
                 {"repeated", repeated},
                 {"starved", starved},
                 {"first", first},
                 {"reused-ids", reused_ids},
                 {"after-shutdown", after_shutdown},
                 {"passing-threads", passing_threads}};

    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof cases[0]; i++) {
        if (!strcmp(argv[1], cases[i].name)) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
