/* The events that a user asked for: each an expression of terms, under a label of its own. */
#ifndef EVENT_LIST_H
#define EVENT_LIST_H

#include "expression.h"
#include "text/text.h"

#define EVENTS_MAX 10000

struct event_part {
    uint32_t term;
    int32_t weight;
};

struct listed_event {
    const char *label;
    const char *unavailable; /* why this core cannot count it; it then has no parts */
    uint32_t part_count;
    struct event_part parts[EVENT_PARTS_MAX];
    struct formula formula;
    bool is_one_name;
    const char *group; /* the text of the braces that it stood in; or NULL */
};

/* Set the first four fields, which are a vocabulary's, and zero the rest. Events share the terms
 * that they have in common.
 */
struct event_list {
    const struct rdpmc_core *core;
    enum rdpmc_domain domain;
    const char *preset_table;
    bool as_papi;
    LIST(struct listed_event) events;
    LIST(struct term) terms;
};

struct vocabulary event_list_vocabulary(const struct event_list *list);

/* The two halves of event_list_add, for a caller that finds the label after the expression. */
int event_list_parse(const struct event_list *list, struct expression *expression, const char *text,
                     struct rdpmc_error *error);
int event_list_append(struct event_list *list, const struct expression *expression,
                      const char *label, struct rdpmc_error *error);

/* Adds one expression. An event that the core merely lacks is added as unavailable. A label that is
 * there already is refused, unless its event is the same; that one is kept once. */
int event_list_add(struct event_list *list, const char *expression, const char *label,
                   struct rdpmc_error *error);

/* Adds each of a comma-separated list. The commas of cpu/.../ do not separate. perf's groups,
 * {A,B}:u, may stand in it. */
int event_list_add_all(struct event_list *list, const char *text, struct rdpmc_error *error);

static inline const struct term *event_term(const struct event_list *list,
                                            const struct listed_event *event, uint32_t part)
{
    return &list_items(list->terms)[event->parts[part].term];
}

/* Whether it is one term and nothing else. */
static inline bool event_is_single(const struct listed_event *event)
{
    return event->part_count == 1 && !event->formula.count;
}

/* From a count for each of its parts. NAN after a division by 0. */
double event_value(const struct listed_event *event, const double *parts);

/* The first event that counts just `alias`, however it is spelt; or NULL. */
const struct listed_event *event_list_find(const struct event_list *list, enum rdpmc_alias alias);

/* Keeps the first `count` events, and their terms. */
void event_list_truncate(struct event_list *list, uint32_t count);

void event_list_free(struct event_list *list);

#endif
