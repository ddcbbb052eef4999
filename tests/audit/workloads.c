/* Four ordinary pieces of code that nearly fill the L1D: `workloads NAME`. Each is measured by
 * PAPI's high-level regions; with -DINLINE by the inline reader, which prints each call's count. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#ifdef INLINE
#include <papi_rdpmc.h>
#else
#include <papi.h>
#endif

#define ROUNDS 21
#define POINTS 1900
#define SIDE 32
#define SLOTS 3584
#define LARGE_SLOTS 7919 /* a prime, so that the keys spread over all its lines */

/* Aligned, so that both programs have the same data in the same cache sets. */
static _Alignas(4096) double before[POINTS];
static double after[POINTS], a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE][SIDE];
static volatile uint64_t table[SLOTS], large[LARGE_SLOTS];

static void stencil(void)
{
    for (int i = 1; i < POINTS - 1; i++)
        after[i] = (before[i - 1] + before[i] + before[i + 1]) / 3;
}

static void tile(void)
{
    for (int i = 0; i < SIDE; i++)
        for (int k = 0; k < SIDE; k++)
            for (int j = 0; j < SIDE; j++)
                c[i][j] += a[i][k] * b[k][j];
}

static void probe(void)
{
    for (uint64_t key = 1; key <= 2000; key++) {
        uint64_t slot = (key * UINT64_C(0x9e3779b97f4a7c15) >> 40) % SLOTS;

        while (table[slot] && table[slot] != key)
            slot = (slot + 1) % SLOTS;
        table[slot] = key;
    }
}

/* This one does not fit. */
static void scatter(void)
{
    for (uint64_t key = 1; key <= 2000; key++)
        large[(key * UINT64_C(0x9e3779b97f4a7c15) >> 40) % LARGE_SLOTS] += key;
}

/* A call stores its return address, and the count depends on the cache set of that line. This puts
 * it in the same set in both programs, whatever their frames and environments hold. */
#define ALIGN_STACK _Alignas(4096) volatile char page __attribute__((unused)) = 0

#ifdef INLINE
static int measure(void (*work)(void))
{
    ALIGN_STACK;
    papi_rdpmc_reader_t reader;
    papi_rdpmc_window_t window;
    long long counts[ROUNDS];
    int set = PAPI_NULL;

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
        PAPI_add_named_event(set, "rdpmc:::L1D_REPLACEMENT") || PAPI_start(set) ||
        papi_rdpmc_bind(set, &reader))
        return 1;
    for (int round = 0; round < ROUNDS; round++) {
        if (papi_rdpmc_arm(&reader, &window) != PAPI_OK)
            return 1;
        work();
        work();
        papi_rdpmc_begin(&window);
        work();
        papi_rdpmc_end(&window);
        if (papi_rdpmc_check(&reader, &window, &counts[round]) != PAPI_OK)
            return 1;
    }
    for (int round = 0; round < ROUNDS; round++)
        printf("%lld\n", counts[round]);
    return 0;
}
#else
static int measure(void (*work)(void))
{
    ALIGN_STACK;

    for (int round = 0; round < ROUNDS; round++) {
        work();
        work();
        if (PAPI_hl_region_begin("work") != PAPI_OK)
            return 1;
        work();
        PAPI_hl_region_end("work");
    }
    return 0;
}
#endif

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    void (*volatile work)(void) = !strcmp(name, "stencil") ? stencil
                                  : !strcmp(name, "tile")  ? tile
                                  : !strcmp(name, "probe") ? probe
                                                           : scatter;

    for (size_t i = 0; i < POINTS; i++) /* or all its pages are Linux's one page of zeros */
        before[i] = argc;
    a[1][1] = b[1][1] = argc;
    return measure(work) || after[1] + c[1][1] < 0;
}
