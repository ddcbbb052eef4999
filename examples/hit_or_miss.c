/* The inline reader tells L1 hit from miss for each single access of a loop.
 *     eval "$(./compare env)"
 *     cc -O2 examples/hit_or_miss.c $(pkg-config --cflags --libs papi-rdpmc)
 *     ./compare exec -- ./a.out */
#include <emmintrin.h>
#include <papi_rdpmc.h>
#include <stdio.h>

#define ACCESSES 12
#define TRIES 100
#define STRIDE (4096 + 64) /* a page and a set apart, out of the prefetchers' reach */

static char array[ACCESSES * STRIDE];

static int fail(const char *cause)
{
    fprintf(stderr, "cannot count: %s\n", cause);
    return 1;
}

int main(void)
{
    papi_rdpmc_reader_t reader;
    papi_rdpmc_window_t window;
    long long misses[ACCESSES];
    int set = PAPI_NULL;

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
        PAPI_add_named_event(set, "rdpmc:::L1D_LOAD_MISS") || PAPI_start(set) ||
        papi_rdpmc_bind(set, &reader))
        return fail(papi_rdpmc_last_error());

    for (int i = 0; i < ACCESSES; i++) {
        volatile char *line = &array[i * STRIDE];
        int status = PAPI_RDPMC_DISTURBED;

        for (int tries = 0; tries < TRIES && status == PAPI_RDPMC_DISTURBED; tries++) {
            if (papi_rdpmc_arm(&reader, &window) != PAPI_OK)
                return fail("the event lost its counter");
            *line = 1; /* brings the line in; every third is thrown out again */
            if (i % 3 == 0)
                _mm_clflush(&array[i * STRIDE]);
            _mm_mfence();
            papi_rdpmc_begin(&window);
            (void)*line;
            papi_rdpmc_end(&window);
            status = papi_rdpmc_check(&reader, &window, &misses[i]);
        }
        if (status != PAPI_OK)
            return fail("every window was disturbed");
    }
    for (int i = 0; i < ACCESSES; i++)
        printf("access %2d, %s: %s\n", i, i % 3 ? "warm" : "flushed", misses[i] ? "miss" : "hit");
    return 0;
}
