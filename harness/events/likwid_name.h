/* LIKWID's spelling of an event: NAME:COUNTER, and options such as :THRESHOLD=0x2. */
#ifndef LIKWID_NAME_H
#define LIKWID_NAME_H

#include "papi_component/events/parse.h"

/* PMC2 or FIXC0, with or without options: one that belongs to the core. */
bool likwid_is_core_counter(const char *counter);

bool likwid_is_name(const char *name);

/* For such a name. NAME is looked up in `table`; -ENOENT if it is not there. */
int likwid_name_parse(struct rdpmc_table *table, struct rdpmc_event *event, const char *name,
                      const struct rdpmc_core *core, struct rdpmc_error *error);

#endif
