/* Prints what the inline reader counts of itself, and of a walk over a full L1, as JSON.
 * It is both C and C++. */
#include <papi_rdpmc.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef L1D_BYTES
#define L1D_BYTES 32768
#endif
#define LINE_BYTES 64
#define ROWS 12

static const char *const events[] = {"rdpmc:::INSTRUCTIONS", "rdpmc:::LOADS", "rdpmc:::STORES",
                                     "rdpmc:::L1D_LOAD_MISS"};
static char array[L1D_BYTES] __attribute__((aligned(4096)));

static void require(bool condition)
{
    if (condition)
        return;
    fprintf(stderr, "failed: %s\n", papi_rdpmc_last_error());
    exit(EXIT_FAILURE);
}

PAPI_RDPMC_INLINE void walk(void)
{
    for (size_t i = 0; i < L1D_BYTES; i += LINE_BYTES)
        (void)*(volatile char *)&array[i];
}

/* What a window does besides reading. */
enum work {
    EMPTY,
    WALK,
    AFTER_CALL /* it is empty, and a call comes between arm and begin */
};

PAPI_RDPMC_INLINE void warm(enum work work)
{
    if (work == AFTER_CALL)
        fflush(stdout);
    walk();
}

PAPI_RDPMC_INLINE void count_one(papi_rdpmc_reader_t *reader, enum work work,
                                 papi_rdpmc_fence_t fence, long long *count)
{
    papi_rdpmc_window_t window;
    int status = PAPI_RDPMC_DISTURBED;

    for (int tries = 0; tries < 100 && status == PAPI_RDPMC_DISTURBED; tries++) {
        require(papi_rdpmc_arm(reader, &window) == PAPI_OK);
        warm(work);
        papi_rdpmc_begin_fenced(&window, fence);
        if (work == WALK)
            walk();
        papi_rdpmc_end_fenced(&window, fence);
        status = papi_rdpmc_check(reader, &window, count);
    }
    require(status == PAPI_OK);
}

PAPI_RDPMC_INLINE void count_group(papi_rdpmc_reader_t *reader, uint32_t count, enum work work,
                                   papi_rdpmc_fence_t fence, long long *counts)
{
    papi_rdpmc_group_t group;
    int status = PAPI_RDPMC_DISTURBED;

    for (int tries = 0; tries < 100 && status == PAPI_RDPMC_DISTURBED; tries++) {
        require(papi_rdpmc_group_arm(reader, &group, count) == PAPI_OK);
        warm(work);
        papi_rdpmc_group_begin(&group, count, fence);
        if (work == WALK)
            walk();
        papi_rdpmc_group_end(&group, count, fence);
        status = papi_rdpmc_group_check(reader, &group, count, counts);
    }
    require(status == PAPI_OK);
}

static void restart(int set, int first, int count, papi_rdpmc_reader_t *reader)
{
    PAPI_stop(set, NULL);
    require(PAPI_cleanup_eventset(set) == PAPI_OK);
    for (int i = first; i < first + count; i++)
        require(PAPI_add_named_event(set, events[i]) == PAPI_OK);
    require(PAPI_start(set) == PAPI_OK && papi_rdpmc_bind(set, reader) == PAPI_OK);
}

int main(void)
{
    static const char *const rows[ROWS] = {
        "one_empty",  "one_walk",  "one_after_call",  "none",       "mfence",    "cpuid",
        "four_empty", "four_walk", "four_after_call", "four_cpuid", "two_empty", "three_empty"};
    long long counts[ROWS][4];
    papi_rdpmc_reader_t reader;
    int set = PAPI_NULL;

    require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
            PAPI_create_eventset(&set) == PAPI_OK);
    for (size_t i = 0; i < L1D_BYTES; i += LINE_BYTES)
        array[i] = 1;
    for (int i = 0; i < 4; i++) {
        restart(set, i, 1, &reader);
        count_one(&reader, EMPTY, PAPI_RDPMC_FENCE_LFENCE, &counts[0][i]);
        count_one(&reader, WALK, PAPI_RDPMC_FENCE_LFENCE, &counts[1][i]);
        count_one(&reader, AFTER_CALL, PAPI_RDPMC_FENCE_LFENCE, &counts[2][i]);
        count_one(&reader, EMPTY, PAPI_RDPMC_FENCE_NONE, &counts[3][i]);
        count_one(&reader, EMPTY, PAPI_RDPMC_FENCE_MFENCE, &counts[4][i]);
        count_one(&reader, EMPTY, PAPI_RDPMC_FENCE_CPUID, &counts[5][i]);
    }
    restart(set, 0, 4, &reader);
    count_group(&reader, 4, EMPTY, PAPI_RDPMC_FENCE_LFENCE, counts[6]);
    count_group(&reader, 4, WALK, PAPI_RDPMC_FENCE_LFENCE, counts[7]);
    count_group(&reader, 4, AFTER_CALL, PAPI_RDPMC_FENCE_LFENCE, counts[8]);
    count_group(&reader, 4, EMPTY, PAPI_RDPMC_FENCE_CPUID, counts[9]);
    for (int i = 0; i < 4; i += 2) {
        restart(set, i, 2, &reader);
        count_group(&reader, 2, EMPTY, PAPI_RDPMC_FENCE_LFENCE, &counts[10][i]);
    }
    for (int i = 0; i < 2; i++) {
        restart(set, i, 3, &reader);
        count_group(&reader, 3, EMPTY, PAPI_RDPMC_FENCE_LFENCE, &counts[11][i]);
    }
    printf("{\"lines\": %d", L1D_BYTES / LINE_BYTES);
    for (int row = 0; row < ROWS; row++)
        printf(",\n\"%s\": {\"instructions\": %lld, \"loads\": %lld, \"stores\": %lld, \"misses\": "
               "%lld}",
               rows[row], counts[row][0], counts[row][1], counts[row][2], counts[row][3]);
    puts("}");
    return 0;
}
