/* One hardware event of a run, with what is known of its meaning. */
#ifndef TERM_H
#define TERM_H

#include "tables.h"

#define COMPONENT_PREFIX "rdpmc:::" /* a name may have it */

struct term {
    char name[RDPMC_NAME_MAX + 1];
    struct rdpmc_event event;
    uint64_t raw;           /* the raw code behind it; 0 if unknown */
    enum rdpmc_alias alias; /* what it counts, however it was spelt; or RDPMC_ALIAS_COUNT */
    const char *stand_in;   /* set if it is only close to that alias */
    struct finding finding;
    const char *libpfm4_name; /* if PAPI has no other spelling for it, and libpfm4 agrees */
    bool starts_pass;         /* it is the first of a group in braces */
};

/* Errors are rdpmc_event_parse's. `domain` applies unless the name gives one. */
int term_parse(struct term *term, const char *name, const struct rdpmc_core *core,
               enum rdpmc_domain domain, struct rdpmc_error *error);

/* The same, with libpfm4 as the only table: what PAPI makes of the name. */
int term_parse_as_papi(struct term *term, const char *name, const struct rdpmc_core *core,
                       enum rdpmc_domain domain, struct rdpmc_error *error);

/* Whether the name is an event's, be it one that the core cannot count. */
bool term_exists(const char *name, const struct rdpmc_core *core);

#endif
