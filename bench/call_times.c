/* The time of a pair of PAPI's calls on this CPU, beside that of two bare fenced reads.
 *
 * Usage: call-times EVENT
 * It prints a line for each pair: its name, and its nanoseconds in each round. The pairs take
 * turns, so that a change of the clock's speed meets them all. Without a PMU it uses the
 * stand-in. */
#include "papi_component/counters/group.h"
#include "worker/stand_in.h"

#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 41
#define PAIRS 8192 /* in a round: so each round pays for two blocks of the regions' log */

static int set = PAPI_NULL;
static uint32_t bare_ecx;

static void require(int code)
{
    if (code < PAPI_OK) {
        fprintf(stderr, "call-times: %s\n", PAPI_strerror(code));
        exit(1);
    }
}

#define PAIR(name, before, first, second, after)                                                   \
    static void name(double *nanoseconds)                                                          \
    {                                                                                              \
        long long values[2] = {0};                                                                 \
        struct timespec start, end;                                                                \
        const int own = set;                                                                       \
        int code = (before);                                                                       \
                                                                                                   \
        clock_gettime(CLOCK_MONOTONIC, &start);                                                    \
        for (uint32_t i = 0; i < PAIRS; i++) {                                                     \
            code |= (first);                                                                       \
            code |= (second);                                                                      \
        }                                                                                          \
        clock_gettime(CLOCK_MONOTONIC, &end);                                                      \
        require(code | (after));                                                                   \
        (void)values, (void)own;                                                                   \
        *nanoseconds =                                                                             \
            (double)((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec) /     \
            PAIRS;                                                                                 \
    }

PAPI_RDPMC_INLINE int read_bare(void)
{
    __asm__ __volatile__("lfence; rdpmc; lfence" : : "c"(bare_ecx) : "rax", "rdx");
    return PAPI_OK;
}

PAIR(bare, PAPI_start(own), read_bare(), read_bare(), PAPI_stop(own, values))
PAIR(reads, PAPI_start(own), PAPI_read(own, &values[0]), PAPI_read(own, &values[1]),
     PAPI_stop(own, values))
PAIR(start_stop, PAPI_OK, PAPI_start(own), PAPI_stop(own, values), PAPI_OK)
PAIR(accums, PAPI_start(own), PAPI_accum(own, &values[0]), PAPI_accum(own, &values[1]),
     PAPI_stop(own, values))
PAIR(regions, PAPI_hl_region_begin("start") | PAPI_hl_region_end("start"),
     PAPI_hl_region_begin("region"), PAPI_hl_region_end("region"), PAPI_hl_stop())

static const struct {
    const char *name;
    void (*time)(double *nanoseconds);
} pairs[] = {{"bare", bare},
             {"read", reads},
             {"start-stop", start_stop},
             {"accum", accums},
             {"regions", regions}};
#define PAIR_COUNT (sizeof pairs / sizeof pairs[0])

/* In a child, or the front would take this program for another user of the counters. */
static bool finds_pmu(const struct rdpmc_cpu *cpu)
{
    struct rdpmc_error error;
    int status = 1;

    if (fork() == 0)
        _exit(rdpmc_access_probe(cpu, &error) != RDPMC_ACCESS_READY);
    wait(&status);
    return status == 0;
}

int main(int argc, char **argv)
{
    static double times[PAIR_COUNT][ROUNDS];
    struct rdpmc_error error;
    struct rdpmc_cpu cpu;

    if (argc != 2) {
        fputs("usage: call-times EVENT\n", stderr);
        return 2;
    }
    rdpmc_cpu_detect(&cpu);

    const bool has_pmu = finds_pmu(&cpu);
    if (!has_pmu && stand_in_begin(&error)) {
        fprintf(stderr, "call-times: %s\n", rdpmc_error_message(&error).text);
        return 1;
    }
    bare_ecx = cpu.fixed_counters ? RDPMC_ECX_FIXED : 0;
    setenv("PAPI_EVENTS", argv[1], 1);
    require(PAPI_library_init(PAPI_VER_CURRENT));
    require(PAPI_create_eventset(&set));
    require(PAPI_add_named_event(set, argv[1]));
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < PAIR_COUNT; i++)
            pairs[i].time(&times[i][round]);
    }
    for (size_t i = 0; i < PAIR_COUNT; i++) {
        printf("{\"pair\": \"%s\", \"stand_in\": %s, \"times\": [", pairs[i].name,
               has_pmu ? "false" : "true");
        for (uint32_t round = 0; round < ROUNDS; round++)
            printf("%s%.2f", round ? ", " : "", times[i][round]);
        puts("]}");
    }
    fflush(stdout);
    _exit(0); /* without the regions' file */
}
