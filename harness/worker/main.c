/* A worker process: takes one job from the program, does it, and exits. */
#include "jobs.h"
#include "send.h"

#include "job/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The linker gathers what METHOD declares. */
extern const struct method *const __start_methods[], *const __stop_methods[];

static const struct method *method_of(const struct job *job)
{
    for (const struct method *const *method = __start_methods; method < __stop_methods; method++) {
        if (!strcmp((*method)->name, job->method))
            return *method;
    }
    return NULL;
}

static int do_job(const struct job *job, const struct method *method, struct rdpmc_error *error)
{
    if (job->kind == JOB_PLACE)
        return place_events(job, error);
    if (job->kind == JOB_TRY_KERNEL)
        return try_kernel(job, error);
    if (job->kind == JOB_COUNT)
        return count_kernel(job, error);
    if (job->kind == JOB_PER_ACCESS)
        return count_each_access(job, error);
    if (!method)
        return rdpmc_fail(error, -ENOENT, "this worker has no method %s", job->method);
    if (job->kind == JOB_FULL_L1)
        return sample_in_full_l1(job, method, error);
    return job->kind == JOB_TIMING ? time_method(job, method, error)
                                   : sample_kernels(job, method, error);
}

int main(int argc, char **argv)
{
    static struct job job;
    struct rdpmc_error error;

    if (argc == 2 && !strcmp(argv[1], "--version")) {
        for (const struct method *const *method = __start_methods; method < __stop_methods;
             method++) {
            if ((*method)->print_library)
                (*method)->print_library();
        }
        return 0;
    }
    if (fcntl(JOB_SOCKET, F_SETFD, FD_CLOEXEC) || !wire_receive(JOB_SOCKET, &job, sizeof job)) {
        fprintf(stderr, "%s is run by pmc-compare\n", argv[0]);
        return 2;
    }

    const struct method *method = method_of(&job);
    if (do_job(&job, method, &error))
        worker_send_failure(RECORD_JOB_FAILED,
                            method && method->remedies ? method->remedies(&job) : 0, &error);
    else
        worker_send(&(struct record){.kind = RECORD_JOB_DONE});
    _exit(0); /* the libraries' exit handlers have nothing left that we want */
}
