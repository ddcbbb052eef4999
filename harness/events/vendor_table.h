/* A vendor's events by name, from an event list or from perf. */
#ifndef VENDOR_TABLE_H
#define VENDOR_TABLE_H

#include "cpu_model.h"
#include "papi_component/events/event.h"
#include "text/text.h"

struct vendor_event {
    const char *name, *description;
    const char *unit;   /* the PMU that has it, as Linux or Intel call it; NULL for any core's */
    const char *fields; /* in perf's syntax: event=0xd1,umask=0x8 */
    bool is_intels;     /* the list shows that it is */
    bool unsure;        /* perf has printed none of its fields, or may have cut one short */
};

struct vendor_table {
    const char *title;
    struct cpu_model cpu; /* for which perf was asked */
    const char *doubt;    /* why its codes may not be right for the CPU; or NULL */
    LIST(struct vendor_event) events;
    GHashTable *by_name; /* each name's positions */
};

void vendor_table_add(struct vendor_table *table, struct vendor_event event);

/* Letter case does not matter, and a colon is a dot. NULL with `error` untouched if the name is not
 * there; NULL with its code set if this core cannot count it, or if it stands for two events. */
struct vendor_event *vendor_table_find(const struct vendor_table *table, const char *name,
                                       const struct cpu_model *cpu, struct rdpmc_error *error);

int vendor_event_encode(const struct vendor_event *listed, struct rdpmc_event *event,
                        const struct rdpmc_core *core, struct rdpmc_error *error);

void vendor_table_free(struct vendor_table *table);

#endif
