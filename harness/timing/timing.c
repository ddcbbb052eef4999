/* Schedules the probes: calls and evictors in shuffled rounds, on ever new layouts of the ring. */
#include "timing/timing.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "timing/evictors.h"
#include "timing/pages.h"
#include "timing/ring.h"
#include "timing/series.h"
#include "timing/tsc.h"
#include "timing/verdict.h"

#define CALLS_MAX 1024
#define SECONDS_MAX 3600

#define ROUNDS_PER_LAYOUT 2
/* With fewer quiet samples than this, the measurement goes into overtime. */
#define SAMPLES_WANTED 1000
/* Short of 2, to leave time for the arithmetic. */
#define OVERTIME 1.9
/* Idle probes in a row that must fail before a layout is given up. */
#define PATIENCE 4

/* Calls are timed in batches of about this long, which dwarfs the clock's cost and its step. */
#define BATCH_TICKS 10000
#define BATCH_CALLS_MAX 4096
/* A limited call spends at most one call in this many on batches. */
#define BATCH_SHARE 4

/* Above this share of the L1 the chase has too few lines left to lose. */
#define CALIBRATED_SHARE 0.875

/* An evictor starts at any line of the first half. */
#define FODDER_PAGES (2 * EVICTOR_PAGES)

/* An evictor or a caller's call. */
struct subject {
    void (*call)(void);
    uint64_t probes_left, batch_calls_left;
    struct series delays; /* ticks that the call adds to the chase */
    struct series costs;  /* ticks a call */
    uint32_t discarded, batch_calls;
};

struct session {
    struct ring ring;
    char *fodder;
    struct dice dice;
    struct subject *subjects; /* the evictors, and then the calls */
    uint32_t *order;
    uint32_t knots, count;
    uint32_t layouts; /* that gave a sample */
};

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void session_close(struct session *session)
{
    for (uint32_t i = 0; session->subjects && i < session->count; i++) {
        series_free(&session->subjects[i].delays);
        series_free(&session->subjects[i].costs);
    }
    free(session->subjects);
    free(session->order);
    pages_unmap(session->fodder, FODDER_PAGES);
    ring_close(&session->ring);
}

/* Close the session whatever this returns. */
static int session_open(struct session *session, const struct timing_call *calls, uint32_t count,
                        uint32_t pages)
{
    *session = (struct session){.dice = {tsc_read()}};
    while (session->knots < EVICTORS &&
           (double)evictors[session->knots].lines <= CALIBRATED_SHARE * pages * PAGE_LINES)
        session->knots++;
    session->count = session->knots + count;
    session->subjects = calloc(session->count, sizeof *session->subjects);
    session->order = calloc(session->count, sizeof *session->order);
    session->fodder = pages_map_written(FODDER_PAGES);
    if (!session->subjects || !session->order || !session->fodder)
        return -ENOMEM;
    for (uint32_t i = 0; i < session->knots; i++)
        session->subjects[i] =
            (struct subject){.call = evictors[i].call, .probes_left = UINT64_MAX};
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t allowed = calls[i].calls_max ? calls[i].calls_max : UINT64_MAX;

        session->subjects[session->knots + i] = (struct subject){
            .call = calls[i].call,
            .probes_left = allowed - allowed / BATCH_SHARE,
            .batch_calls_left = allowed / BATCH_SHARE,
            .batch_calls = 1,
        };
    }
    return ring_open(&session->ring, pages);
}

/* ---- Lines ----------------------------------------------------------------------------------- */

/* Noise comes in spells. Waiting them out on the empty evictor saves the limited calls. */
static bool wait_for_quiet(const struct session *session, uint32_t floor)
{
    for (uint32_t i = 0; i < PATIENCE; i++)
        if (verdict_is_quiet(ring_probe(&session->ring, evictors[0].call, NULL), floor))
            return true;
    return false;
}

