/* A worker's records to the program. */
#ifndef SEND_H
#define SEND_H

#include "job/job.h"

/* Each ends the worker if the program has gone. */
void worker_send(const struct record *record);
void worker_send_failure(enum record_kind kind, uint32_t item, const struct rdpmc_error *error);

#endif
