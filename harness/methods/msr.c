/* msr: pread() on /dev/cpu/N/msr of counters that perf_event programmed. */
#include "msr_reader.h"

static struct msr_reader reader;

static int open_reader(const struct job *job, struct rdpmc_error *error)
{
    const int status = msr_reader_open(&reader, job, error);

    if (!status)
        msr_reader_arm(&reader); /* for call_pread; each window arms again */
    return status;
}

static void close_reader(void)
{
    msr_reader_close(&reader);
}

ALWAYS_INLINE enum verdict direct(const struct workload *workload, enum kernel_id id,
                                  uint32_t copies, int64_t *counts)
{
    uint64_t start[PASS_EVENTS_MAX], stop[PASS_EVENTS_MAX];
    struct prepared state;

    workload_prepare(workload, id, &state);

    bool complete = msr_reader_read(&reader, start);
    workload_run(&state, id, copies);
    complete &= msr_reader_read(&reader, stop);
    return complete ? msr_reader_check(&reader, start, stop, counts) : VERDICT_FAILED;
}

ALWAYS_INLINE enum verdict locked(const struct workload *workload, enum kernel_id id,
                                  uint32_t copies, int64_t *counts)
{
    uint64_t start[PASS_EVENTS_MAX] = {0}, stop[PASS_EVENTS_MAX] = {0};
    struct prepared state;

    workload_prepare(workload, id, &state);

    bool complete = msr_reader_read_totals(&reader, start);
    workload_run(&state, id, copies);
    complete &= msr_reader_read_totals(&reader, stop);
    for (uint32_t i = 0; i < reader.events; i++)
        counts[i] = (int64_t)(stop[i] - start[i]);
    return complete ? VERDICT_GOOD : VERDICT_LOST;
}

DEFINE_WINDOWS(direct);
DEFINE_WINDOWS(locked);

static enum verdict measure(const struct trial *trial, int64_t *counts, struct rdpmc_error *error)
{
    if (trial->locked && reader.group.counters[0].needs_syscall)
        return rdpmc_fail(error, VERDICT_FAILED,
                          "the window is too long to go undisturbed, and with rdpmc off Linux does "
                          "not publish the counter's offset");
    if (!trial->locked && !msr_reader_arm(&reader))
        return VERDICT_LOST;

    const enum verdict verdict =
        run_window(trial->locked ? locked_table : direct_table, trial, counts);
    if (verdict == VERDICT_FAILED)
        return rdpmc_fail(error, VERDICT_FAILED,
                          "the msr device does not give the counter's register");
    return verdict;
}

static uint32_t remedies(const struct job *job)
{
    return msr_device_remedies(job->cpu);
}

static void call_pread(void)
{
    uint64_t values[PASS_EVENTS_MAX];

    msr_reader_read(&reader, values);
}

METHOD(msr, .open = open_reader, .close = close_reader, .measure = measure, .remedies = remedies,
       .call = call_pread, .reopens = true);
