/* Walks arrays of each kind of memory. Those of the region "large" are larger than the L1D, so each
 * of their lines misses. A comment with a mark tells the tests a line's number. With -DNO_PAPI it
 * has no regions, and -DPERCENT=110 makes it walk that share of the heap's array. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#ifdef NO_PAPI
#define PAPI_hl_region_begin(name) (void)0
#define PAPI_hl_region_end(name) (void)0
#else
#include <papi.h>
#endif

#ifndef PERCENT
#define PERCENT 100
#endif
#define ROUNDS 5
#define LINES(count) ((size_t)64 * (count))
#define WALK(array, lines)                                                                         \
    for (size_t byte = 0; byte < LINES(lines); byte += 64)                                         \
    (void)((const volatile char *)(array))[byte]

static _Alignas(4096) char table[LINES(1024)];

static __attribute__((noinline)) char *allocate(size_t bytes)
{
    void *block;

    if (posix_memalign(&block, 64, bytes)) /* mark: wrapper */
        exit(1);
    return memset(block, 1, bytes);
}

int main(void)
{
    _Alignas(64) char local[LINES(700)];
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;

    /* What PAPI keeps on the heap comes before the program's arrays. */
    PAPI_hl_region_begin("empty");
    PAPI_hl_region_end("empty");

    char *first = allocate(LINES(3000));                            /* mark: first */
    char *second = allocate(LINES(600));                            /* mark: second */
    char *mapped = mmap(NULL, LINES(800), PROT_READ, flags, -1, 0); /* mark: mapped */
    char *small = malloc(LINES(480));                               /* mark: small */
    if (!small)
        exit(1);
    memset(table, 1, sizeof table);
    memset(local, 1, sizeof local);
    memset(small, 1, LINES(480));
    for (int round = 0; round < ROUNDS; round++) {
        PAPI_hl_region_begin("large");
        WALK(table, 1024);         /* mark: walk-table */
        WALK(first, 20 * PERCENT); /* mark: walk-first */
        WALK(second, 600);
        WALK(local, 700);
        WALK(mapped, 800);
        PAPI_hl_region_end("large");
        WALK(small, 480);
        PAPI_hl_region_begin("small");
        WALK(small, 480); /* mark: walk-small */
        PAPI_hl_region_end("small");
    }
    free(first);
    free(second);
    free(small);
    return 0;
}
