/* Takes the samples of one method: 0, 1 and 2 copies of each kernel, in a layout a repetition. */
#include "jobs.h"
#include "send.h"

#include "fastpath/measure/clock.h"
#include "vpmu.h"

#include <alloca.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* Disturbed this often in a row, a window counts as too long to go undisturbed. */
#define DISTURBED_MAX 12
/* Without a counter this often in a row, a kernel is given up. */
#define LOST_MAX 8
#define BUSY_OPENS_MAX 50
#define SETTLING_WINDOWS 64
#define SYSCALL_WINDOWS 3 /* now and then one has a brk more */
/* Of a window, the time that other tasks may have where they add to the counts. */
#define FOREIGN_SHARE_MAX 0.001
#define LAYOUT_BYTES 4096 /* one way of the L1D */
#define LAYOUT_STEP 16    /* the alignment of the stack and of malloc */

struct kernel_samples {
    struct measure_sample *samples;
    uint32_t count, discarded;
    bool locked, complete;
};

/* In file scope for the exit handler. */
static struct {
    const struct job *job;
    const struct method *method;
    bool is_open, finished, counts_whole_cpu;
    pid_t daemon;
    uint32_t syscalls;
    struct kernel_samples kernels[JOB_KERNELS_MAX];
    uint16_t seed[3];
    char *heap_shift;
    struct workload user;
} sampler = {.seed = {1, 2, 3}};

static bool runs_elsewhere(void)
{
    return sampler.method->traits & METHOD_STARTS_PROCESS;
}

static uint32_t random_shift(void)
{
    return (uint32_t)nrand48(sampler.seed) % (LAYOUT_BYTES / LAYOUT_STEP) * LAYOUT_STEP;
}

static void close_method(void)
{
    if (sampler.is_open && sampler.method->close)
        sampler.method->close();
    sampler.is_open = false;
}

static int open_method(struct rdpmc_error *error)
{
    int status = -EBUSY;

    close_method();
    /* Never freed: malloc would hand the same blocks to the library again. */
    sampler.heap_shift = malloc(random_shift() + 1);
    for (uint32_t attempt = 0; attempt < BUSY_OPENS_MAX && status == -EBUSY; attempt++)
        status = sampler.method->open(sampler.job, error);
    sampler.is_open = status == 0;
    return status;
}

static int64_t preemptions(void)
{
    struct rusage usage;

    return getrusage(RUSAGE_THREAD, &usage) ? 0 : usage.ru_nivcsw;
}

static double own_cpu_seconds(void)
{
    clockid_t daemon;

    return clock_seconds_of(CLOCK_THREAD_CPUTIME_ID) +
           (sampler.daemon && clock_getcpuclockid(sampler.daemon, &daemon) == 0
                ? clock_seconds_of(daemon)
                : 0);
}

/* For a window that always gives up its CPU: to the method's daemon or, if it is long, to Linux's
 * own threads. What counts then is how much of the time went to others. */
static enum verdict measure_whole_cpu(const struct trial *trial, int64_t *counts,
                                      struct rdpmc_error *error)
{
    const int64_t before = preemptions();
    const double used_before = own_cpu_seconds(), start = clock_seconds();
    const enum verdict verdict = sampler.method->measure(trial, counts, error);
    const double elapsed = clock_seconds() - start, used = own_cpu_seconds() - used_before;

    return verdict == VERDICT_GOOD && (sampler.daemon || preemptions() != before) &&
                   elapsed - used > FOREIGN_SHARE_MAX * elapsed
               ? VERDICT_DISTURBED
               : verdict;
}

/* Another task's turn on the core empties the cache, even where the counts survive it. */
static __attribute__((noinline)) enum verdict
measure_once(const struct trial *trial, int64_t *counts, struct rdpmc_error *error)
{
    const bool here = !runs_elsewhere(), marked = here && sampler.job->blame && !trial->copies;
    const int64_t before = preemptions();
    /* The environment's size moves the stack. The counts of a user's kernel must repeat anyway. */
    const uint32_t offset = trial->workload->id == KERNEL_USER
                                ? (uintptr_t)__builtin_frame_address(0) % LAYOUT_BYTES
                                : 0;
    char *shift = alloca(offset + trial->stack_shift + 1);

    IN_REGISTER(shift);
    if (marked)
        prctl(VPMU_PRCTL_BLAME, 1, 0, 0, 0);

    const enum verdict verdict = sampler.counts_whole_cpu && (trial->locked || sampler.daemon)
                                     ? measure_whole_cpu(trial, counts, error)
                                     : sampler.method->measure(trial, counts, error);
    if (marked)
        prctl(VPMU_PRCTL_BLAME, 0, 0, 0, 0);
    if (verdict == VERDICT_GOOD && here && !trial->locked && !sampler.daemon &&
        preemptions() != before)
        return VERDICT_DISTURBED;
    return verdict;
}

