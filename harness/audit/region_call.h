/* One run of a region, for one event set, and the judgement of each of its counts. */
#ifndef REGION_CALL_H
#define REGION_CALL_H

#include "miss_table.h"
#include "modelled_event.h"
#include "result/audit_rows.h"

/* A call that read the counters, or set them. */
struct counter_reading {
    enum audit_kind kind;
    uint64_t thread;
    struct audit_call call;
    struct tallies uncounted; /* all that the process's threads have done without counting */
};

struct thread_identity {
    int64_t rank;
    uint32_t ordinal;
    uint64_t process, number;
};

enum set_trait {
    SET_MULTIPLEXED = 1,
    SET_OF_OTHERS = 2, /* it is inherited or attached, or counts a CPU */
    SET_HAD_REMOVAL = 4,
    SET_WITHOUT_USER = 8,
    SET_WITH_KERNEL = 16,
    SET_WITH_SOFTWARE = 32,
    SET_LARGE = 64,    /* it takes more than half of the general counters */
    SET_WAS_READ = 128 /* since its start, before this reading */
};

struct judged_count {
    const struct modelled_event *event; /* NULL if it is to be left out */
    int64_t reported;

    /* From region_call_judge. */
    int64_t program, truth, unseen;
    bool is_foreign; /* the API's own work cannot explain reported - program */
    enum audit_cause cause;
};

struct region_call {
    enum audit_api api;
    const char *name; /* NULL if the API gives it none */
    const struct counter_reading *begin, *end;
    struct thread_identity who;
    uint64_t group; /* LIKWID keeps the sums of those with another apart */
    uint64_t syscalls;
    uint32_t traits; /* enum set_trait */
    const struct miss_table *misses;
    const char *set_up; /* the function of set-up that caused most of its misses */
    uint32_t event_count;
    struct judged_count counts[AUDIT_VALUES];
};

bool error_matters(double error, double truth);

/* How large it is for that truth, which may be 0. */
double error_share(double error, double truth);

void region_call_judge(struct region_call *call);

#endif
