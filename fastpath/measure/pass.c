/* One pass of papi_rdpmc_measure. It has a perf_event group of its own, and so no PAPI event set
 * that could get in the way of the caller's. */
#include "pass.h"

#include <alloca.h>
#include <errno.h>
#include <unistd.h>

/* Disturbed this often in a row, a window counts as too long to go undisturbed. */
#define DISTURBED_MAX 12
/* Without its counters in this many repetitions in a row, a pass is given up. */
#define LOST_MAX 12
#define BUSY_STARTS_MAX 50
#define BUSY_WAIT_US 1000

/* The stack moves by a line through the L1's 64 sets, in steps that have no factor in common. */
#define LAYOUTS 64
#define LAYOUT_STEP 37
#define LAYOUT_LINE_BYTES 64

struct counters {
    struct rdpmc_group group;
    papi_rdpmc_reader_t reader;
};

static int start(struct counters *counters, const struct measure_pass *pass,
                 const struct rdpmc_cpu *cpu, struct rdpmc_error *error)
{
    int status = rdpmc_group_open(&counters->group, cpu, pass->events, pass->count, false, error);

    if (!status)
        status = rdpmc_group_enable(&counters->group, error);
    if (!status)
        status = rdpmc_group_bind(&counters->group, &counters->reader, error);
    if (status)
        rdpmc_group_close(&counters->group);
    return status;
}

/* Another user of the PMU may hold the counters for a moment only. */
static int start_patiently(struct counters *counters, const struct measure_pass *pass,
                           const struct rdpmc_cpu *cpu, struct rdpmc_error *error)
{
    for (uint32_t attempt = 0; attempt < BUSY_STARTS_MAX; attempt++) {
        const int status = start(counters, pass, cpu, error);

        if (status != -EBUSY)
            return status;
        usleep(BUSY_WAIT_US);
    }
    return rdpmc_advise(error, "a running event set of this thread holds counters too");
}

static __attribute__((noinline)) int take_window(const struct measure_pass *pass,
                                                 papi_rdpmc_reader_t *reader,
                                                 const papi_rdpmc_task_t *task, uint32_t repetition,
                                                 uint32_t copies)
{
    char *shift = alloca(repetition * LAYOUT_STEP % LAYOUTS * LAYOUT_LINE_BYTES + 1);

    *(volatile char *)shift = 0;
    return (pass->locked ? measure_window_locked : measure_window_direct)(
        reader, task, copies, pass->samples[repetition].counts[copies]);
}

static int take_repetition(struct measure_pass *pass, papi_rdpmc_reader_t *reader,
                           const papi_rdpmc_task_t *task, uint32_t repetition)
{
    for (uint32_t turn = 0; turn < COPY_COUNTS; turn++) {
        /* The order rotates, so that drift favours none of the three. */
        const uint32_t copies = (repetition + turn) % COPY_COUNTS;
        int status = PAPI_RDPMC_DISTURBED;

        for (uint32_t attempt = 0; attempt < DISTURBED_MAX && status == PAPI_RDPMC_DISTURBED;
             attempt++) {
            status = take_window(pass, reader, task, repetition, copies);
            pass->discarded += status != PAPI_OK;
        }
        if (status != PAPI_OK) {
            pass->discarded += turn;
            return status;
        }
    }
    return PAPI_OK;
}

static int take_samples(struct measure_pass *pass, struct counters *counters,
                        const struct rdpmc_cpu *cpu, const papi_rdpmc_task_t *task,
                        struct rdpmc_error *error)
{
    uint32_t done = 0, lost = 0;

    /* Binds the task's symbols, faults in its pages and trains the calls. */
    for (uint32_t copies = 0; copies < COPY_COUNTS; copies++)
        take_window(pass, &counters->reader, task, 0, copies);
    while (done < task->repetitions) {
        const int status = take_repetition(pass, &counters->reader, task, done);

        lost = status == PAPI_ECLOST ? lost + 1 : 0;
        if (status == PAPI_OK) {
            done++;
        } else if (status == PAPI_RDPMC_DISTURBED) {
            /* The locked read has another cost, so the samples so far cannot be mixed in. It is
             * never disturbed, so this happens once. */
            pass->locked = true;
            pass->discarded += done * COPY_COUNTS;
            done = 0;
        } else if (lost == LOST_MAX) {
            return rdpmc_advise(
                rdpmc_error_set(error, -ESTALE,
                                "it kept losing its counter to another user of the PMU"),
                "stop that program, or measure a shorter task");
        } else {
            rdpmc_group_close(&counters->group);
            if (start_patiently(counters, pass, cpu, error))
                return error->code;
        }
    }
    return 0;
}

int measure_pass_run(struct measure_pass *pass, const struct rdpmc_cpu *cpu,
                     const papi_rdpmc_task_t *task, struct rdpmc_error *error)
{
    struct counters counters;

    while (pass->count > 1 && start(&counters, pass, cpu, error))
        pass->count--;
    if (pass->count == 1 && start_patiently(&counters, pass, cpu, error))
        return error->code;

    const int status = take_samples(pass, &counters, cpu, task, error);
    rdpmc_group_close(&counters.group);
    return status;
}
