/* Programs to audit: `regions NAME [NUMBER]`. Those with PAPI's low-level calls print what it told
 * them, as a JSON array for each call. A comment with a mark tells the tests a line's number. */
#include <papi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "named_programs.h"
#include "walk.h"

#define ROUNDS 9
#define THREADS 3
#define THREAD_LINES 384

static _Alignas(4096) char array[THREADS][1024 * LINE_BYTES];
static long long told[ROUNDS][2];
static int set = PAPI_NULL;
static uint64_t number = OVERFULL_LINES;
static pthread_barrier_t barrier;

static void open_set(void)
{
    MUST(PAPI_library_init(PAPI_VER_CURRENT) - PAPI_VER_CURRENT);
    MUST(PAPI_create_eventset(&set));
    MUST(PAPI_add_event(set, PAPI_LD_INS));
    MUST(PAPI_add_named_event(set, "MEM_LOAD_UOPS_RETIRED:L1_MISS"));
}

static void print_told(void)
{
    for (int round = 0; round < ROUNDS; round++)
        printf("[%lld, %lld]\n", told[round][0], told[round][1]);
}

static void count_by_start_and_stop(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        walk(array[0], number);
        MUST(PAPI_start(set)); /* mark: start */
        walk(array[0], number);
        MUST(PAPI_stop(set, told[round])); /* mark: stop */
    }
    print_told();
}

static void start_stop(void)
{
    open_set();
    count_by_start_and_stop();
}

static void reads(void)
{
    long long before[2];

    open_set();
    MUST(PAPI_start(set));
    for (int round = 0; round < ROUNDS; round++) {
        walk(array[0], number);
        MUST(PAPI_read(set, before)); /* mark: first-read */
        walk(array[0], number);
        MUST(PAPI_read(set, told[round])); /* mark: second-read */
        told[round][0] -= before[0];
        told[round][1] -= before[1];
    }
    print_told();
}

static void accum(void)
{
    long long ignored[2] = {0};

    open_set();
    MUST(PAPI_start(set));
    for (int round = 0; round < ROUNDS; round++) {
        told[round][0] = told[round][1] = 1000;
        walk(array[0], number);
        MUST(PAPI_accum(set, ignored)); /* mark: first-accum */
        walk(array[0], number);
        MUST(PAPI_accum(set, told[round])); /* mark: second-accum */
        told[round][0] -= 1000;
        told[round][1] -= 1000;
    }
    print_told();
}

static __attribute__((noinline)) int tick(void)
{
    return PAPI_read(set, told[0]);
}

static inline __attribute__((always_inline)) void inlined_tick(void)
{
    MUST(PAPI_read(set, told[0]));
}

static void wrappers(void)
{
    open_set();
    MUST(PAPI_start(set));
    MUST(tick()); /* mark: first-tick */
    walk(array[0], 100);
    MUST(tick());   /* mark: second-tick */
    inlined_tick(); /* mark: first-inlined */
    walk(array[0], 200);
    inlined_tick(); /* mark: second-inlined */
    walk(array[0], 300);
    inlined_tick(); /* mark: third-inlined */
}

/* It ends with the same two events as the others, and asks for one that is not simulated. It
 * removes from the end, since PAPI 7.0 miscounts an event that moves up. */
static void changed_set(void)
{
    int codes[] = {PAPI_LD_INS, PAPI_SR_INS, PAPI_BR_INS}, miss;

    open_set();
    MUST(PAPI_cleanup_eventset(set));
    MUST(PAPI_add_events(set, codes, 3));
    MUST(PAPI_remove_named_event(set, "PAPI_BR_INS"));
    MUST(PAPI_remove_event(set, PAPI_SR_INS));
    MUST(PAPI_event_name_to_code("MEM_LOAD_UOPS_RETIRED:L1_MISS", &miss));
    MUST(PAPI_add_event(set, miss));
    MUST(PAPI_add_event(set, PAPI_BR_MSP) == PAPI_OK);
    count_by_start_and_stop();
}

static void named_events(void)
{
    char *names = getenv("EVENTS");
    long long values[8];

    MUST(PAPI_library_init(PAPI_VER_CURRENT) - PAPI_VER_CURRENT);
    MUST(PAPI_create_eventset(&set));
    for (const char *name; (name = strsep(&names, " "));)
        MUST(PAPI_add_named_event(set, name));
    walk(array[0], number);
    MUST(PAPI_start(set));
    walk(array[0], number);
    MUST(PAPI_stop(set, values));
}

static void region(const char *name, const char *lines, uint64_t count)
{
    walk(lines, count);
    MUST(PAPI_hl_region_begin(name));
    walk(lines, count);
    MUST(PAPI_hl_region_end(name));
}

static void nested(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        MUST(PAPI_hl_region_begin("outer"));
        region("inner", array[0], number);
        MUST(PAPI_hl_read("outer"));
        MUST(PAPI_hl_region_end("outer"));
    }
}

static void odd_name(void)
{
    region("=1+1 <b>\"a\",'b'</b> `c` \033[31m\xff", array[0], number);
}

/* Each array fits an L1D, and the three together do not. The barriers make the threads take turns
 * inside the regions. */