static enum verdict measure_undisturbed(struct kernel_samples *taken, const struct trial *trial,
                                        int64_t *counts, struct rdpmc_error *error)
{
    for (uint32_t attempt = 0; attempt < DISTURBED_MAX; attempt++) {
        const enum verdict verdict = measure_once(trial, counts, error);

        taken->discarded += verdict == VERDICT_DISTURBED || verdict == VERDICT_LOST;
        if (verdict != VERDICT_DISTURBED)
            return verdict;
    }
    return VERDICT_DISTURBED;
}

static enum verdict take_repetition(struct kernel_samples *taken, struct workload *workload,
                                    struct rdpmc_error *error)
{
    struct trial trial = {workload, 0, random_shift(), taken->locked, NULL};
    struct measure_sample *sample = &taken->samples[taken->count];

    if (kernels[workload->id].any_set)
        workload_move(workload, random_shift() & -LINE_BYTES, &sampler.job->caches.l1d);
    if (sampler.method->reopens && open_method(error))
        return VERDICT_FAILED;

    /* Warm up: bind symbols and fault in the new layout's pages; at first, each window's code too.
     */
    const uint32_t warm_ups = runs_elsewhere() ? 0 : taken->count ? 1 : COPY_COUNTS;
    for (; trial.copies < warm_ups; trial.copies++) {
        if (measure_once(&trial, sample->counts[0], error) == VERDICT_FAILED)
            return VERDICT_FAILED;
    }
    for (uint32_t turn = 0; turn < COPY_COUNTS; turn++) {
        /* The order rotates, so that drift favours none of the three. */
        trial.copies = (taken->count + turn) % COPY_COUNTS;

        const enum verdict verdict =
            measure_undisturbed(taken, &trial, sample->counts[trial.copies], error);
        if (verdict != VERDICT_GOOD)
            return verdict;
    }
    taken->count++;
    return VERDICT_GOOD;
}

static int take_samples(uint32_t item, struct workload *workload, struct rdpmc_error *error)
{
    const struct effort *effort = &sampler.job->effort;
    const double deadline = workload->bytes > effort->bytes ? 0 : clock_seconds() + effort->seconds;
    struct kernel_samples *taken = &sampler.kernels[item];
    uint32_t lost = 0;

    while (taken->count < effort->reps &&
           (taken->count < effort->min_reps || clock_seconds() < deadline)) {
        worker_send(&(struct record){.kind = RECORD_WORKING, .item = item});

        const enum verdict verdict = take_repetition(taken, workload, error);
        lost = verdict == VERDICT_LOST ? lost + 1 : 0;
        if (verdict == VERDICT_FAILED)
            return -EIO;
        if (lost == LOST_MAX)
            return rdpmc_fail(error, -EBUSY,
                              "the events kept losing their counters to another user of the PMU");
        if (verdict == VERDICT_DISTURBED) {
            if (taken->locked && sampler.counts_whole_cpu)
                return rdpmc_advise(rdpmc_error_set(error, -EAGAIN,
                                                    "another task ran on CPU %u in every window, "
                                                    "and these counters count the whole CPU",
                                                    sampler.job->cpu),
                                    "choose an idle one with --cpu");
            if (taken->locked)
                return rdpmc_fail(error, -EAGAIN, "every sample was disturbed");
            /* The locked read has another overhead, so the samples so far cannot be mixed in. */
            taken->locked = true;
            taken->discarded += taken->count * COPY_COUNTS;
            taken->count = 0;
        }
    }
    taken->complete = true;
    return 0;
}

/* Brings back what our own work has evicted of the data that a user's kernel does not prepare. */
static void lead_in(void *buffer, size_t bytes)
{
    user_function *const prepare = sampler.user.user_prepare;

    prepare(buffer, bytes);
    sampler.user.user_kernel(buffer, bytes);
    prepare(buffer, bytes);
}

