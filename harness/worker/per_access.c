/* A loop whose lines were each put at a chosen level, counted access by access: once by direct
 * rdpmc, and once through the msr device. A line that hits the L1 is the oldest of its full set. */
#include "jobs.h"
#include "send.h"

#include "methods/direct_window.h"
#include "methods/msr_reader.h"

#include <emmintrin.h>
#include <errno.h>
#include <stdlib.h>

/* A line every other page, each in a set of its own: nothing for a prefetcher to follow. */
#define STRIDE (2 * 4096 + 3 * LINE_BYTES)
#define EVICTION_FACTOR 4
#define ATTEMPTS_A_REP 20
#define DEEPER_ACCESSES 6 /* the others hit L1, as most of a real loop's do */

/* Loads `line`, and then enough other lines to leave it the next that its set evicts. */
struct ageing {
    const uint8_t *line, *others, *end;
};

/* %[bytes] points to the struct. */
#define AGE_LINE                                                                                   \
    "mov (%[bytes]), %%rsi\n mov 8(%[bytes]), %%rax\n mov 16(%[bytes]), %%rdx\n"                   \
    "mov (%%rsi), %%esi\n"                                                                         \
    "1: mov (%%rax), %%esi\n add $64, %%rax\n cmp %%rdx, %%rax\n jb 1b\n"

static uint64_t way_bytes(const struct cache *l1d)
{
    return l1d->bytes / l1d->ways;
}

struct placed_loop {
    const uint8_t *lines[LOOP_ACCESSES];
    enum access_level planned[LOOP_ACCESSES];
    const struct caches *caches;
    const uint8_t *eviction;
    int64_t counts[LOOP_ACCESSES][PASS_EVENTS_MAX];
};

ALWAYS_INLINE void load(const uint8_t *line)
{
    __asm__ volatile("movzbl (%0), %%eax" : : "r"(line) : "rax", "memory");
}

static void touch_level(const struct placed_loop *loop, enum access_level level)
{
    for (uint32_t i = 0; i < LOOP_ACCESSES; i++) {
        if (loop->planned[i] == level)
            load(loop->lines[i]);
    }
}

static void evict(const struct placed_loop *loop, uint64_t bytes)
{
    for (uint64_t offset = 0; offset < bytes; offset += LINE_BYTES)
        load(loop->eviction + offset);
}

static void place_lines(const struct placed_loop *loop)
{
    for (uint32_t i = 0; i < LOOP_ACCESSES; i++)
        _mm_clflush(loop->lines[i]);
    _mm_mfence();
    touch_level(loop, ACCESS_LLC);
    evict(loop, EVICTION_FACTOR * loop->caches->l2.bytes);
    touch_level(loop, ACCESS_L2);
    evict(loop, 2 * loop->caches->l1d.bytes);
}

/* The same work comes before every access, but only one planned for L1 has its line loaded. */
static struct ageing ageing_before(const struct placed_loop *loop, uint32_t position)
{
    const struct cache *l1d = &loop->caches->l1d;

    return (struct ageing){loop->planned[position] == ACCESS_L1 ? loop->lines[position]
                                                                : loop->eviction,
                           loop->eviction, loop->eviction + l1d->bytes - way_bytes(l1d)};
}

static bool count_by_rdpmc(papi_rdpmc_reader_t *reader, const struct ageing *ageing,
                           const uint8_t *line, int64_t *counts)
{
    struct direct_state state;

    if (!direct_arm(reader, &state))
        return false;
    DIRECT_WINDOW(&state, AGE_LINE, ONE_HIT_COPY, line, ageing, PASS_EVENTS_MAX, 1,
                  PAPI_RDPMC_FENCE_LFENCE);
    return direct_check(reader, &state, counts) == VERDICT_GOOD;
}

