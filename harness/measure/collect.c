/* Runs one method through a plan: a worker for each pass, and another after each crash. */
#include "collect.h"

#include "fastpath/measure/pass.h"
#include "kernels/table.h"
#include "progress.h"
#include "worker_run.h"

#include <errno.h>
#include <math.h>

#define NO_KERNEL UINT32_MAX

/* A 95% interval needs six samples. On hardware a slow kernel stops early by the clock. A
 * simulation must give the same result every time, so there a large kernel does. */
static const struct effort efforts[2][2] = {
    /* [simulated][starts a process for each sample] */
    {{31, 7, 0.1, UINT64_MAX}, {11, 7, 0.3, UINT64_MAX}},
    {{21, 7, INFINITY, 256 << 10}, {3, 3, INFINITY, UINT64_MAX}},
};

/* Those of count, by whether it is simulated. A simulation varies only with the layout. */
static const struct effort count_efforts[2] = {{3 * MEASURE_REPETITIONS_STEP, .seconds = 0.1},
                                               {MEASURE_REPETITIONS_STEP, .seconds = 0}};

static void give_up(struct collected *collected, struct reason reason)
{
    collected->unavailable = reason;
    list_free(collected->samples);
}

static struct reason refusal(const struct plan *plan, const struct method_entry *method,
                             const struct job *job, uint32_t kernel)
{
    const enum rdpmc_event_kind kind = job->events[0].event.kind; /* a pass holds one sort */

    if (plan->kernels[kernel].id == KERNEL_USER && plan->user_kernel.failure.message)
        return plan->user_kernel.failure;
    if (kind == RDPMC_EVENT_BARE && !(method->traits & METHOD_READS_BARE))
        return reason_in_words(
            "this method programs its own counters, so it cannot read a bare one");
    if (kind == RDPMC_EVENT_SOFTWARE && method->traits & METHOD_NEEDS_PMU)
        return reason_in_words("this method reads counters, and a software event has none");
    return reason_in_words(NULL);
}

/* Every call settles at least one kernel: with samples, or with a reason. */
static void run_worker(const struct plan *plan, const struct method_entry *method, struct job *job,
                       struct collected *all, bool *settled)
{
    uint32_t kernel_of[JOB_KERNELS_MAX], working = NO_KERNEL;
    struct worker_run run;
    struct record record;

    job->kernel_count = 0;
    for (uint32_t kernel = 0; kernel < plan->kernel_count; kernel++) {
        if (!settled[kernel]) {
            list_free(all[kernel].samples);
            kernel_of[job->kernel_count] = kernel;
            job->kernels[job->kernel_count++] = plan->kernels[kernel];
        }
    }
    worker_start(&run, plan->session, method->worker, job);
    run.kernel_name = job->kind == JOB_COUNT ? plan->user_kernel.name : NULL;
    while (worker_next(&run, &record)) {
        if (record.item >= job->kernel_count) /* a user's kernel can scribble over its worker */
            continue;

        const uint32_t kernel = kernel_of[record.item];
        if (record.kind == RECORD_WORKING) {
            working = kernel;
            progress_show("measuring %s: %s", method->name,
                          text_printable(plan_kernel_name(plan, kernel), ""));
        } else if (record.kind == RECORD_SAMPLE &&
                   list_count(all[kernel].samples) < job->effort.reps) {
            list_add(all[kernel].samples, record.sample);
        } else if (record.kind == RECORD_KERNEL_DONE) {
            all[kernel].discarded = record.done.discarded;
            all[kernel].syscalls = record.done.syscalls;
            all[kernel].locked = record.done.locked;
            settled[kernel] = true;
        } else if (record.kind == RECORD_ITEM_FAILED) {
            give_up(&all[kernel], reason_of(&record.failure));
            settled[kernel] = true;
        }
    }

