/* The functions and source lines of instructions. */
#ifndef SOURCE_PLACES_H
#define SOURCE_PLACES_H

#include "audit_record.h"
#include "text/text.h"

struct object_file {
    uint64_t number;
    const char *path;
};

struct source_place {
    const char *function, *file; /* either may be NULL */
    uint32_t line;               /* 0 without a file */
};

/* The innermost first; an inlined function adds one. */
typedef LIST(struct source_place) source_places;

/* It starts zeroed. Ask for all sites, look them up, and then get their places. */
struct locator {
    LIST(struct object_file) objects;
    GHashTable *sites;
};

/* NULL if it is not among the objects. */
const char *locator_path(const struct locator *locator, uint64_t object);

void locator_ask(struct locator *locator, struct audit_site site);
void locator_look_up(struct locator *locator);

/* It may be empty. The locator owns it. */
source_places locator_places(const struct locator *locator, struct audit_site site);

/* The function that was not inlined; NULL if it has no name. */
const char *locator_function(const struct locator *locator, struct audit_site site);

/* "main at app+0x10d9" */
const char *locator_address(const struct locator *locator, struct audit_site site);

void locator_free(struct locator *locator);

/* Whether it is in a header of the compiler's or the system's. */
bool place_is_in_system_header(const struct source_place *place);

#endif
