/* Runs one method through a plan: a worker for each pass, and another after each crash. */
#include "collect.h"

#include "kernels/table.h"
#include "progress.h"
#include "worker_run.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_KERNEL UINT32_MAX

/* A 95% interval needs six samples. On hardware a slow kernel stops early by the clock. A
 * simulation must give the same result every time, so there a large kernel does. */
static const struct effort efforts[2][2] = {
    /* [simulated][starts a process for each sample] */
    {{31, 7, 0.1, UINT64_MAX}, {11, 7, 0.3, UINT64_MAX}},
    {{21, 7, INFINITY, 256 << 10}, {3, 3, INFINITY, UINT64_MAX}},
};

static void give_up(struct series *series, const char *reason)
{
    series->unavailable = strdup(reason);
    series->count = 0;
    if (!series->unavailable)
        abort();
}

static void keep_sample(struct series *series, const struct sample *sample, uint32_t reps)
{
    if (!series->samples)
        series->samples = calloc(reps, sizeof *sample);
    if (!series->samples)
        abort();
    if (series->count < reps)
        series->samples[series->count++] = *sample;
}

static const char *refusal(const struct plan *plan, const struct method_entry *method,
                           const struct job *job, uint32_t kernel)
{
    const enum rdpmc_event_kind kind = job->events[0].event.kind; /* a pass holds one sort */

    if (plan->kernels[kernel].id == KERNEL_USER && plan->user_kernel.failure.text[0])
        return plan->user_kernel.failure.text;
    if (kind == RDPMC_EVENT_BARE && !(method->traits & METHOD_READS_BARE))
        return "this method programs its own counters, so it cannot read a bare one";
    if (kind == RDPMC_EVENT_SOFTWARE && method->traits & METHOD_NEEDS_PMU)
        return "this method reads counters, and a software event has none";
    return NULL;
}

/* Every call settles at least one kernel: with samples, or with a reason. */
static void run_worker(const struct plan *plan, const struct method_entry *method, struct job *job,
                       struct series *series, bool *settled)
{
    uint32_t kernel_of[JOB_KERNELS_MAX], working = NO_KERNEL;
    struct worker_run run;
    struct record record;

    job->kernel_count = 0;
    for (uint32_t kernel = 0; kernel < plan->kernel_count; kernel++) {
        if (!settled[kernel]) {
            series[kernel].count = 0;
            kernel_of[job->kernel_count] = kernel;
            job->kernels[job->kernel_count++] = plan->kernels[kernel];
        }
    }
    for (worker_start(&run, plan->session, method->worker, job); worker_next(&run, &record);) {
        if (record.item >= job->kernel_count) /* a user's kernel can scribble over its worker */
            continue;

        const uint32_t kernel = kernel_of[record.item];
        if (record.kind == RECORD_WORKING) {
            working = kernel;
            progress_show("measuring %s: %s", method->name, kernels[plan->kernels[kernel].id].name);
        } else if (record.kind == RECORD_SAMPLE) {
            keep_sample(&series[kernel], &record.sample, job->effort.reps);
        } else if (record.kind == RECORD_KERNEL_DONE) {
            series[kernel].discarded = record.done.discarded;
            series[kernel].syscalls = record.done.syscalls;
            series[kernel].locked = record.done.locked;
            settled[kernel] = true;
        } else if (record.kind == RECORD_ITEM_FAILED) {
            give_up(&series[kernel], record.failure.text);
            settled[kernel] = true;
        }
    }

    /* A death within a kernel costs that kernel; any other failure costs all that are left. */
    const bool one_kernel = run.died && working != NO_KERNEL && !settled[working];
    if (run.died)
        rdpmc_error_format(&run.failure, "the worker %s", run.failure.text);
    for (uint32_t kernel = 0; kernel < plan->kernel_count; kernel++) {
        if (!settled[kernel] && (!one_kernel || kernel == working)) {
            give_up(&series[kernel],
                    run.failure.text[0] ? run.failure.text : "the worker sent no samples");
            series[kernel].remedies = run.remedies;
            settled[kernel] = true;
        }
    }
}

static void collect_pass(const struct plan *plan, const struct method_entry *method,
                         struct job *job, struct series *series)
{
    bool settled[JOB_KERNELS_MAX];

    for (uint32_t kernel = 0; kernel < plan->kernel_count; kernel++) {
        const char *reason = refusal(plan, method, job, kernel);

        settled[kernel] = reason != NULL;
        if (reason)
            give_up(&series[kernel], reason);
    }
    for (uint32_t kernel = 0; kernel < plan->kernel_count; kernel++) {
        while (!settled[kernel])
            run_worker(plan, method, job, series, settled);
    }
}

struct series *collect_method(const struct plan *plan, const struct method_entry *method)
{
    const struct settings *settings = &plan->settings;
    const struct effort *effort =
        &efforts[plan->session->source.simulated][(method->traits & METHOD_STARTS_PROCESS) != 0];
    struct series *series =
        calloc((size_t)plan->pass_count * plan->kernel_count + 1, sizeof *series);
    struct job job = job_for(plan->session, JOB_SAMPLE, method->name);

    if (!series)
        abort();
    job.effort = *effort;
    if (settings->reps)
        job.effort.reps = job.effort.min_reps = settings->reps;
    job.fence = settings->fence;
    job.likwid_force = settings->likwid_force;
    snprintf(job.kernel_library, sizeof job.kernel_library, "%s", plan->user_kernel.library.text);
    for (uint32_t pass = 0; pass < plan->pass_count; pass++) {
        progress_show("measuring %s: pass %u of %u", method->name, pass + 1, plan->pass_count);
        plan_fill_events(plan, &plan->passes[pass], &job);
        collect_pass(plan, method, &job, &series[(size_t)pass * plan->kernel_count]);
    }
    progress_clear();
    return series;
}

void collect_free(const struct plan *plan, struct series *series)
{
    for (size_t i = 0; series && i < (size_t)plan->pass_count * plan->kernel_count; i++) {
        free(series[i].unavailable);
        free(series[i].samples);
    }
    free(series);
}
