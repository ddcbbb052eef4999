/* What the perf-stat methods tell the program that perf runs. */
#ifndef PERF_SUBJECT_H
#define PERF_SUBJECT_H

#include "machine/cache.h"

/* The subject's descriptors. It gets a task on the socket, and answers there when done. */
enum {
    SUBJECT_SOCKET = 3,
    SUBJECT_CONTROL, /* perf's end of --control */
    SUBJECT_REGION   /* the subject's end of it */
};

struct subject_task {
    uint32_t kernel, copies, stack_shift, line_shift;
    uint64_t bytes;
    struct cache l1d;
    bool region;
    bool marked; /* for blame; without marks the whole process is traced */
    bool counts_syscalls;
};

struct subject_answer {
    uint32_t verdict, syscalls;
};

#endif
