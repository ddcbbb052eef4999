/* What a worker sends for JOB_PER_ACCESS. */
#ifndef JOB_ACCESS_H
#define JOB_ACCESS_H

#include "papi_component/papi_rdpmc.h"

enum access_reader {
    ACCESS_BY_RDPMC,
    ACCESS_BY_MSR,
    ACCESS_READERS
};

enum access_level {
    ACCESS_L1,
    ACCESS_L2,
    ACCESS_LLC,
    ACCESS_MEMORY,
    ACCESS_LEVELS
};

#define LOOP_ACCESSES 16

struct access_record {
    uint32_t position;
    enum access_level planned;
    int64_t counts[PAPI_RDPMC_EVENTS_MAX];
};

#endif
