/* The cost of PAPI_read in our libpapi without our component's read: with one that does nothing,
 * which is the floor for any component, and with PAPI's own perf_event component.
 *
 * Usage: floor empty|perf_event EVENTS. It prints the instructions of one call, and the misses that
 * a call adds to a walk over a warm 32 KiB array. It needs an Intel core, real or virtual. */
#include "papi.h"
#include "papi_internal.h"
#include "papi_vector.h"

#include "kernels/workload.h"
#include "measure/statistics.h"
#include "papi_rdpmc.h"

#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REPS 21
#define ARRAY_BYTES (32 << 10)
#define INSTRUCTIONS "r00c0"
#define MISSES "r08d1"

static _Alignas(4096) uint8_t array[ARRAY_BYTES];

static void require(int code)
{
    if (code < PAPI_OK) {
        fprintf(stderr, "floor: %s %s\n", PAPI_strerror(code), papi_rdpmc_last_error());
        exit(1);
    }
}

static int read_nothing(hwd_context_t *context, hwd_control_state_t *state, long long **values,
                        int flags)
{
    (void)context;
    (void)flags;
    /* PAPI fetches the counts from somewhere: from the page where our component keeps them. */
    *values = (long long *)((char *)state + (-(uintptr_t)state & (PAGE_BYTES - 1)));
    return PAPI_OK;
}

/* The empty component gives no counts, so the inline reader takes one whole call and the walk. */
static __attribute__((noinline)) double around_a_call(int set, papi_rdpmc_reader_t *reader,
                                                      bool walk)
{
    const struct workload workload = {.base = array, .bytes = walk ? sizeof array : 1};
    long long values[PAPI_RDPMC_EVENTS_MAX], with_call, without;
    papi_rdpmc_window_t window;
    struct prepared state;

    require(papi_rdpmc_arm(reader, &window));
    workload_prepare(&workload, KERNEL_HOT_LOADS, &state);
    papi_rdpmc_begin(&window);
    workload_run(&state, KERNEL_HOT_LOADS, 1);
    papi_rdpmc_end(&window);
    papi_rdpmc_check(reader, &window, &without);

    workload_prepare(&workload, KERNEL_HOT_LOADS, &state);
    if (!walk)
        papi_rdpmc_begin(&window);
    PAPI_read(set, values);
    if (walk)
        papi_rdpmc_begin(&window);
    workload_run(&state, KERNEL_HOT_LOADS, 1);
    papi_rdpmc_end(&window);
    papi_rdpmc_check(reader, &window, &with_call);
    return (double)(with_call - without);
}

static __attribute__((noinline)) double between_two_calls(int set, bool walk)
{
    const struct workload workload = {.base = array, .bytes = sizeof array};
    long long start[PAPI_RDPMC_EVENTS_MAX], stop[PAPI_RDPMC_EVENTS_MAX];
    struct prepared state;

    workload_prepare(&workload, KERNEL_HOT_LOADS, &state);
    PAPI_read(set, start);
    if (walk)
        workload_run(&state, KERNEL_HOT_LOADS, 1);
    PAPI_read(set, stop);
    return (double)(stop[0] - start[0]);
}

static __attribute__((noinline)) double sample(bool empty, int set, bool walk, uint32_t shift)
{
    /* The component's info is the first member of its vector. */
    papi_vector_t *vector =
        (papi_vector_t *)PAPI_get_component_info(PAPI_get_component_index("rdpmc"));
    const papi_vector_t original = *vector;
    papi_rdpmc_reader_t reader;
    char *padding = alloca(shift + 1);
    double count = 0;

    IN_REGISTER(padding);
    if (empty) {
        require(papi_rdpmc_bind(set, &reader));
        vector->read = read_nothing;
    }
    for (int round = 0; round < 2; round++) /* the first binds PAPI_read */
        count = empty ? around_a_call(set, &reader, walk) : between_two_calls(set, walk);
    vector->read = original.read;
    return count;
}

static double measure(bool empty, uint32_t events, bool walk)
{
    const char *const names[] = {walk ? MISSES : INSTRUCTIONS, walk ? INSTRUCTIONS : MISSES,
                                 "r81d0", "r0151"};
    static char *heap_shifts[REPS];
    uint16_t seed[3] = {1, 2, 3};
    double counts[REPS];

    for (uint32_t rep = 0; rep < REPS; rep++) {
        int set = PAPI_NULL;

        heap_shifts[rep] = realloc(heap_shifts[rep], (size_t)nrand48(seed) % 4096 + 1);
        require(PAPI_create_eventset(&set));
        for (uint32_t i = 0; i < events; i++) {
            char name[32];

            snprintf(name, sizeof name, "%s%s", empty ? "rdpmc:::" : "", names[i]);
            require(PAPI_add_named_event(set, name));
        }
        require(PAPI_start(set));
        counts[rep] = sample(empty, set, walk, (uint32_t)nrand48(seed) % 256 * 16);
        require(PAPI_stop(set, NULL));
        require(PAPI_cleanup_eventset(set));
        require(PAPI_destroy_eventset(&set));
    }
    return statistics_median(counts, REPS);
}

int main(int argc, char **argv)
{
    const uint32_t events = argc == 3 ? (uint32_t)strtoul(argv[2], NULL, 10) : 0;

    if (events < 1 || events > PAPI_RDPMC_EVENTS_MAX) {
        fputs("usage: floor empty|perf_event 1..4\n", stderr);
        return 2;
    }
    require(PAPI_library_init(PAPI_VER_CURRENT));

    const bool empty = !strcmp(argv[1], "empty");
    const double instructions = measure(empty, events, false);
    printf("%g %g\n", instructions, measure(empty, events, true));
    return 0;
}
