/* Schedules the chases: the windows, their scale and the control in shuffled rounds, on ever new
 * layouts of the ring and the stack. */
#include "timing/false_misses.h"

#include <errno.h>
#include <stdio.h>

#include "fastpath/measure/clock.h"
#include "timing/calibration.h"
#include "timing/miss_estimate.h"
#include "timing/pages.h"
#include "timing/scatter.h"
#include "timing/timed_lap.h"
#include "timing/tsc.h"

/* Twice the L1 empties it under pseudo-LRU too. */
#define FOREIGN_PAGES ((size_t)2 * RING_PAGES_MAX)

__asm__(SCATTER_MACROS "scatter_pages sets_pages, 16\n" SCATTER_MACROS_END);
_Static_assert(CONTROL_SETS == 16, "sets_pages");

/* The first three chase a ring that fills the L1, and the others the array. */
enum probe {
    PROBE_NONE,
    PROBE_ALL,
    PROBE_CONTROL,
    PROBE_ARRAY_NONE,
    PROBE_FIRST_WINDOW,
    PROBES_MAX = PROBE_FIRST_WINDOW + CHASE_WINDOWS_MAX
};

struct chase_schedule {
    const struct chase_setup *setup;
    chase_window *const *windows;
    struct ring full, array;
    char *foreign;
    struct prng prng;
    struct sample_set delays[PROBES_MAX];
    uint32_t probes, floor;
    uint32_t rounds, fruitful_rounds; /* that ran a probe, and that kept one */
    uint32_t discarded;
};

/* The sets lie at uneven distances, as a call's do. Each line has a page and an instruction to
 * itself, so that a prefetcher has nothing to learn. */
#define CONTROL_LOADS                                                                              \
    ".set .Lline, 0\n .rept %c[lines]\n"                                                           \
    "mov sets_pages + 4096 * .Lline + 64 * (.Lline * (.Lline + 1) * 5 / 2 %% 64)(%%rip), %%eax\n"  \
    ".set .Lline, .Lline + 1\n .endr\n"

/* The probes that make no call, and so leave the stack alone. They share their laps: a Zen's
 * prefetcher learns from each load that misses, and applies that to any load of the call whose
 * address has the same hash. The fences keep a mispredicted branch from loading.
 *
 * The control's first loads fill the TLB, since a page walk evicts lines too. */
static __attribute__((noinline)) void chase_around(enum probe probe, struct ring_link *head,
                                                   uint64_t bytes, const char *foreign)
{
    /* clang-format off */
    TIMED_LAP_ASM(CONTROL_LOADS TIMED_LAP_PREPARE "mfence\n"
                  "cmp %[control], %[probe]\n jne 2f\n lfence\n" CONTROL_LOADS
                  "2: cmp %[all], %[probe]\n jne 4f\n lfence\n"
                  "lea (%[bytes], %[bytes]), %%rdx\n"
                  "3: mov -64(%[foreign], %%rdx), %%eax\n sub $64, %%rdx\n jnz 3b\n"
                  "4:" TIMED_LAP_RUN,
                  head, bytes, [probe] "r"(probe), [foreign] "r"(foreign), [all] "i"(PROBE_ALL),
                  [control] "i"(PROBE_CONTROL), [lines] "i"(CONTROL_SETS));
    /* clang-format on */
}

static const struct ring *ring_of(const struct chase_schedule *schedule, enum probe probe)
{
    return probe < PROBE_ARRAY_NONE ? &schedule->full : &schedule->array;
}

static __attribute__((noinline)) int run_probe(struct chase_schedule *schedule, enum probe probe)
{
    const struct ring *ring = ring_of(schedule, probe);
    const uint64_t bytes = (uint64_t)ring->lines * LINE_BYTES;

    SHIFT_STACK(&schedule->prng);
    if (probe >= PROBE_FIRST_WINDOW)
        return schedule->windows[probe - PROBE_FIRST_WINDOW](ring->first, bytes);
    chase_around(probe, ring->first, bytes, schedule->foreign);
    return 0;
}

/* An array smaller than the L1 gets the same allowance in ticks. */
static bool was_warm(const struct chase_schedule *schedule, const struct ring *ring)
{
    const double share = (double)ring->lines / schedule->full.lines;

    return ring->first->warm_ticks <= (TIMING_QUIET_RATIO - 1 + share) * schedule->floor;
}

/* Only a ring that fills the L1 shows that someone else is using it. */
static bool is_quiet_now(const struct chase_schedule *schedule)
{
    chase_around(PROBE_NONE, schedule->full.first, schedule->setup->l1d.bytes, NULL);
    return was_warm(schedule, &schedule->full);
}

static void choose_layout(struct chase_schedule *schedule)
{
    struct ring_link *small = schedule->full.small;

    ring_shuffle(&schedule->full, &schedule->prng);
    ring_shuffle(&schedule->array, &schedule->prng);
    chase_around(PROBE_NONE, small, schedule->setup->l1d.bytes, NULL);
    schedule->floor =
        small->warm_ticks < small->damaged_ticks ? small->warm_ticks : small->damaged_ticks;
}

