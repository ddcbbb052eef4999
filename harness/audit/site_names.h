/* The two calls that enclose a region, and the name that it gets from their places. */
#ifndef SITE_NAMES_H
#define SITE_NAMES_H

#include "source_places.h"

struct site_pair {
    /* In the innermost function that was running at both readings. */
    struct audit_site begin, end;
    /* In the functions that those call, if they are not the API's; else 0. */
    struct audit_site wrappers[2];
};

struct site_name {
    const char *name;     /* "tile.c:27 to 29", or by function and address */
    const char *identity; /* equal for copies of the same source lines */
    const char *function; /* of the first call; or NULL */
};

struct site_pair sites_of(const struct audit_call *begin, const struct audit_call *end);
struct site_name sites_name(const struct site_pair *pair, const struct locator *locator);

/* What --layer would take for one of the wrappers; NULL if it has no name. */
const char *sites_wrapper_pattern(const struct site_pair *pair, uint32_t which,
                                  const struct locator *locator);

#endif
