/* Runs one job in a worker process, and hands out its records one by one. */
#ifndef WORKER_RUN_H
#define WORKER_RUN_H

#include "session.h"

struct worker_run {
    const struct session *session;
    const char *subject; /* of the sentence, if it dies */
    pid_t pid;
    int socket, log;
    double patience; /* the seconds of silence that count as a hang */
    bool died;       /* it crashed, exited or hung, and did not itself report a failure */
    struct rdpmc_error failure; /* why the job was not done; its code is 0 if it was */
    const char *kernel_name;    /* set it to have a user's kernel's output shown if it dies */
    uint64_t buffer_bytes;      /* of that kernel */
    uint32_t remedies;          /* for that failure */
};

/* A job for `session`'s CPU and caches. */
struct job job_for(const struct session *session, enum job_kind kind, const char *method);

/* A kernel, with the size that it gets there. */
struct job_kernel job_kernel_for(const struct session *session, const struct settings *settings,
                                 uint32_t id);

/* If the worker cannot start, the first worker_next says so. */
void worker_start(struct worker_run *run, const struct session *session, const char *worker,
                  const struct job *job);

/* False once the job has ended and the worker is gone. Call it until then. */
bool worker_next(struct worker_run *run, struct record *record);

#endif
