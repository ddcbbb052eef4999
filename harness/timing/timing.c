/* Schedules the probes: calls and evictors in shuffled rounds, on ever new layouts of the ring. */
#include "timing/timing.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "fastpath/measure/clock.h"
#include "timing/calibration.h"
#include "timing/evictors.h"
#include "timing/jackknife.h"
#include "timing/pages.h"
#include "timing/ring.h"
#include "timing/tsc.h"

#define CALLS_MAX 1024
#define SECONDS_MAX 3600

#define ROUNDS_PER_LAYOUT 2
/* Idle probes in a row that must fail before a layout is given up. */
#define PATIENCE 4

/* Calls are timed in batches of about this long, which dwarfs the clock's cost and its step. */
#define BATCH_TICKS 10000
#define BATCH_CALLS_MAX 4096
#define BATCHES (8 * JACKKNIFE_GROUPS)
/* A limited call spends at most one call in this many on batches, */
#define BATCH_SHARE 4
/* and keeps each so short that it can afford this many, since noise spoils some. */
#define BATCHES_AFFORDED (4 * BATCHES)

/* Above this share of the L1 the chase has too few lines left to lose. */
#define CALIBRATED_SHARE 0.875

/* An evictor or a caller's call. */
struct subject {
    void (*call)(void);
    uint64_t probes, probes_max, batch_calls_left;
    struct sample_set delays; /* ticks that the call adds to the chase */
    struct sample_set costs,
        quiet_costs; /* ticks a call: by the schedule, and while it was quiet */
    uint32_t discarded, batch_calls, batch_calls_max;
};

struct schedule {
    struct ring ring;
    struct prng prng;
    struct subject *subjects; /* the evictors, and then the calls */
    uint32_t *order;
    uint32_t knots, count;
    uint32_t floor;   /* as of this layout */
    uint32_t layouts; /* that gave a sample */
};

static void schedule_close(struct schedule *schedule)
{
    for (uint32_t i = 0; schedule->subjects && i < schedule->count; i++) {
        sample_set_free(&schedule->subjects[i].delays);
        sample_set_free(&schedule->subjects[i].costs);
        sample_set_free(&schedule->subjects[i].quiet_costs);
    }
    free(schedule->subjects);
    free(schedule->order);
    ring_close(&schedule->ring);
}

/* Close the schedule whatever this returns. */
static int schedule_open(struct schedule *schedule, const struct timing_call *calls, uint32_t count,
                         uint32_t pages)
{
    *schedule = (struct schedule){.prng = {tsc_read()}};
    while (schedule->knots < EVICTORS &&
           evictors[schedule->knots].lines <= CALIBRATED_SHARE * pages * PAGE_LINES)
        schedule->knots++;
    schedule->count = schedule->knots + count;
    schedule->subjects = calloc(schedule->count, sizeof *schedule->subjects);
    schedule->order = calloc(schedule->count, sizeof *schedule->order);
    if (!schedule->subjects || !schedule->order)
        return -ENOMEM;
    for (uint32_t i = 0; i < schedule->knots; i++)
        schedule->subjects[i] =
            (struct subject){.call = evictors[i].call, .probes_max = UINT64_MAX};
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t allowed = calls[i].calls_max ? calls[i].calls_max : UINT64_MAX;

        schedule->subjects[schedule->knots + i] = (struct subject){
            .call = calls[i].call,
            .probes_max = allowed - allowed / BATCH_SHARE,
            .batch_calls_left = allowed / BATCH_SHARE,
            .batch_calls = 1,
            .batch_calls_max = (uint32_t)fmax(
                1, fmin(BATCH_CALLS_MAX, (double)allowed / BATCH_SHARE / BATCHES_AFFORDED - 1)),
        };
    }
    return ring_open(&schedule->ring, pages * PAGE_LINES, 0);
}

/* ---- Lines ----------------------------------------------------------------------------------- */

static bool is_quiet_now(const struct schedule *schedule)
{
    return timing_is_quiet(ring_probe(&schedule->ring, evictors[0].call), schedule->floor);
}

