/* Counts single loads in a full L1, where a line that hits is the oldest of its set: whatever a
 * reader brings into that set evicts it. */
#include "jobs.h"
#include "send.h"

#include "methods/direct_window.h"
#include "methods/msr_reader.h"

#include <emmintrin.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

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

/* ---- A loop whose lines lie at chosen levels, by direct rdpmc and through the msr device ----- */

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

static int count_loop(const struct job *job, struct rdpmc_error *error)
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

/* ---- One load through any method: one-hit and one-miss, with a prepare step that fills L1 ---- */

static struct {
    const struct method *method;
    uint64_t way_bytes;
    uint16_t seed[3];
    bool flushes;
} probe = {.seed = {7, 8, 9}};

/* Loads `line` and the rest of an L1's worth of `bytes` behind it. The window's calls need a line
 * of stack, so that line's set gets one line fewer. */
static void fill_l1(void *line, size_t bytes)
{
    const uintptr_t way = probe.way_bytes, first = (uintptr_t)line;
    const uintptr_t return_address = (uintptr_t)__builtin_frame_address(0) + sizeof(void *);
    const uintptr_t end = first + bytes;
    const uintptr_t skipped =
        end - way + ((return_address & -LINE_BYTES) % way + way - first % way) % way;

    __asm__ volatile(
        "mov %[first], %%rax\n"
        "1: cmp %[skipped], %%rax\n je 2f\n mov (%%rax), %%edx\n"
        "2: add $64, %%rax\n cmp %[end], %%rax\n jb 1b\n"
        "test %[flushes], %[flushes]\n jz 3f\n mfence\n clflush (%[first])\n 3:"
        :
        : [first] "r"(first), [end] "r"(end), [skipped] "r"(skipped), [flushes] "r"(probe.flushes)
        : "rax", "rdx", "cc", "memory");
}

static void load_line(void *line, size_t bytes)
{
    (void)bytes;
    load(line);
}

/* Each trial takes a line of another set. */
static enum verdict measure_in_full_l1(const struct trial *trial, int64_t *counts,
                                       struct rdpmc_error *error)
{
    struct workload workload = *trial->workload;
    struct trial changed = *trial;

    if (workload.id != KERNEL_EMPTY) {
        probe.flushes = workload.id == KERNEL_ONE_MISS;
        workload.id = KERNEL_USER;
        workload.base += (uint64_t)nrand48(probe.seed) % probe.way_bytes & -LINE_BYTES;
        workload.bytes -= probe.way_bytes;
        workload.user_prepare = fill_l1;
        workload.user_kernel = load_line;
    }
    changed.workload = &workload;
    return probe.method->measure(&changed, counts, error);
}

/* The linker gathers what METHOD declares. */
extern const struct method *const __start_methods[], *const __stop_methods[];

int count_each_access(const struct job *job, struct rdpmc_error *error)
{
    static struct method in_full_l1;

    for (const struct method *const *method = __start_methods; method < __stop_methods; method++) {
        if (strcmp((*method)->name, job->method) != 0)
            continue;
        probe.method = *method;
        probe.way_bytes = way_bytes(&job->caches.l1d);
        in_full_l1 = **method;
        in_full_l1.measure = measure_in_full_l1;
        return sample_kernels(job, &in_full_l1, error);
    }
    return count_loop(job, error);
}
