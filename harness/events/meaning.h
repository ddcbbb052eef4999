/* What a raw code counts, from libpfm4's table of the core. */
#ifndef MEANING_H
#define MEANING_H

#include "term.h"

struct meaning {
    char name[256], description[768]; /* both empty if the table has no such event */
};

struct meaning meaning_of(const struct term *term, const struct rdpmc_core *core);

#endif