/* Noise comes in spells. Waiting them out on the empty evictor saves the limited calls. */
static bool wait_for_quiet(const struct schedule *schedule)
{
    for (uint32_t i = 0; i < PATIENCE; i++)
        if (is_quiet_now(schedule))
            return true;
    return false;
}

/* Returns how many samples it kept, or -ENOMEM. */
static int probe_layout(struct schedule *schedule, double progress)
{
    bool is_quiet = false;
    int kept = 0;

    ring_shuffle(&schedule->ring, &schedule->prng);
    schedule->floor = ring_floor(&schedule->ring);
    for (uint32_t round = 0; round < ROUNDS_PER_LAYOUT; round++) {
        prng_shuffle(&schedule->prng, schedule->order, schedule->count);
        for (uint32_t i = 0; i < schedule->count; i++) {
            struct subject *subject = &schedule->subjects[schedule->order[i]];

            /* A limited call is paced, so that it meets the same drift as the evictors. */
            if ((double)subject->probes >= (double)subject->probes_max * fmin(progress, 1))
                continue;
            if (!is_quiet && !wait_for_quiet(schedule)) {
                subject->discarded++;
                return kept;
            }
            subject->probes++;

            const struct ring_times times = ring_probe(&schedule->ring, subject->call);
            is_quiet = timing_is_quiet(times, schedule->floor);
            if (!is_quiet) {
                subject->discarded++;
                continue;
            }
            if (sample_set_add(&subject->delays, times.damaged - (times.before + times.after) / 2.0,
                               schedule->layouts) < 0)
                return -ENOMEM;
            kept++;
        }
    }
    return kept;
}

/* ---- Nanoseconds ----------------------------------------------------------------------------- */

static uint64_t time_calls(void (*call)(void), uint32_t calls)
{
    const uint64_t start = tsc_read();

    for (uint32_t i = 0; i < calls; i++)
        call();
    return tsc_read() - start;
}

/* A batch is one call to warm up and then the timed ones. Each sets the length of the next. False
 * if the call's allowance is spent. */
static __attribute__((noinline)) bool time_batch(struct subject *subject, struct prng *prng,
                                                 double *ticks)
{
    const uint32_t calls = subject->batch_calls;

    SHIFT_STACK(prng);
    if (subject->batch_calls_left <= calls)
        return false;
    subject->batch_calls_left -= calls + 1;
    time_calls(subject->call, 1);

    const double clock_ticks = (double)time_calls(subject->call, 0);
    *ticks = ((double)time_calls(subject->call, calls) - clock_ticks) / calls;
    subject->batch_calls =
        (uint32_t)fmin(subject->batch_calls_max, 1 + BATCH_TICKS / fmax(*ticks, 1));
    return true;
}

/* Batches that ran close together share a group, so that the interval shows the host's drift. */
static int add_cost(struct sample_set *costs, double ticks)
{
    return sample_set_add(costs, ticks, costs->count / (BATCHES / JACKKNIFE_GROUPS / 2));
}

/* Brings each set of costs one batch nearer to `due` batches. A busy SMT sibling slows a call
 * by half, so the batches between two quiet probes are kept apart. */
static int time_batches(struct schedule *schedule, uint32_t due, bool may_be_quiet)
{
    for (uint32_t i = schedule->knots; i < schedule->count; i++) {
        struct subject *subject = &schedule->subjects[i];
        const bool wants_any = subject->costs.count < due;
        const bool wants_quiet =
            may_be_quiet && subject->quiet_costs.count < due && is_quiet_now(schedule);
        double ticks;

        if (!(wants_any || wants_quiet) || !time_batch(subject, &schedule->prng, &ticks))
            continue;
        if (wants_quiet && is_quiet_now(schedule) && add_cost(&subject->quiet_costs, ticks) < 0)
            return -ENOMEM;
        if (wants_any && add_cost(&subject->costs, ticks) < 0)
            return -ENOMEM;
    }
    return 0;
}

/* ---- The schedule ---------------------------------------------------------------------------- */

