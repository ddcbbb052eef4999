/* LIKWID's performance groups, such as L2.txt: events on counters, and metrics of those. */
#ifndef LIKWID_GROUP_H
#define LIKWID_GROUP_H

#include "event_list.h"

struct group_member {
    const char *counter; /* with its options, as the metrics name it */
    const char *name;    /* NAME:COUNTER:OPTIONS */
    const char *unavailable;
};

/* Start from {0}, and free it with likwid_group_free. */
struct likwid_group {
    enum {
        SECTION_HEAD,
        SECTION_EVENTS,
        SECTION_METRICS,
        SECTION_LUA,
        SECTION_TEXT
    } section;
    LIST(struct group_member) members;
};

/* Whether this is the first line of a group's file. Here and below, a line has single blanks. */
bool likwid_group_starts(const char *line);

int likwid_group_add_line(struct likwid_group *group, struct event_list *list, const char *line,
                          struct rdpmc_error *error);

void likwid_group_free(struct likwid_group *group);

#endif
