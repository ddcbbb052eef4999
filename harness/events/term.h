/* One hardware event of a run, with what is known of its meaning. */
#ifndef TERM_H
#define TERM_H

#include "rdpmc_event.h"

#define COMPONENT_PREFIX "rdpmc:::" /* a name may have it */

struct term {
    char name[RDPMC_NAME_MAX + 1];
    struct rdpmc_event event;
    uint64_t raw;           /* the raw code behind it; 0 if unknown */
    enum rdpmc_alias alias; /* what it counts, however it was spelt; or RDPMC_ALIAS_COUNT */
    const char *stand_in;   /* set if it is only close to that alias */
};

/* Errors are rdpmc_event_parse's. `domain` applies unless the name gives one. */
int term_parse(struct term *term, const char *name, const struct rdpmc_core *core,
               enum rdpmc_domain domain, struct rdpmc_error *error);

/* Starts libpfm4 with the event table of `core`, if it is given, in place of the host's. */
void term_load_tables(const struct rdpmc_core *core);

#endif