static bool wants_overtime(const struct schedule *schedule)
{
    for (uint32_t i = schedule->knots; i < schedule->count; i++) {
        const struct subject *subject = &schedule->subjects[i];

        if (subject->probes < subject->probes_max && subject->delays.count < TIMING_SAMPLES_WANTED)
            return true;
    }
    return false;
}

/* The batches are spread evenly over the time, and probes fill the rest. */
static int collect(struct schedule *schedule, double seconds)
{
    const double start = clock_seconds_of(CLOCK_MONOTONIC_RAW);
    double progress = 0;

    while (progress < 1 || (progress < TIMING_OVERTIME && wants_overtime(schedule))) {
        const int kept = probe_layout(schedule, progress);

        if (kept < 0 || time_batches(schedule, 1 + (uint32_t)(progress * BATCHES), kept > 0) < 0)
            return -ENOMEM;
        schedule->layouts += kept > 0;
        progress = (clock_seconds_of(CLOCK_MONOTONIC_RAW) - start) / seconds;
    }
    return 0;
}

static bool calibrate(struct schedule *schedule, struct calibration *calibration)
{
    *calibration = (struct calibration){.l1_lines = schedule->ring.lines, .knots = schedule->knots};
    for (uint32_t i = 0; i < schedule->knots; i++) {
        struct sample_set *delays = &schedule->subjects[i].delays;

        if (!timing_has_enough(delays))
            return false;
        calibration->knot[i].lines = evictors[i].lines;
        calibration->knot[i].delay = sample_set_trimmed_mean(delays);
    }
    return true;
}

/* `calibration` is NULL if there were too few samples for one. */
static void conclude(struct subject *subject, const struct calibration *calibration,
                     double ns_per_tick, struct timing_result *result)
{
    *result =
        (struct timing_result){.samples = subject->delays.count, .discarded = subject->discarded};
    if (calibration && timing_has_enough(&subject->delays)) {
        const struct jackknife delay = sample_set_trimmed_mean(&subject->delays);

        calibration_to_lines(calibration, &delay, result);
    } else if (result->discarded > result->samples) {
        timing_refuse(result, TIMING_BUSY_CORE);
    } else {
        timing_refuse(result, "only %u samples of the lines could be taken in the time allowed",
                      result->samples);
    }

    const bool is_quiet = timing_has_enough(&subject->quiet_costs);
    struct sample_set *costs = is_quiet ? &subject->quiet_costs : &subject->costs;
    if (timing_has_enough(costs)) {
        const struct jackknife ticks = sample_set_trimmed_mean(costs);

        calibration_to_ns(&ticks, ns_per_tick, result);
        result->ns_contended = result->has_ns && !is_quiet;
        if (result->ns_contended)
            timing_refuse(result, "the time was measured on a busy core");
    } else {
        timing_refuse(result, "only %u samples of the time", subject->costs.count);
    }
}

int timing_measure(const struct timing_call *calls, size_t count, const struct cache *l1d,
                   double seconds, struct timing_result *results)
{
    const uint64_t pages = l1d->bytes / PAGE_BYTES;
    struct schedule schedule;

    if (count == 0 || count > CALLS_MAX || !(seconds > 0 && seconds <= SECONDS_MAX))
        return -EINVAL;
    for (size_t i = 0; i < count; i++)
        if (!calls[i].call)
            return -EINVAL;
    if (!ring_suits(l1d))
        return -ENOTSUP;

    const double start = clock_seconds_of(CLOCK_MONOTONIC_RAW);
    const uint64_t start_ticks = tsc_read();
    int error = schedule_open(&schedule, calls, (uint32_t)count, (uint32_t)pages);
    if (!error)
        error = collect(&schedule, seconds);
    if (!error) {
        const double ns_per_tick = (clock_seconds_of(CLOCK_MONOTONIC_RAW) - start) * 1e9 /
                                   (double)(tsc_read() - start_ticks);
        struct calibration calibration;
        const bool is_calibrated = calibrate(&schedule, &calibration);

        for (size_t i = 0; i < count; i++)
            conclude(&schedule.subjects[schedule.knots + i], is_calibrated ? &calibration : NULL,
                     ns_per_tick, &results[i]);
    }
    schedule_close(&schedule);
    return error;
}
