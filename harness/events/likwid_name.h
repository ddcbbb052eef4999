/* LIKWID's spelling of an event: NAME:COUNTER, and options such as :THRESHOLD=0x2. */
#ifndef LIKWID_NAME_H
#define LIKWID_NAME_H

#include "tables.h"

/* PMC2 or FIXC0, with or without options: one that belongs to the core. */
bool likwid_is_core_counter(const char *counter);

bool likwid_is_name(const char *name);

/* For such a name. Where LIKWID does not tell its code, NAME is looked up as a vendor's name, and
 * the finding's doubt says so. */
int likwid_name_parse(struct lookup *lookup, struct rdpmc_event *event, const char *name,
                      const struct cpu_model *cpu, struct rdpmc_error *error);

#endif
