/* The file that PAPI 7 writes for its high-level regions. */
#ifndef REGION_FILE_H
#define REGION_FILE_H

#include "region_events.h"
#include "region_log.h"

#include <sys/types.h>

/* One thread's regions. */
struct recording {
    struct region_log log;
    pid_t thread;
    uint32_t count; /* of the regions that go into the file */
    struct recording *next;
};

/* What is noted at the first region. PAPI may have been shut down by the time of writing. */
struct region_file {
    char *folder;
    int version, most_mhz, least_mhz;
    char cpu[PAPI_MAX_STR_LEN];
    struct region_events events;
};

/* Fills in all but the events, and moves an earlier run's folder aside. False without memory. */
bool region_file_prepare(struct region_file *file, int version);

/* If it cannot, it says why. */
void region_file_write(const struct region_file *file, struct recording *recordings,
                       double nanoseconds_per_cycle);

#endif
