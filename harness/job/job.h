/* What the program and its workers say to each other: one job out, then records back. Both sides
 * come from one build, so the structs go over the socket as they are. */
#ifndef JOB_H
#define JOB_H

#include "fastpath/measure/estimate.h"
#include "job/access.h"
#include "machine/cache.h"
#include "machine/remedy.h"
#include "papi_component/events/event.h"
#include "papi_component/papi_rdpmc.h"
#include "timing/false_misses.h"

#include <limits.h>

#define JOB_SOCKET 3 /* the worker's descriptor */
#define PASS_EVENTS_MAX PAPI_RDPMC_EVENTS_MAX
#define JOB_EVENTS_MAX 64
#define JOB_KERNELS_MAX 32
#define REPS_MAX PAPI_RDPMC_REPETITIONS_MAX
#define COPY_COUNTS MEASURE_RUNS /* 0, 1 and 2, which take the places of the runs in a sample */
#define COUNTER_UNKNOWN UINT32_MAX
#define SYSCALLS_UNKNOWN UINT32_MAX

/* What is opened in place of a hardware event where there is no PMU. */
#define STAND_IN_EVENT                                                                             \
    ((const struct rdpmc_event){RDPMC_EVENT_SOFTWARE, RDPMC_DOMAIN_USER,                           \
                                PERF_COUNT_SW_PAGE_FAULTS, 0})

enum job_kind {
    JOB_PLACE,      /* sort the events into passes */
    JOB_TRY_KERNEL, /* load a user's kernel; if the job has its size, also run it without counters
                     */
    JOB_SAMPLE,
    JOB_COUNT, /* of a user's kernel; its samples are by enum measure_run, and not by copies */
    JOB_TIMING,
    JOB_PER_ACCESS,
    JOB_FULL_L1 /* like JOB_SAMPLE, for one-hit and one-miss of the L1's size */
};

struct job_event {
    char name[RDPMC_NAME_MAX + 1];
    struct rdpmc_event event;
    uint64_t raw;     /* the raw code behind it; 0 if unknown */
    uint32_t counter; /* the ECX that Linux gave it, which is therefore free and suits it */
    bool in_libpfm4;  /* the name is one that libpfm4 gives the same code */
    bool starts_pass;
};

struct job_kernel {
    uint32_t id;
    uint64_t bytes;
};

/* Once it has min_reps, a kernel stops if it has taken `seconds` or is larger than `bytes`. */
struct effort {
    uint32_t reps, min_reps;
    double seconds;
    uint64_t bytes;
};

struct job {
    enum job_kind kind;
    char method[32];
    uint32_t event_count, kernel_count;
    struct job_event events[JOB_EVENTS_MAX];
    struct job_kernel kernels[JOB_KERNELS_MAX];
    char kernel_library[PATH_MAX], kernel_folder[PATH_MAX];
    struct caches caches;
    uint32_t cpu;
    uint32_t group; /* JOB_PLACE: the most events in a pass */
    struct effort effort;
    papi_rdpmc_fence_t fence;
    bool blame, likwid_force;
    bool stand_in; /* JOB_TIMING: there is no PMU */
};

enum record_kind {
    RECORD_WORKING,     /* on `item`; it also restarts the time-out */
    RECORD_PLACED,      /* event `item` */
    RECORD_SAMPLE,      /* one repetition of kernel `item` */
    RECORD_KERNEL_DONE, /* all its samples have been sent */
    RECORD_ITEM_FAILED,
    RECORD_TIMING,
    RECORD_ACCESS,     /* `item` is an enum access_reader */
    RECORD_JOB_FAILED, /* `item` is a mask of remedies */
    RECORD_JOB_DONE
};

struct call_cost {
    struct timing_result call;
    struct miss_result window;
};

struct record {
    enum record_kind kind;
    uint32_t item;
    union {
        uint32_t repeated_percent; /* of RECORD_WORKING, once a user's kernel has run simulated */
        struct {
            bool starts_pass;
            uint32_t counter;
        } placed;
        struct measure_sample sample;
        struct {
            uint32_t discarded;
            uint32_t syscalls; /* of an empty window */
            bool locked;
        } done;
        struct call_cost timing;
        struct access_record access;
        struct rdpmc_error failure;
    };
};

#endif
