/* The run's temporary folder and its workers. All are gone when the program ends, however it ends:
 * a cleanup process waits for that moment. */
#ifndef SCRATCH_H
#define SCRATCH_H

#include "papi_component/events/error.h"

#include <sys/types.h>

/* A later call gives the same folder. */
int scratch_create(const char **path, struct rdpmc_error *error);

/* For a program that is about to become another, which must not inherit the cleanup process. */
void scratch_remove(void);

/* Whether a worker has the room there, and the file descriptors, that it needs. */
int scratch_check(struct rdpmc_error *error);

/* Between these two, the process group will not outlive the program. */
void scratch_guard_group(pid_t group);
void scratch_release_group(pid_t group);

#endif
