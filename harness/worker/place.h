/* JOB_PLACE: sorts events into passes. */
#ifndef PLACE_H
#define PLACE_H

#include "job/job.h"

int place_events(const struct job *job, struct rdpmc_error *error);

#endif