/* A probe counts if the L1 was quiet before it, in it and after it. A round ends at the first that
 * does not, since noise comes in spells. */
static int run_round(struct chase_schedule *schedule)
{
    uint32_t order[PROBES_MAX], kept = 0;

    choose_layout(schedule);
    prng_shuffle(&schedule->prng, order, schedule->probes);

    bool is_quiet = is_quiet_now(schedule);
    schedule->rounds += is_quiet;
    for (const uint32_t *probe = order; is_quiet && probe < order + schedule->probes; probe++) {
        const struct ring *ring = ring_of(schedule, *probe);
        const int status = run_probe(schedule, *probe);
        const double delay = (double)ring->first->damaged_ticks - ring->first->warm_ticks;

        if (status && status != -EAGAIN)
            return status;
        is_quiet = !status && was_warm(schedule, ring) && is_quiet_now(schedule);
        if (is_quiet && sample_set_add(&schedule->delays[*probe], delay, schedule->fruitful_rounds))
            return -ENOMEM;
        kept += is_quiet;
    }
    schedule->fruitful_rounds += kept > 0;
    schedule->discarded += !is_quiet;
    return 0;
}

static int collect(struct chase_schedule *schedule)
{
    const struct chase_setup *setup = schedule->setup;
    const struct sample_set *last = &schedule->delays[schedule->probes - 1];
    const double start = clock_seconds();
    double progress = 0;
    int status = 0;

    while (!status && (!setup->windows_max || schedule->rounds < setup->windows_max) &&
           (progress < 1 || (progress < TIMING_OVERTIME && last->count < TIMING_SAMPLES_WANTED))) {
        status = run_round(schedule);
        progress = (clock_seconds() - start) / setup->seconds;
    }
    return status;
}

/* Of the scale, and of this probe. */
static bool has_enough(const struct chase_schedule *schedule, enum probe probe,
                       struct miss_result *result)
{
    bool is_enough = timing_has_enough(&schedule->delays[probe]);

    for (enum probe scale = 0; scale < PROBE_FIRST_WINDOW; scale++)
        is_enough &= timing_has_enough(&schedule->delays[scale]);
    if (is_enough)
        return true;
    *result = (struct miss_result){.reason = TIMING_BUSY_CORE};
    if (schedule->discarded <= schedule->delays[probe].count)
        snprintf(result->reason, sizeof result->reason,
                 "only %u samples of the false misses could be taken in the time allowed",
                 schedule->delays[probe].count);
    return false;
}

static void conclude(struct chase_schedule *schedule, struct miss_result *results,
                     struct miss_result *control)
{
    struct sample_set *delays = schedule->delays;
    const struct miss_scale scale = {
        .l1d = schedule->setup->l1d,
        .none = sample_set_trimmed_mean(&delays[PROBE_NONE]),
        .all = sample_set_trimmed_mean(&delays[PROBE_ALL]),
        .control = sample_set_trimmed_mean(&delays[PROBE_CONTROL]),
        .array_lines = schedule->array.lines,
        .array_none = sample_set_trimmed_mean(&delays[PROBE_ARRAY_NONE]),
    };

    if (has_enough(schedule, PROBE_CONTROL, control))
        miss_estimate_control(&scale, control);
    for (enum probe probe = PROBE_FIRST_WINDOW; probe < schedule->probes; probe++, results++) {
        const struct jackknife delay = sample_set_trimmed_mean(&delays[probe]);

        if (has_enough(schedule, probe, results))
            miss_estimate_call(&scale, &delay, results);
    }
}

int false_misses_measure(const struct chase_setup *setup, chase_window *const *windows,
                         size_t count, struct miss_result *results, struct miss_result *control)
{
    const uint32_t l1_lines = (uint32_t)(setup->l1d.bytes / LINE_BYTES);
    const uint32_t lines = (uint32_t)((setup->bytes + LINE_BYTES - 1) / LINE_BYTES);
    const uint32_t spread_pages = setup->spread ? RING_SPREAD * l1_lines / PAGE_LINES : 0;
    struct chase_schedule schedule = {.setup = setup,
                                      .windows = windows,
                                      .prng = {tsc_read()},
                                      .probes = PROBE_FIRST_WINDOW + (uint32_t)count};
    int status = -ENOMEM;

    if (!ring_suits(&setup->l1d))
        return -ENOTSUP;
    if (count > CHASE_WINDOWS_MAX || !(setup->seconds > 0) || setup->bytes == 0 ||
        setup->bytes > setup->l1d.bytes)
        return -EINVAL;
    schedule.foreign = pages_map_written(FOREIGN_PAGES);
    if (schedule.foreign && !ring_open(&schedule.full, l1_lines, spread_pages) &&
        !ring_open(&schedule.array, lines, spread_pages))
        status = collect(&schedule);
    if (!status)
        conclude(&schedule, results, control);
    for (enum probe probe = 0; probe < PROBES_MAX; probe++)
        sample_set_free(&schedule.delays[probe]);
    ring_close(&schedule.full);
    ring_close(&schedule.array);
    pages_unmap(schedule.foreign, FOREIGN_PAGES);
    return status;
}