static void *in_thread(void *lines)
{
    for (int round = 0; round < ROUNDS; round++) {
        walk(lines, THREAD_LINES);
        MUST(PAPI_hl_region_begin("thread"));
        pthread_barrier_wait(&barrier);
        walk(lines, THREAD_LINES);
        pthread_barrier_wait(&barrier);
        MUST(PAPI_hl_region_end("thread"));
    }
    MUST(PAPI_hl_stop());
    return NULL;
}

static void threads(void)
{
    pthread_t thread[THREADS];

    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&thread[i], NULL, in_thread, array[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(thread[i], NULL);
}

static void forks(void)
{
    const pid_t child = fork();

    start_stop();
    if (child)
        waitpid(child, NULL, 0);
}

static void *count_in_thread(void *unused)
{
    start_stop();
    return unused;
}

/* In the child, a new thread takes the place of the first. */
static void *fork_in_thread(void *unused)
{
    const pid_t child = fork();
    pthread_t thread;

    if (child) {
        waitpid(child, NULL, 0);
        return unused;
    }
    pthread_create(&thread, NULL, count_in_thread, NULL);
    pthread_join(thread, NULL);
    exit(0);
}

static void thread_forks(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, fork_in_thread, NULL);
    pthread_join(thread, NULL);
}

static void *walk_in_thread(void *lines)
{
    walk(lines, 1000);
    return NULL;
}

static void inherited(void)
{
    PAPI_option_t option = {.inherit = {.inherit = PAPI_INHERIT_ALL}};
    pthread_t thread;

    MUST(PAPI_library_init(PAPI_VER_CURRENT) - PAPI_VER_CURRENT);
    MUST(PAPI_create_eventset(&set));
    MUST(PAPI_assign_eventset_component(set, 0));
    option.inherit.eventset = set;
    MUST(PAPI_set_opt(PAPI_INHERIT, &option));
    MUST(PAPI_add_event(set, PAPI_LD_INS));
    MUST(PAPI_start(set));
    for (int i = 0; i < 20; i++) {
        pthread_create(&thread, NULL, walk_in_thread, array[0]);
        pthread_join(thread, NULL);
    }
    MUST(PAPI_stop(set, told[0]));
}

/* Call n walks n lines. */
static void growing(void)
{
    open_set();
    MUST(PAPI_start(set));
    for (uint64_t lines = 1; lines <= number; lines++) {
        MUST(PAPI_read(set, told[0])); /* mark: before-growing */
        for (uint64_t left = lines, part; (part = left < 1024 ? left : 1024); left -= part)
            walk(array[0], part);
        MUST(PAPI_read(set, told[1])); /* mark: after-growing */
    }
}

/* By the signal `number`, or with that status if it is above 64. */
static void dies(void)
{
    region("done", array[0], 100);
    MUST(PAPI_hl_region_begin("open"));
    if (number > 64)
        _exit((int)number);
    raise((int)number);
}

static void waits(void)
{
    region("done", array[0], 100);
    puts("waiting");
    fflush(stdout);
    pause();
}

static void never_stops(void)
{
    open_set();
    MUST(PAPI_start(set));
}

static void many_reads(void)
{
    open_set();
    MUST(PAPI_start(set));
    for (uint64_t i = 0; i < number; i++) {
        walk(array[0], 64);
        MUST(PAPI_read(set, told[0]));
    }
}

static void many_starts(void)
{
    open_set();
    for (uint64_t i = 0; i < number; i++) {
        MUST(PAPI_start(set));
        walk(array[0], 64);
        MUST(PAPI_stop(set, told[0]));
    }
}

/* PAPI's own output would hold every call. */
static void many_regions(void)
{
    for (uint64_t i = 0; i < number; i++)
        region("many", array[0], 32);
    _exit(0);
}

static void in_region(void)
{
    MUST(PAPI_hl_region_begin("all"));
    for (uint64_t i = 0; i < number; i++)
        walk(array[0], 1024);
    MUST(PAPI_hl_region_end("all"));
}

/* Each block is new, and the latest 1,024 stay. */
static void allocates(void)
{
    static char *volatile blocks[1024];

    MUST(PAPI_hl_region_begin("all"));
    for (uint64_t i = 0; i < number; i++) {
        free(blocks[i % 1024]);
        blocks[i % 1024] = malloc(100);
        if (blocks[i % 1024])
            *blocks[i % 1024] = 1;
    }
    MUST(PAPI_hl_region_end("all"));
}

int main(int argc, char **argv)
{
    static const struct named_program programs[] = {
        PROGRAM(start_stop),   PROGRAM(reads),
        PROGRAM(accum),        PROGRAM(wrappers),
        PROGRAM(changed_set),  PROGRAM(named_events),
        PROGRAM(nested),       PROGRAM(odd_name),
        PROGRAM(threads),      PROGRAM(forks),
        PROGRAM(thread_forks), PROGRAM(inherited),
        PROGRAM(growing),      PROGRAM(dies),
        PROGRAM(waits),        PROGRAM(never_stops),
        PROGRAM(many_reads),   PROGRAM(many_starts),
        PROGRAM(many_regions), PROGRAM(in_region),
        PROGRAM(allocates),    {0},
    };

    memset(array, 1, sizeof array); /* or all its pages are Linux's one page of zeros */
    if (argc > 2)
        number = strtoull(argv[2], NULL, 10);
    return run_named(programs, argc > 1 ? argv[1] : "");
}
