/* What PAPI's calls add to a count, around one load from each line of a warm array.
 *
 * Usage: calls PATH EVENT[,EVENT...] BYTES...
 * PATH is read, num-events, start-stop, accum or regions; with papi_rdpmc.h also total. For each
 * size it prints the first event's count in each of some layouts of stack and heap. Size 0 is an
 * empty window. regions prints nothing: PAPI writes its counts at exit, and each region is named
 * for its size. */
#ifdef HAS_COMPONENT
#include <papi_rdpmc.h>
#else
#include <papi.h>
#endif

#include "kernels/workload.h"

#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LAYOUTS 21
#define EVENTS_MAX 4
#define ARRAY_BYTES (64 << 10)

static _Alignas(PAGE_BYTES) uint8_t array[ARRAY_BYTES];
static char region_name[16];

static void require(int code)
{
    if (code < PAPI_OK) {
        fprintf(stderr, "calls: %s\n", PAPI_strerror(code));
        exit(1);
    }
}

/* Each path is compiled twice, so that neither window holds a test of the size. */
#define WINDOW(begin, end)                                                                         \
    struct prepared state;                                                                         \
                                                                                                   \
    IN_REGISTER(set);                                                                              \
    workload_prepare(workload, KERNEL_HOT_LOADS, &state);                                          \
    int code = (begin);                                                                            \
    workload_run(&state, KERNEL_HOT_LOADS, copies);                                                \
    code |= (end);                                                                                 \
    require(code)

#define PATH(name)                                                                                 \
    ALWAYS_INLINE long long name(const struct workload *workload, int set, uint32_t copies);       \
    static long long name##_empty(const struct workload *workload, int set)                        \
    {                                                                                              \
        return name(workload, set, 0);                                                             \
    }                                                                                              \
    static long long name##_walk(const struct workload *workload, int set)                         \
    {                                                                                              \
        return name(workload, set, 1);                                                             \
    }                                                                                              \
    ALWAYS_INLINE long long name(const struct workload *workload, int set, uint32_t copies)

PATH(reads)
{
    long long counts[2][EVENTS_MAX]; /* one array, so that every compiler lays them out alike */

    WINDOW(PAPI_read(set, counts[0]), PAPI_read(set, counts[1]));
    return counts[1][0] - counts[0][0];
}

/* As Caliper reads. */
PATH(profiler)
{
    long long counts[2][EVENTS_MAX];

    WINDOW(PAPI_read(set, counts[0]) ? PAPI_EMISC : PAPI_num_events(set),
           PAPI_num_events(set) < 1 ? PAPI_EMISC : PAPI_read(set, counts[1]));
    return counts[1][0] - counts[0][0];
}

PATH(start_stop)
{
    long long counts[EVENTS_MAX];

    require(PAPI_stop(set, counts));
    WINDOW(PAPI_start(set), PAPI_stop(set, counts));
    require(PAPI_start(set));
    return counts[0];
}

PATH(accums)
{
    long long before[EVENTS_MAX] = {0}, during[EVENTS_MAX] = {0};

    WINDOW(PAPI_accum(set, before), PAPI_accum(set, during));
    return during[0];
}

PATH(regions)
{
    WINDOW(PAPI_hl_region_begin(region_name), PAPI_hl_region_end(region_name));
    return 0;
}

#ifdef HAS_COMPONENT
PATH(totals)
{
    papi_rdpmc_reader_t reader;
    long long before, after;

    require(papi_rdpmc_bind(set, &reader));
    WINDOW(papi_rdpmc_read(&reader, &before), papi_rdpmc_read(&reader, &after));
    return after - before;
}
#endif

typedef long long window_function(const struct workload *workload, int set);

static const struct path {
    const char *name;
    window_function *empty, *walk;
} paths[] = {
    {"regions", regions_empty, regions_walk},
    {"read", reads_empty, reads_walk},
    {"num-events", profiler_empty, profiler_walk},
    {"start-stop", start_stop_empty, start_stop_walk},
    {"accum", accums_empty, accums_walk},
#ifdef HAS_COMPONENT
    {"total", totals_empty, totals_walk},
#endif
};

static int start_set(const char *events)
{
    char *list = strdup(events), *rest = list;
    int set = PAPI_NULL;

    require(PAPI_library_init(PAPI_VER_CURRENT));
    require(PAPI_create_eventset(&set));
    for (const char *name; (name = strsep(&rest, ","));)
        require(PAPI_add_named_event(set, name));
    require(PAPI_num_events(set) <= EVENTS_MAX ? PAPI_start(set) : PAPI_ECOUNT);
    free(list);
    return set;
}

static void end_set(int set)
{
    require(PAPI_stop(set, NULL));
    require(PAPI_cleanup_eventset(set));
    require(PAPI_destroy_eventset(&set));
}

/* The first window faults the new layout's pages in. */
static __attribute__((noinline)) long long sample(const struct path *path, int set, uint64_t bytes,
                                                  uint32_t stack_shift)
{
    const struct workload workload = {.base = array, .bytes = bytes ? bytes : 1};
    window_function *const window = bytes ? path->walk : path->empty;
    char *padding = alloca(stack_shift + 1);

    IN_REGISTER(padding);
    strcpy(region_name, "warm-up");
    window(&workload, set);
    snprintf(region_name, sizeof region_name, "%u", (uint32_t)bytes);
    return window(&workload, set);
}

static void measure(const struct path *path, const char *events, char **sizes)
{
    static char *volatile heap_shift; /* never freed, or PAPI would be given its block */
    const bool has_set = path != &paths[0];
    uint16_t seed[3] = {1, 2, 3};

    memset(array, 1, sizeof array); /* or all its pages are Linux's one page of zeros */
    setenv("PAPI_EVENTS", events, 1);
    for (uint32_t layout = 0; layout < LAYOUTS; layout++) {
        heap_shift = malloc((size_t)nrand48(seed) % PAGE_BYTES + 1);
        require(heap_shift ? PAPI_OK : PAPI_ENOMEM);

        const int set = has_set ? start_set(events) : PAPI_NULL;
        const uint32_t stack_shift = (uint32_t)nrand48(seed) % (PAGE_BYTES / 16) * 16;
        for (char **size = sizes; *size; size++) {
            const uint64_t bytes = strtoull(*size, NULL, 10);

            require(bytes <= sizeof array ? PAPI_OK : PAPI_EINVAL);

            const long long count = sample(path, set, bytes, stack_shift);
            if (has_set)
                printf("{\"bytes\": %u, \"count\": %lld}\n", (uint32_t)bytes, count);
        }
        if (has_set)
            end_set(set);
    }
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 3 && i < sizeof paths / sizeof paths[0]; i++) {
        if (!strcmp(argv[1], paths[i].name)) {
            measure(&paths[i], argv[2], &argv[3]);
            return 0;
        }
    }
    fputs("usage: calls read|num-events|start-stop|accum|regions|total EVENT[,EVENT...] BYTES...\n",
          stderr);
    return 2;
}
