/* Follows a program's calls of PAPI and LIKWID, and pairs them into regions. */
#ifndef REPLAY_H
#define REPLAY_H

#include "region_table.h"

struct replay {
    struct event_catalogue catalogue;
    struct region_table table;
    object_files objects;
    GHashTable *processes, *threads; /* by number; those that have not ended */
    uint64_t calls;
    text_list refused; /* events that PAPI did not add */
    text_list unended; /* named regions */
    bool has_likwid;
    bool has_cycles; /* PAPI added an event of them */
};

/* `chosen` must outlast it. */
void replay_open(struct replay *replay, const struct event_list *chosen);
void replay_take(struct replay *replay, const struct audit_record *record);

/* After the last record. */
void replay_finish(struct replay *replay);
void replay_close(struct replay *replay);

#endif
