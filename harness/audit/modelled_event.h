/* An event of the audited program, as a sum of the virtual PMU's tallies. */
#ifndef MODELLED_EVENT_H
#define MODELLED_EVENT_H

#include "events/event_list.h"
#include "events/simulated.h"

#define REASON_KERNEL_ONLY "it counts only the kernel, which the virtual PMU does not see"

struct modelled_event {
    const char *label;
    const char *unavailable; /* why its truth is not known */
    bool depends_on_caches, counts_kernel, is_cycles, is_software;
    bool counts_misses; /* and nothing else */
    int64_t weights[TALLY_COUNT];
    uint64_t tallies; /* a mask of those that have a weight */
    uint32_t part_count, general_counters;
};

/* It owns the events that it gives out, and gives the same one for the same question. */
struct event_catalogue {
    const struct event_list *chosen; /* by --events */
    GHashTable *by_name, *by_model;
};

void event_catalogue_open(struct event_catalogue *catalogue, const struct event_list *chosen);
void event_catalogue_close(struct event_catalogue *catalogue);

/* How PAPI_EVENTS names one of the chosen events; and the way back, which keeps other names. */
const char *papi_name_of(const struct event_list *chosen, const struct listed_event *event);
const char *label_of_papi_name(const struct event_list *chosen, const char *name);

/* The name of a preset's code; NULL for other codes. */
const char *papi_preset_name(int32_t code);

/* `name` is interned. */
const struct modelled_event *event_named_by_papi(struct event_catalogue *catalogue,
                                                 const char *name);

/* One of PAPI_EVENTS that has =instant. */
const struct modelled_event *event_read_at_instant(struct event_catalogue *catalogue,
                                                   const char *name);

/* NULL for the cycles that LIKWID adds unasked. */
const struct modelled_event *event_read_by_likwid(struct event_catalogue *catalogue,
                                                  const struct model *model);

int64_t modelled_event_count(const struct modelled_event *event, const struct tallies *from,
                             const struct tallies *to);

#endif
