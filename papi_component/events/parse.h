/* The one parser for all the spellings of an event. */
#ifndef RDPMC_PARSE_H
#define RDPMC_PARSE_H

#include "event.h"

/* libpfm4's names work once it is initialised. Returns 0; -ENOENT for an unknown name; -EINVAL for
 * a malformed one; -EOPNOTSUPP for an event that `core` or rdpmc cannot count. */
int rdpmc_event_parse(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                      struct rdpmc_error *error);

/* The same with another table in libpfm4's place. */
int rdpmc_event_parse_with(struct rdpmc_table *table, struct rdpmc_event *event, const char *name,
                           const struct rdpmc_core *core, struct rdpmc_error *error);

/* -EINVAL, with the reason, if `modifiers` are perf's and not all of them apply; else 0. */
int rdpmc_event_check_modifiers(const char *modifiers, struct rdpmc_error *error);

/* The alias of this name, a domain modifier aside; RDPMC_ALIAS_COUNT if it is none. */
enum rdpmc_alias rdpmc_alias_named(const char *name);

#endif
