/* Runs a user's kernel without counters, and refuses one whose work they would not see. */
#include "jobs.h"
#include "send.h"

#include "machine/clock.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define SETTLING_US 10000
#define CLOCK_SLACK_SECONDS 1e-7 /* for rounding; waking a thread takes longer */

static nlink_t living_threads(void)
{
    struct stat tasks;

    return stat("/proc/self/task", &tasks) ? 0 : tasks.st_nlink;
}

static long faults_of_children(void)
{
    struct rusage usage;

    return getrusage(RUSAGE_CHILDREN, &usage) ? 0 : usage.ru_minflt;
}

/* The process's clock includes the threads that have ended. The thread's own is read around it, so
 * that only other threads can make the process's time the longer. */
static bool runs_on_one_thread(const struct workload *workload)
{
    const nlink_t threads = living_threads();
    const double own_start = clock_seconds_of(CLOCK_THREAD_CPUTIME_ID);
    const double start = clock_seconds_of(CLOCK_PROCESS_CPUTIME_ID);

    workload->user_kernel(workload->base, workload->user_bytes);

    const double all = clock_seconds_of(CLOCK_PROCESS_CPUTIME_ID) - start;
    const double own = clock_seconds_of(CLOCK_THREAD_CPUTIME_ID) - own_start;
    return all < own + CLOCK_SLACK_SECONDS && living_threads() <= threads;
}

int try_workload(const struct workload *workload, struct rdpmc_error *error)
{
    workload->user_prepare(workload->base, workload->user_bytes);
    /* Threads that only prepare spin for a moment before they sleep, and share this CPU. */
    usleep(SETTLING_US);

    const long faults = faults_of_children();
    const bool first = runs_on_one_thread(workload), second = runs_on_one_thread(workload);
    if (!first || !second)
        rdpmc_error_set(error, -ENOTSUP, "the kernel runs on several threads");
    else if (faults_of_children() != faults)
        rdpmc_error_set(error, -ENOTSUP, "the kernel starts other processes");
    else
        return 0;
    rdpmc_error_wrap(error, -ENOTSUP, "%s, and a counter follows only one thread", error->cause);
    return rdpmc_advise(error, "count one thread's work; for OpenMP, leave out -fopenmp or give "
                               "--param OMP_THREAD_LIMIT=1");
}

int try_kernel(const struct job *job, struct rdpmc_error *error)
{
    struct workload workload;
    const int status =
        workload_create(&workload, KERNEL_USER, job->kernels[0].bytes, &job->caches.l1d,
                        &(struct user_code){job->kernel_library, job->kernel_folder}, error);

    if (status)
        return status;
    worker_send(&(struct record){.kind = RECORD_WORKING, .item = workload.user_roles});
    return try_workload(&workload, error);
}
