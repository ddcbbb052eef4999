/* The jobs that a worker can do. Each returns 0, or a negative errno with the error filled. */
#ifndef WORKER_H
#define WORKER_H

#include "methods/method.h"

/* Ends the worker if the program has gone. */
void worker_send(const struct record *record);
void worker_send_failure(enum record_kind kind, uint32_t item, const struct rdpmc_error *error);

int place_events(const struct job *job, struct rdpmc_error *error);
int sample_kernels(const struct job *job, const struct method *method, struct rdpmc_error *error);
int count_each_access(const struct job *job, struct rdpmc_error *error);

#endif
