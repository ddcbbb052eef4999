/* The jobs of a user's kernel: trying it without counters, and counting it as papi_rdpmc_measure
 * does. Both refuse one whose work the counters would not see. */
#include "fixed_layout.h"
#include "jobs.h"
#include "send.h"

#include "fastpath/measure/pass.h"
#include "fastpath/measure/threads.h"
#include "tally.h"
#include "vpmu.h"

#include <alloca.h>
#include <sys/syscall.h>
#include <unistd.h>

static void send_progress(void)
{
    worker_send(&(struct record){.kind = RECORD_WORKING});
}

static struct measure_task task_of(const struct workload *workload)
{
    return (struct measure_task){workload->user_prepare, workload->user_kernel,
                                 workload->user_empty ? workload->user_empty : measure_nothing,
                                 workload->base, .size = workload->user_bytes};
}

static int check_threads(struct measure_threads *threads, int status, struct rdpmc_error *error)
{
    if (!measure_threads_check(threads, status, error) || status)
        return status;
    return rdpmc_advise(error, "count one thread's work; for OpenMP, leave out -fopenmp or give "
                               "--param OMP_THREAD_LIMIT=1");
}

/* Prepares, and runs the kernel twice. Only the virtual PMU knows what rep instructions did. */
static void run_twice(const struct measure_task *task)
{
    struct tallies work;

    task->prepare(task->argument, task->size);
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
        work.of[tally] = (uint64_t)syscall(SYS_prctl, VPMU_PRCTL_TALLY, tally);
    task->run(task->argument, task->size);
    task->run(task->argument, task->size);
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
        work.of[tally] = (uint64_t)syscall(SYS_prctl, VPMU_PRCTL_TALLY, tally) - work.of[tally];
    worker_send(&(struct record){.kind = RECORD_WORKING,
                                 .repeated_percent = tallies_repeated_percent(&work)});
}

int try_workload(const struct workload *workload, struct rdpmc_error *error)
{
    const struct measure_task task = task_of(workload);
    struct measure_threads threads = {&task, .owns_process = true};

    measure_threads_watch(&threads);
    run_twice(&task);
    return check_threads(&threads, 0, error);
}

int try_kernel(const struct job *job, struct rdpmc_error *error)
{
    const struct user_code code = {job->kernel_library, job->kernel_folder};
    struct user_functions functions;
    struct workload workload;
    uint32_t roles = 0;

    if (user_code_load(&functions, &code, error))
        return error->code;
    for (enum user_role role = 0; role < USER_ROLES; role++)
        roles |= (uint32_t)(functions.of[role] != NULL) << role;
    worker_send(&(struct record){.kind = RECORD_WORKING, .item = roles});
    if (!job->kernel_count)
        return 0;
    return workload_create(&workload, KERNEL_USER, job->kernels[0].bytes, &job->caches.l1d, &code,
                           error)
               ? error->code
               : try_workload(&workload, error);
}

static int take_pass(const struct job *job, const struct workload *workload,
                     struct rdpmc_error *error)
{
    static struct measure_sample samples[REPS_MAX]; /* apart from the kernel's heap */
    struct measure_task task = task_of(workload);
    struct measure_threads threads = {&task, .owns_process = true};
    struct rdpmc_event events[PASS_EVENTS_MAX];
    struct rdpmc_cpu cpu;
    struct measure_pass pass = {&task,
                                &cpu,
                                events,
                                job->event_count,
                                job->fence,
                                job->effort.reps,
                                job->effort.seconds,
                                .samples = samples};

    task.on_progress = send_progress;
    rdpmc_cpu_detect(&cpu);
    for (uint32_t i = 0; i < job->event_count; i++)
        events[i] = job->events[i].event;
    measure_threads_watch(&threads);
    /* In a simulation the window's own code needs no warming, so these can take its place. */
    pass.is_warm = syscall(SYS_prctl, VPMU_PRCTL_TALLY, 0) >= 0;
    if (pass.is_warm) {
        task.prepare(task.argument, task.size);
        task.run(task.argument, task.size);
        run_twice(&task);
    }
    if (check_threads(&threads, measure_pass_run(&pass, error), error))
        return error->code;
    for (uint32_t i = 0; i < pass.done; i++)
        worker_send(&(struct record){.kind = RECORD_SAMPLE, .sample = samples[i]});
    worker_send(&(struct record){.kind = RECORD_KERNEL_DONE,
                                 .done = {pass.discarded, SYSCALLS_UNKNOWN, pass.locked}});
    return 0;
}

static __attribute__((noinline)) int load_and_count(const struct job *job,
                                                    struct rdpmc_error *error)
{
    const struct user_code code = {fixed_layout_for_loading(job->kernel_library),
                                   job->kernel_folder};
    struct user_functions functions;
    struct workload workload;

    if (user_code_load(&functions, &code, error))
        return error->code;
    fixed_layout_for_running();
    send_progress();
    return workload_create(&workload, KERNEL_USER, job->kernels[0].bytes, &job->caches.l1d, &code,
                           error)
               ? error->code
               : take_pass(job, &workload, error);
}

int count_kernel(const struct job *job, struct rdpmc_error *error)
{
    char *shift = alloca((uintptr_t)__builtin_frame_address(0) % FIXED_LAYOUT_BYTES + 1);

    IN_REGISTER(shift);
    return load_and_count(job, error);
}
