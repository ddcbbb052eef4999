/* What the replay keeps of a running program: of each event set and open region, what the API
 * itself must keep. */
#ifndef REPLAY_STATE_H
#define REPLAY_STATE_H

#include "data_names.h"
#include "region_table.h"

struct set_member {
    const char *name;
    int32_t code; /* 0 if it was added by name */
    const struct modelled_event *event;
};

struct audited_set {
    LIST(struct set_member) members;
    uint32_t traits; /* enum set_trait */
    bool has_own_domain;
    bool runs;      /* and the program itself started it, not a high-level call */
    bool is_unread; /* it has stopped, and a read would still give its count */
    struct counter_reading zero, latest; /* when it was last set; that, or a later read or stop */
    struct miss_table to_latest, from_latest; /* together, those since `zero` */
};

struct audited_process {
    GHashTable *sets, *names; /* by PAPI's handles and event codes */
    LIST(struct audited_set *) running;
    uint32_t domain_traits; /* for new sets */
    struct tallies uncounted;
};

typedef LIST(struct counter_reading) counter_readings;

struct open_region {
    char *name;
    bool is_marker;
    counter_readings readings; /* one for each event set */
    struct miss_table misses;
};

struct replayed_thread {
    struct thread_identity who;
    struct audited_process *process; /* for the record in hand */
    LIST(struct open_region) open;   /* the innermost last */
    counter_readings inner_reads;    /* of the high-level call under way */
    GString *long_text;

    /* The function of set-up that has caused most misses in the open windows, and how many. */
    const char *set_up;
    uint64_t set_up_misses;

    /* While the program has no region. */
    const char *program;
    struct tallies start;
    struct miss_table misses;
};

struct replay {
    struct event_catalogue catalogue;
    struct region_table table;
    struct region_table programs; /* each thread's whole work, while `table` is empty */
    struct locator locator;
    struct data_names data;
    GHashTable *processes, *threads; /* by number; those that have not ended */
    uint64_t calls;
    text_list instant; /* the events of PAPI_EVENTS that have =instant */
    text_list refused; /* events that PAPI did not add */
    text_list layers;  /* that were found */
    unjudged_rows unjudged;
    bool has_likwid;
    bool has_cycles; /* PAPI added an event of them */
};

struct audited_process *replay_process(struct replay *replay, uint64_t number);
struct audited_set *process_set(struct audited_process *process, int32_t number);
void process_stop_set(struct audited_process *process, struct audited_set *set);

void reading_take(struct counter_reading *reading, const struct replayed_thread *thread,
                  const struct audit_record *record);

/* The innermost; or NULL. */
struct open_region *thread_region(const struct replayed_thread *thread, const char *name,
                                  bool is_marker);
void thread_close_region(struct replayed_thread *thread, struct open_region *region);

/* Fills in what the thread knows. */
void replay_add_call(struct replay *replay, struct replayed_thread *thread,
                     struct region_call *call);

/* One more window that is not judged. `name` is a region's or a function's. */
void replay_skip(struct replay *replay, const char *name, const char *reason);

/* Adds the text, unless the list has it or is long. */
void replay_note(text_list *list, const char *text);

#endif
