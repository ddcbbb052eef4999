/* The events that a user asked for: each a sum or difference of terms, under a label. */
#ifndef EVENT_LIST_H
#define EVENT_LIST_H

#include "term.h"
#include "text/text.h"

#define EVENTS_MAX 10000
#define EVENT_PARTS_MAX 8
#define EVENT_TEXT_MAX 1000

struct event_part {
    uint32_t term;
    int32_t sign;
};

struct listed_event {
    const char *label;
    const char *unavailable; /* why this core cannot count it; it then has no parts */
    uint32_t part_count;
    struct event_part parts[EVENT_PARTS_MAX];
};

/* Set the first three fields, and zero the rest. Events share the terms that they have in common.
 */
struct event_list {
    const struct rdpmc_core *core;
    enum rdpmc_domain domain;
    const char *preset_table;
    LIST(struct listed_event) events;
    LIST(struct term) terms;
};

/* Adds one expression. An event that the core merely lacks is added as unavailable. */
int event_list_add(struct event_list *list, const char *expression, const char *label,
                   struct rdpmc_error *error);

/* Adds each of a comma-separated list. Commas between slashes do not separate. */
int event_list_add_all(struct event_list *list, const char *text, struct rdpmc_error *error);

static inline const struct term *event_term(const struct event_list *list,
                                            const struct listed_event *event, uint32_t part)
{
    return &list_items(list->terms)[event->parts[part].term];
}

/* The first event that counts just `alias`, however it is spelt; or NULL. */
const struct listed_event *event_list_find(const struct event_list *list, enum rdpmc_alias alias);

/* Keeps the first `count` events, and their terms. */
void event_list_truncate(struct event_list *list, uint32_t count);

void event_list_free(struct event_list *list);

#endif
