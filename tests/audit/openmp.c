/* Loops that OpenMP's threads share: `openmp NAME`. */
#include <omp.h>
#include <pthread.h>

#include "named_programs.h"

#define STORES 100000
#define ROUNDS 20

static volatile long array[STORES];

static void fill(void)
{
#pragma omp for schedule(static)
    for (long i = 0; i < STORES; i++)
        array[i] = i;
}

static void first_thread(void)
{
    MUST(PAPI_hl_region_begin("fill"));
#pragma omp parallel
    fill();
    MUST(PAPI_hl_region_end("fill"));
}

static void each_thread(void)
{
#pragma omp parallel
    {
        MUST(PAPI_hl_region_begin("fill"));
        fill();
        MUST(PAPI_hl_region_end("fill"));
    }
}

/* Each round ends at a barrier. Thread n makes 1,000 (n + 1) stores a round. */
static void uneven(void)
{
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
        const long stores = 1000L * (omp_get_thread_num() + 1);

        MUST(PAPI_hl_region_begin("uneven"));
        for (long i = 0; i < stores; i++)
            array[i] = i;
#pragma omp barrier
        MUST(PAPI_hl_region_end("uneven"));
    }
}

/* Each thread starts its set in one parallel section, and stops it in another. */
static void across_sections(void)
{
    static _Thread_local int set = PAPI_NULL;
    static _Thread_local long long count;

    MUST(PAPI_library_init(PAPI_VER_CURRENT) - PAPI_VER_CURRENT);
    MUST(PAPI_thread_init(pthread_self));
#pragma omp parallel
    {
        MUST(PAPI_create_eventset(&set) || PAPI_add_event(set, PAPI_SR_INS));
        MUST(PAPI_start(set)); /* mark: start */
    }
#pragma omp parallel
    fill();
#pragma omp parallel
    MUST(PAPI_stop(set, &count)); /* mark: stop */
}

int main(int argc, char **argv)
{
    static const struct named_program programs[] = {PROGRAM(first_thread),
                                                    PROGRAM(each_thread),
                                                    PROGRAM(uneven),
                                                    PROGRAM(across_sections),
                                                    {0}};

    return run_named(programs, argc > 1 ? argv[1] : "");
}
