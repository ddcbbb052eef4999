/* Programs whose counts are wrong, each for one cause: `mistakes NAME`. `mistakes NAME cured`
 * follows audit's advice. A comment with a mark tells the tests a line's number. */
#include <pthread.h>
#include <stdbool.h>

#include "named_programs.h"
#include "walk.h"

#define ROUNDS 20
#define WARM_LINES 128
#define LONG_NAME_BYTES 3000

static _Alignas(4096) char array[2048 * LINE_BYTES];
static long long told[8];
static int set = PAPI_NULL;
static bool is_cured;

/* 2 instructions and 1 branch a round. */
static inline __attribute__((always_inline)) void spin(uint64_t rounds)
{
    __asm__ __volatile__("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
}

static void create_set(void)
{
    MUST(PAPI_library_init(PAPI_VER_CURRENT) - PAPI_VER_CURRENT);
    MUST(PAPI_create_eventset(&set));
    MUST(PAPI_assign_eventset_component(set, 0));
}

static void open_set(int event)
{
    create_set();
    MUST(PAPI_add_event(set, event));
}

/* Stock PAPI gives the third window the count of the second. */
static void removed_event(void)
{
    open_set(PAPI_BR_INS);
    MUST(PAPI_add_event(set, PAPI_TOT_INS));
    MUST(PAPI_start(set));
    spin(3000000);
    MUST(PAPI_stop(set, told));
    MUST(PAPI_start(set)); /* mark: before-late-read */
    spin(10);
    MUST(PAPI_stop(set, NULL)); /* mark: stop-without-array */
    spin(1000);
    MUST(PAPI_read(set, told));
    printf("%lld\n", told[1]);
    MUST(is_cured ? PAPI_cleanup_eventset(set) : PAPI_remove_event(set, PAPI_BR_INS));
    if (is_cured)
        MUST(PAPI_add_event(set, PAPI_TOT_INS));
    MUST(PAPI_start(set)); /* mark: after-removal */
    spin(3500000);
    MUST(PAPI_stop(set, told)); /* mark: last-stop */
    printf("%lld\n", told[0]);
}

/* It has no unconditional branch, and phases with many and with few branches. */
static void multiplexed(void)
{
    int events[] = {PAPI_BR_UCN, PAPI_TOT_INS, PAPI_BR_TKN, PAPI_BR_NTK,
                    PAPI_LD_INS, PAPI_SR_INS,  PAPI_L1_DCM};

    create_set();
    if (!is_cured)
        MUST(PAPI_multiplex_init() || PAPI_set_multiplex(set));
    MUST(PAPI_add_events(set, events, is_cured ? 2 : 7));
    MUST(PAPI_start(set)); /* mark: before-phases */
#pragma GCC unroll 1
    for (int phase = 0; phase < 4; phase++) {
        uint64_t rounds = 2000;

        spin(120000);
        __asm__ __volatile__("1: .rept 100; nop; .endr; dec %0; jnz 1b" : "+r"(rounds) : : "cc");
    }
    MUST(PAPI_stop(set, told)); /* mark: after-phases */
    printf("%lld\n", told[0]);
}

static void late_set_up(void)
{
    walk(array, WARM_LINES);
    open_set(PAPI_L1_DCM);
    if (is_cured)
        walk(array, WARM_LINES);
    MUST(PAPI_start(set));
    walk(array, WARM_LINES);
    MUST(PAPI_stop(set, told));
}

/* The data is warmed again after PAPI_library_init, but still before the event is added. */
static void late_event(void)
{
    walk(array, sizeof array / LINE_BYTES);
    MUST(PAPI_library_init(PAPI_VER_CURRENT) - PAPI_VER_CURRENT);
    MUST(PAPI_create_eventset(&set));
    walk(array, WARM_LINES);
    MUST(PAPI_add_event(set, PAPI_L1_DCM));
    if (is_cured)
        walk(array, WARM_LINES);
    MUST(PAPI_start(set));
    walk(array, WARM_LINES);
    MUST(PAPI_stop(set, told));
}

/* Three events, on an array that nearly fills the L1D. */
static void large_set(void)
{
    open_set(PAPI_L1_DCM);
    MUST(PAPI_add_event(set, PAPI_LD_INS) || PAPI_add_event(set, PAPI_BR_INS));
    if (is_cured)
        MUST(PAPI_start(set));
    for (int round = 0; round < ROUNDS; round++) {
        walk(array, 448);
        MUST(is_cured ? PAPI_read(set, told) : PAPI_start(set));
        walk(array, 448);
        MUST(is_cured ? PAPI_read(set, told) : PAPI_stop(set, told));
    }
}

static void first_region(void)
{
    if (is_cured)
        MUST(PAPI_hl_region_begin("empty") || PAPI_hl_region_end("empty"));
    walk(array, WARM_LINES);
    MUST(PAPI_hl_region_begin("walk"));
    walk(array, WARM_LINES);
    MUST(PAPI_hl_region_end("walk"));
}

/* The first PAPI_stop runs the dynamic linker, which is more than 2% of this; the others are less.
 */
static void first_call(void)
{
    open_set(PAPI_TOT_INS);
    if (is_cured) {
        MUST(PAPI_start(set));
        MUST(PAPI_stop(set, NULL));
    }
    for (int round = 0; round < ROUNDS; round++) {
        MUST(PAPI_start(set));
        spin(10000);
        MUST(PAPI_stop(set, told));
    }
}

static __attribute__((noinline)) long long count_copies(uint64_t copies)
{
    MUST(PAPI_start(set));
    spin(100 * copies);
    MUST(PAPI_stop(set, told));
    return told[0];
}

static void short_region(void)
{
    open_set(PAPI_TOT_INS);
    for (int round = 0; round < ROUNDS; round++)
        count_copies(1);
    printf("%lld\n", is_cured ? count_copies(2) - count_copies(1) : count_copies(1));
}

static void inner_regions(void)
{
    MUST(PAPI_hl_region_begin("outer"));
    for (int round = 0; round < 100; round++) {
        if (!is_cured)
            MUST(PAPI_hl_region_begin("inner"));
        spin(2000);
        if (!is_cured)
            MUST(PAPI_hl_region_end("inner"));
    }
    MUST(PAPI_hl_region_end("outer"));
}

/* In turn on an array that the L1D holds, and on one of four times its size. */
static void two_kinds(void)
{
    for (int round = 0; round < 2 * ROUNDS; round++) {
        const uint64_t lines = round % 2 ? 2048 : 448;

        walk(array, lines);
        MUST(PAPI_hl_region_begin("smooth"));
        walk(array, lines);
        MUST(PAPI_hl_region_end("smooth"));
    }
}

static void long_names(void)
{
    static char name[LONG_NAME_BYTES + 1];

    memset(name, 'n', LONG_NAME_BYTES);
    for (uint64_t lines = 100; lines <= 200; lines += 100) {
        name[LONG_NAME_BYTES - 1]++;
        MUST(PAPI_hl_region_begin(name));
        walk(array, lines);
        MUST(PAPI_hl_region_end(name));
    }
}

static void count_much(void)
{
    open_set(PAPI_TOT_INS);
    MUST(PAPI_start(set));
    spin(1000000);
    MUST(PAPI_stop(set, told));
}

static void *stop_set(void *unused)
{
    MUST(PAPI_stop(set, told));
    return unused;
}

static void stopped_elsewhere(void)
{
    pthread_t thread;

    count_much();
    MUST(PAPI_start(set));
    pthread_create(&thread, NULL, stop_set, NULL);
    pthread_join(thread, NULL);
}

static void failed_read(void)
{
    count_much();
    MUST(PAPI_read(set + 1, told) == PAPI_OK);
}

int main(int argc, char **argv)
{
    static const struct named_program programs[] = {
        PROGRAM(removed_event),     PROGRAM(multiplexed),  PROGRAM(late_set_up),
        PROGRAM(late_event),        PROGRAM(first_region), PROGRAM(first_call),
        PROGRAM(large_set),         PROGRAM(short_region), PROGRAM(inner_regions),
        PROGRAM(two_kinds),         PROGRAM(long_names),   PROGRAM(count_much),
        PROGRAM(stopped_elsewhere), PROGRAM(failed_read),  {0},
    };

    memset(array, 1, sizeof array); /* or all its pages are Linux's one page of zeros */
    is_cured = argc > 2;
    return run_named(programs, argc > 1 ? argv[1] : "");
}