static int sample_kernel(uint32_t item, struct rdpmc_error *error)
{
    const struct job *job = sampler.job;
    struct workload workload = {.id = job->kernels[item].id, .bytes = job->kernels[item].bytes};

    worker_send(&(struct record){.kind = RECORD_WORKING, .item = item});
    sampler.kernels[item].samples = calloc(job->effort.reps, sizeof(struct measure_sample));
    if (!sampler.kernels[item].samples)
        return rdpmc_fail(error, -ENOMEM, "out of memory");
    if (runs_elsewhere())
        return take_samples(item, &workload, error);

    int status =
        workload_create(&workload, workload.id, workload.bytes, &job->caches.l1d,
                        &(struct user_code){job->kernel_library, job->kernel_folder}, error);
    if (!status) {
        /* A sweep has sizes that were not tried, and a kernel may use threads only for some. */
        if (workload.id == KERNEL_USER) {
            status = try_workload(&workload, error);
            sampler.user = workload;
            workload.user_prepare = lead_in;
        }
        if (!status)
            status = take_samples(item, &workload, error);
        workload_destroy(&workload);
    }
    return status;
}

static void send_samples(uint32_t item)
{
    const struct kernel_samples *taken = &sampler.kernels[item];
    struct rdpmc_error error;

    for (uint32_t i = 0; i < taken->count; i++) {
        struct record record = {.kind = RECORD_SAMPLE, .item = item, .sample = taken->samples[i]};

        for (uint32_t copies = 0; sampler.method->resolve && copies < COPY_COUNTS; copies++) {
            if (sampler.method->resolve(record.sample.counts[copies], &error)) {
                worker_send_failure(RECORD_ITEM_FAILED, item, &error);
                return;
            }
        }
        worker_send(&record);
    }
    worker_send(&(struct record){.kind = RECORD_KERNEL_DONE,
                                 .item = item,
                                 .done = {taken->discarded, sampler.syscalls, taken->locked}});
}

/* Registered before the library's own handler, so it runs after that has written its file. A
 * kernel or library that calls exit() itself comes here too, and is not a finished job. */
static void send_at_exit(void)
{
    if (!sampler.finished)
        return;
    for (uint32_t item = 0; item < sampler.job->kernel_count; item++) {
        if (sampler.kernels[item].complete)
            send_samples(item);
    }
    worker_send(&(struct record){.kind = RECORD_JOB_DONE});
}

/* A library that allocates in each call takes other paths through malloc until the heap settles. */
static void settle_heap(void)
{
    const struct trial trial = {.workload = &(struct workload){.id = KERNEL_EMPTY}, .copies = 1};
    int64_t counts[PASS_EVENTS_MAX];
    struct rdpmc_error ignored;

    for (uint32_t i = 0; i < SETTLING_WINDOWS; i++)
        sampler.method->measure(&trial, counts, &ignored);
}

/* In windows of their own, which are no samples. */
static uint32_t count_syscalls(void)
{
    const uint32_t wanted = runs_elsewhere() ? 1 : SYSCALL_WINDOWS;
    uint32_t fewest = SYSCALLS_UNKNOWN, windows = 0;

    for (uint32_t attempt = 0; attempt < LOST_MAX && windows < wanted; attempt++) {
        uint32_t syscalls = SYSCALLS_UNKNOWN;
        const struct trial trial = {.workload =
                                        &(struct workload){.id = KERNEL_EMPTY, .bytes = LINE_BYTES},
                                    .syscalls = &syscalls};
        int64_t counts[PASS_EVENTS_MAX];
        struct rdpmc_error ignored;
        const enum verdict verdict = sampler.method->measure(&trial, counts, &ignored);

        if (verdict == VERDICT_FAILED ||
            (verdict == VERDICT_LOST && sampler.method->reopens && open_method(&ignored)))
            break;
        if (verdict != VERDICT_LOST) {
            fewest = syscalls < fewest ? syscalls : fewest;
            windows++;
        }
    }
    return fewest;
}

int sample_kernels(const struct job *job, const struct method *method, struct rdpmc_error *error)
{
    sampler.job = job;
    sampler.method = method;
    if (method->resolve)
        atexit(send_at_exit);

    const int status = open_method(error);
    if (status)
        return status;
    if (!runs_elsewhere())
        settle_heap();
    sampler.syscalls = job->blame ? SYSCALLS_UNKNOWN : count_syscalls();
    sampler.counts_whole_cpu =
        job->events[0].event.kind == RDPMC_EVENT_BARE ||
        (method->counts_whole_cpu && method->counts_whole_cpu(&sampler.daemon));
    for (uint32_t item = 0; item < job->kernel_count; item++) {
        if (sample_kernel(item, error))
            worker_send_failure(RECORD_ITEM_FAILED, item, error);
        else if (!method->resolve)
            send_samples(item);
    }
    close_method();
    sampler.finished = true;
    if (method->resolve)
        exit(0);
    return 0;
}
