/* What a raw code counts, from the tables of the CPU. */
#ifndef MEANING_H
#define MEANING_H

#include "term.h"

/* Each is NULL if there is none. Both names give the term's code when they are read back. */
struct meaning {
    const char *libpfm4_name, *vendor_name;
    const char *name; /* the one of the two that goes with the description */
    const char *description;
    const char *threshold; /* what cmask, inv and edge make of the event */
    bool has_threshold;    /* the description already says so */
};

struct meaning meaning_of(const struct term *term, const struct rdpmc_core *core);

#endif
