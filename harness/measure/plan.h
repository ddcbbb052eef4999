/* A plan: the methods, the kernels with their sizes, and the events sorted into passes. */
#ifndef PLAN_H
#define PLAN_H

#include "events/event_list.h"
#include "user_kernel.h"

#define RESULT_ROWS_MAX 250000

struct placement {
    struct reason unavailable; /* why this PMU cannot count the term; else it is in a pass */
    uint32_t pass, counter;
};

struct pass {
    uint32_t count, terms[PASS_EVENTS_MAX];
};

struct plan {
    const struct session *session;
    struct settings settings; /* with its defaults filled in */
    struct job_kernel kernels[JOB_KERNELS_MAX];
    uint32_t kernel_count;
    struct user_kernel user_kernel;
    struct event_list events;
    struct placement *placements; /* one for each term */
    struct pass *passes;
    uint32_t pass_count;
};

/* Free the plan after an error too. -EINVAL: the user's input is wrong. */
int plan_create(struct plan *plan, const struct session *session, const struct settings *settings,
                struct rdpmc_error *error);
void plan_free(struct plan *plan);

/* Keeps only the first `count` events. */
int plan_keep_events(struct plan *plan, uint32_t count, struct rdpmc_error *error);

const char *plan_kernel_name(const struct plan *plan, uint32_t kernel);

/* The position in its pass of a term that has one. */
uint32_t plan_slot(const struct plan *plan, uint32_t term);

/* Why the plan cannot count the event; without a message if it can. */
struct reason plan_refusal(const struct plan *plan, const struct listed_event *event);

struct job_event job_event_of(const struct term *term, uint32_t counter);

/* Puts a pass's events into a job. */
void plan_fill_events(const struct plan *plan, const struct pass *pass, struct job *job);

#endif