static bool count_by_msr(struct msr_reader *reader, const struct ageing *ageing,
                         const uint8_t *line, int64_t *counts)
{
    uint64_t start[PASS_EVENTS_MAX], stop[PASS_EVENTS_MAX];

    if (!msr_reader_arm(reader))
        return false;
    __asm__ volatile(AGE_LINE "mfence"
                     :
                     : [bytes] "r"(ageing)
                     : "rax", "rdx", "rsi", "cc", "memory");
    if (!msr_reader_read(reader, start))
        return false;
    load(line);
    return msr_reader_read(reader, stop) &&
           msr_reader_check(reader, start, stop, counts) == VERDICT_GOOD;
}

/* One of the two readers is NULL. */
static int repeat_loop(struct placed_loop *loop, uint32_t reps, papi_rdpmc_reader_t *by_rdpmc,
                       struct msr_reader *by_msr, struct rdpmc_error *error)
{
    uint32_t done = 0;

    for (uint32_t attempt = 0; done < reps && attempt < reps * ATTEMPTS_A_REP; attempt++) {
        bool good = true;

        place_lines(loop);
        for (uint32_t i = 0; i < LOOP_ACCESSES && good; i++) {
            const struct ageing ageing = ageing_before(loop, i);

            good = by_msr ? count_by_msr(by_msr, &ageing, loop->lines[i], loop->counts[i])
                          : count_by_rdpmc(by_rdpmc, &ageing, loop->lines[i], loop->counts[i]);
        }
        for (uint32_t i = 0; i < LOOP_ACCESSES && good; i++) {
            struct record record = {.kind = RECORD_ACCESS,
                                    .item = by_msr ? ACCESS_BY_MSR : ACCESS_BY_RDPMC,
                                    .access = {.position = i, .planned = loop->planned[i]}};

            for (uint32_t event = 0; event < PASS_EVENTS_MAX; event++)
                record.access.counts[event] = loop->counts[i][event];
            worker_send(&record);
        }
        done += good;
    }
    return done ? 0 : rdpmc_fail(error, -EAGAIN, "every run of the loop was disturbed");
}

static void plan_loop(struct placed_loop *loop, const uint8_t *memory)
{
    uint16_t seed[3] = {4, 5, 6};

    for (uint32_t i = 0; i < LOOP_ACCESSES; i++) {
        const uint32_t other = (uint32_t)nrand48(seed) % (i + 1);

        loop->lines[i] = loop->lines[other];
        loop->planned[i] = loop->planned[other];
        loop->lines[other] = memory + (size_t)i * STRIDE;
        loop->planned[other] =
            i < DEEPER_ACCESSES ? ACCESS_L2 + i % (ACCESS_LEVELS - 1) : ACCESS_L1;
    }
    loop->eviction = memory + (size_t)LOOP_ACCESSES * STRIDE;
}

int count_each_access(const struct job *job, struct rdpmc_error *error)
{
    const uint64_t bytes =
        LOOP_ACCESSES * STRIDE + EVICTION_FACTOR * (job->caches.l2.bytes + job->caches.l1d.bytes);
    struct placed_loop loop = {.caches = &job->caches};
    papi_rdpmc_reader_t reader;
    struct workload memory;
    struct rdpmc_group group;
    struct msr_reader msr;

    if (workload_create(&memory, KERNEL_HOT_LOADS, bytes, &job->caches.l1d, NULL, error))
        return -ENOMEM;
    plan_loop(&loop, memory.base);
    if (job_group_start(&group, job->events, job->event_count, false, error) ||
        rdpmc_group_bind(&group, &reader, error) ||
        repeat_loop(&loop, job->effort.reps, &reader, NULL, error))
        worker_send_failure(RECORD_ITEM_FAILED, ACCESS_BY_RDPMC, error);
    rdpmc_group_close(&group);
    if (msr_reader_open(&msr, job, error) ||
        repeat_loop(&loop, job->effort.reps, NULL, &msr, error))
        worker_send_failure(RECORD_ITEM_FAILED, ACCESS_BY_MSR, error);
    return 0;
}