    /* A death within a kernel costs that kernel; any other failure costs all that are left. */
    const bool one_kernel = run.died && working != NO_KERNEL && !settled[working];
    if (!run.failure.code)
        rdpmc_error_set(&run.failure, -EIO, "the worker sent no samples");
    for (uint32_t kernel = 0; kernel < plan->kernel_count; kernel++) {
        if (!settled[kernel] && (!one_kernel || kernel == working)) {
            give_up(&all[kernel], reason_of(&run.failure));
            all[kernel].remedies = run.remedies;
            all[kernel].is_hopeless = run.died || run.failure.code == -ENOTSUP;
            settled[kernel] = true;
        }
    }
}

static void collect_pass(const struct plan *plan, const struct method_entry *method,
                         struct job *job, struct collected *all)
{
    bool settled[JOB_KERNELS_MAX];

    for (uint32_t kernel = 0; kernel < plan->kernel_count; kernel++) {
        const struct reason reason = refusal(plan, method, job, kernel);

        settled[kernel] = reason.message != NULL;
        if (reason.message)
            give_up(&all[kernel], reason);
    }
    for (uint32_t kernel = 0; kernel < plan->kernel_count; kernel++) {
        while (!settled[kernel])
            run_worker(plan, method, job, all, settled);
    }
}

static struct collected *collect(const struct plan *plan, const struct method_entry *method,
                                 enum job_kind kind, struct effort effort)
{
    const struct settings *settings = &plan->settings;
    struct collected *all =
        g_new0(struct collected, (size_t)plan->pass_count * plan->kernel_count + 1);
    struct job job = job_for(plan->session, kind, method->name);

    job.effort =
        settings->reps ? (struct effort){settings->reps, .min_reps = settings->reps} : effort;
    job.fence = settings->fence;
    job.likwid_force = settings->likwid_force;
    if (plan->user_kernel.library)
        user_kernel_fill_job(&plan->user_kernel, &job);

    for (uint32_t pass = 0; pass < plan->pass_count; pass++) {
        progress_show("measuring %s: pass %u of %u", method->name, pass + 1, plan->pass_count);
        plan_fill_events(plan, &plan->passes[pass], &job);
        if (kind == JOB_COUNT && pass > 0 && all[pass - 1].is_hopeless)
            all[pass] = all[pass - 1];
        else
            collect_pass(plan, method, &job, &all[(size_t)pass * plan->kernel_count]);
    }
    progress_clear();
    return all;
}

struct collected *collect_method(const struct plan *plan, const struct method_entry *method)
{
    return collect(
        plan, method, JOB_SAMPLE,
        efforts[plan->session->source.simulated][(method->traits & METHOD_STARTS_PROCESS) != 0]);
}

/* A built-in kernel is part of the reference's window, and so needs no call and no line of stack.
 * All its copies are alike. */
struct collected *collect_runs(const struct plan *plan)
{
    struct effort effort = count_efforts[plan->session->source.simulated];

    if (plan->user_kernel.library)
        return collect(plan, method_reference(), JOB_COUNT, effort);
    effort.min_reps = MEASURE_REPETITIONS_STEP;
    effort.bytes = UINT64_MAX;

    struct collected *all = collect(plan, method_reference(), JOB_SAMPLE, effort);
    for (size_t i = 0; i < (size_t)plan->pass_count * plan->kernel_count; i++) {
        LIST_FOR_EACH (sample, all[i].samples) {
            for (uint32_t slot = 0; slot < PASS_EVENTS_MAX; slot++) {
                const int64_t none = sample->counts[0][slot], one = sample->counts[1][slot];

                sample->counts[MEASURE_STEADY][slot] = sample->counts[2][slot] - one;
                sample->counts[MEASURE_LEAD_IN][slot] = sample->counts[MEASURE_FIRST][slot] =
                    one - none;
            }
        }
    }
    return all;
}

void collect_free(const struct plan *plan, struct collected *all)
{
    for (size_t i = 0; all && i < (size_t)plan->pass_count * plan->kernel_count; i++)
        list_free(all[i].samples);
    g_free(all);
}
