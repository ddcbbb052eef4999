/* --audit: each thread's account of what the program did, and what the API did. Without that option
 * there is no running thread, and the functions that take a ThreadId do nothing. */
#ifndef VPMU_AUDIT_THREAD_H
#define VPMU_AUDIT_THREAD_H

#include "audit_call.h"
#include "object.h"

#define NO_SLOT UINT64_MAX

/* A call is known by the slot on the stack that holds its return address. */
struct frame {
    uint64_t slot;
    uint64_t activation; /* of the function that was called */
    struct place site;
};

struct pending {
    struct api_call call;
    uint64_t slot;
    struct object *library;
};

struct audited_thread {
    uint64_t number, activations;
    uint32_t ordinal;
    struct frame *frames;
    uint32_t depth, room;

    /* The call by which the program entered the API. */
    uint64_t api_slot; /* NO_SLOT outside the API */
    const struct api_function *outermost;
    struct audit_cost before;
    bool has_read, has_added; /* counters; events */

    struct pending high_level, low_level, allocation;

    struct tallies program, clean;
    struct audit_cost api;
    struct tallies aside;

    uint32_t windows;         /* that are open: its running sets and its regions */
    struct tallies uncounted; /* its truth, when it last began to run without one */

    bool is_pinned;
    uint32_t avoided_cpus; /* how many of the pinned threads' it keeps off */
};

extern struct audited_thread *audited; /* the running one, or NULL */

static inline bool audit_is_in_api(void)
{
    return audited->api_slot != NO_SLOT;
}

void audit_thread_init(void);
void audit_thread_create(ThreadId thread);
void audit_thread_switch(ThreadId thread);
void audit_thread_exit(ThreadId thread);

/* In the child, before `totals` start again. */
void audit_thread_note_fork(ThreadId survivor);
void audit_thread_end_process(void);

/* The rest is of the running thread. Brings its account up to date. */
void audit_thread_book(void);

/* What it has done outside the API, in the clean caches. */
void audit_thread_truth(struct tallies *truth);

/* Tells the reader that its work counts from here. */
void audit_thread_tell_start(void);

void audit_thread_open_window(void);
void audit_thread_close_window(void);

#endif
