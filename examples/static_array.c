/* Why -static can turn a flushed line's hit into a miss. It needs no counters and no library.
 *     cc -O2 examples/static_array.c && ./a.out
 *     cc -O2 -static examples/static_array.c && ./a.out
 * The array is never written, so its pages are all the kernel's one zero page, and two lines a page
 * apart are one. But -static puts libc's variables behind it, and libc writes to them. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <x86intrin.h>

#define PAGE_BYTES 4096
#define TRIALS 10001
#define PAGEMAP_EXCLUSIVE (UINT64_C(1) << 56) /* the zero page never is */

static char array[8 * PAGE_BYTES];

static uint64_t time_load(const volatile char *line)
{
    _mm_mfence();
    _mm_lfence();

    const uint64_t start = __rdtsc();
    _mm_lfence();
    (void)*line;
    _mm_lfence();
    return __rdtsc() - start;
}

static int ascending(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

    return (left > right) - (left < right);
}

static void report(const char *name, const char *line, uint64_t *ticks)
{
    const int pagemap = open("/proc/self/pagemap", O_RDONLY);
    uint64_t entry;

    if (pread(pagemap, &entry, sizeof entry,
              (off_t)((uintptr_t)line / PAGE_BYTES * sizeof entry)) != sizeof entry) {
        perror("cannot read /proc/self/pagemap");
        exit(1);
    }
    close(pagemap);
    qsort(ticks, TRIALS, sizeof *ticks, ascending);
    printf("%s load: %lu ticks, in %s\n", name, ticks[TRIALS / 2],
           entry & PAGEMAP_EXCLUSIVE ? "a page of its own" : "the zero page");
}

int main(void)
{
    const char *second = &array[sizeof array - 1], *first = second - 4 * PAGE_BYTES;
    uint64_t ticks[2][TRIALS];

    for (int trial = 0; trial < TRIALS; trial++) {
        _mm_clflush(first);
        _mm_clflush(second);
        ticks[0][trial] = time_load(first);
        ticks[1][trial] = time_load(second);
    }
    report("first", first, ticks[0]);
    report("second", second, ticks[1]);
    return 0;
}
