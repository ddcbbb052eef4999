/* Names a region after the places of its two calls. */
#ifndef SITE_NAMES_H
#define SITE_NAMES_H

#include "audit_record.h"
#include "text/text.h"

struct object_file {
    uint64_t number;
    const char *path;
};

typedef LIST(struct object_file) object_files;

struct site_pair {
    struct audit_site begin, end;
    const char *name;     /* "tile.c:27 to 29", or by function and address */
    const char *identity; /* equal for copies of the same source lines */
};

typedef LIST(struct site_pair *) site_pairs;

/* NULL if it is not among them. */
const char *object_path(object_files objects, uint64_t number);

void sites_name(site_pairs pairs, object_files objects);

#endif