/* Returns how many samples it kept, or -ENOMEM. */
static int probe_layout(struct session *session)
{
    bool is_quiet = false;
    int kept = 0;

    ring_shuffle(&session->ring, &session->dice);

    const uint32_t floor = ring_floor(&session->ring);
    for (uint32_t round = 0; round < ROUNDS_PER_LAYOUT; round++) {
        dice_shuffle(&session->dice, session->order, session->count);
        for (uint32_t i = 0; i < session->count; i++) {
            struct subject *subject = &session->subjects[session->order[i]];
            const size_t line = dice_roll(&session->dice, EVICTOR_PAGES * PAGE_LINES);

            if (subject->probes_left == 0)
                continue;
            if (!is_quiet && !wait_for_quiet(session, floor)) {
                subject->discarded++;
                return kept;
            }
            subject->probes_left--;

            const struct ring_times times =
                ring_probe(&session->ring, subject->call, session->fodder + line * LINE_BYTES);
            is_quiet = verdict_is_quiet(times, floor);
            if (!is_quiet) {
                subject->discarded++;
                continue;
            }
            if (series_add(&subject->delays, times.damaged - (times.before + times.after) / 2.0,
                           session->layouts) < 0)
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

/* A batch is one call to warm up and then the timed ones. Each sets the length of the next. */
static int time_batch(struct subject *subject, uint32_t batches_left, uint32_t group)
{
    const uint64_t affordable = subject->batch_calls_left / batches_left;

    if (affordable < 2)
        return 0;

    const uint32_t calls =
        subject->batch_calls < affordable ? subject->batch_calls : (uint32_t)affordable - 1;
    subject->batch_calls_left -= calls + 1;
    time_calls(subject->call, 1);

    const double clock_ticks = (double)time_calls(subject->call, 0);
    const double ticks = ((double)time_calls(subject->call, calls) - clock_ticks) / calls;
    subject->batch_calls = (uint32_t)fmin(BATCH_CALLS_MAX, 1 + BATCH_TICKS / fmax(ticks, 1));
    return series_add(&subject->costs, ticks, group);
}

/* ---- The schedule ---------------------------------------------------------------------------- */

#define BATCHES (16 * SERIES_GROUPS)

static bool wants_samples(const struct session *session, uint32_t wanted)
{
    bool has_probes = false, is_short = false;

    for (uint32_t i = session->knots; i < session->count; i++) {
        const struct subject *subject = &session->subjects[i];

        has_probes |= subject->probes_left > 0;
        is_short |= subject->probes_left > 0 && subject->delays.count < wanted;
    }
    return has_probes && is_short;
}

/* The batches are spread evenly over the time, and grouped by when they ran, so that the interval
 * shows the host's drift. Probes fill the time between. */
static int collect(struct session *session, double seconds)
{
    const double start = seconds_now();
    uint32_t batches = 0;

    for (;;) {
        const double progress = (seconds_now() - start) / seconds;

        if (progress >= OVERTIME)
            return 0;
        if (batches < BATCHES && progress * BATCHES >= batches) {
            for (uint32_t i = session->knots; i < session->count; i++)
                if (time_batch(&session->subjects[i], BATCHES - batches,
                               batches * SERIES_GROUPS / BATCHES) < 0)
                    return -ENOMEM;
            batches++;
        }
        if (wants_samples(session, progress < 1 ? UINT32_MAX : SAMPLES_WANTED)) {
            const int kept = probe_layout(session);

            if (kept < 0)
                return kept;
            session->layouts += kept > 0;
        } else if (batches == BATCHES) {
            return 0;
        }
    }
}

static bool calibrate(struct session *session, struct calibration *calibration)
{
    *calibration = (struct calibration){.l1_lines = session->ring.lines, .knots = session->knots};
    for (uint32_t i = 0; i < session->knots; i++) {
        struct series *delays = &session->subjects[i].delays;

        if (!verdict_has_enough(delays))
            return false;
        calibration->knot[i].lines = (double)evictors[i].lines;
        calibration->knot[i].delay = series_trimmed_mean(delays);
    }
    return true;
}

/* `calibration` is NULL if there were too few samples for one. */
static void conclude(struct subject *subject, const struct calibration *calibration,
                     double ns_per_tick, struct timing_result *result)
{
    *result =
        (struct timing_result){.samples = subject->delays.count, .discarded = subject->discarded};
    if (calibration && verdict_has_enough(&subject->delays)) {
        const struct jackknife delay = series_trimmed_mean(&subject->delays);

        verdict_lines(calibration, &delay, result);
    } else if (result->discarded > result->samples) {
        verdict_refuse(result, "too noisy: something else keeps using this core's L1; try a CPU "
                               "whose SMT sibling is idle");
    } else {
        verdict_refuse(result, "only %u samples of the lines fit the time and calls allowed",
                       result->samples);
    }
    if (verdict_has_enough(&subject->costs)) {
        const struct jackknife ticks = series_trimmed_mean(&subject->costs);

        verdict_ns(&ticks, ns_per_tick, result);
    } else {
        verdict_refuse(result, "only %u samples of the time", subject->costs.count);
    }
}

int timing_measure(const struct timing_call *calls, size_t count, const struct cache *l1d,
                   double seconds, struct timing_result *results)
{
    const uint64_t pages = l1d->bytes / PAGE_BYTES;
    struct session session;

    if (count == 0 || count > CALLS_MAX || !(seconds > 0 && seconds <= SECONDS_MAX))
        return -EINVAL;
    for (size_t i = 0; i < count; i++)
        if (!calls[i].call)
            return -EINVAL;
    if (l1d->bytes % PAGE_BYTES != 0 || pages < RING_PAGES_MIN || pages > RING_PAGES_MAX)
        return -ENOTSUP;

    const double start = seconds_now();
    const uint64_t start_ticks = tsc_read();
    int error = session_open(&session, calls, (uint32_t)count, (uint32_t)pages);
    if (!error)
        error = collect(&session, seconds);
    if (!error) {
        const double ns_per_tick =
            (seconds_now() - start) * 1e9 / (double)(tsc_read() - start_ticks);
        struct calibration calibration;
        const bool is_calibrated = calibrate(&session, &calibration);

        for (size_t i = 0; i < count; i++)
            conclude(&session.subjects[session.knots + i], is_calibrated ? &calibration : NULL,
                     ns_per_tick, &results[i]);
    }
    session_close(&session);
    return error;
}
