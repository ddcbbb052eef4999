/* The tables in which a vendor's name is looked up, in their order: the user's event lists, perf's
 * list for the CPU, and libpfm4's. As in libpfm4, they are global. */
#ifndef TABLES_H
#define TABLES_H

#include "vendor_table.h"

#define LIBPFM4_TITLE "libpfm4"

/* Where a name was found. All is NULL for an alias, a generic name or a code. */
struct finding {
    const char *name; /* as it was looked up, with its modifiers */
    const char *table;
    const struct vendor_event *listed; /* NULL for libpfm4 */
    const char *doubt;                 /* the table's */
};

/* For rdpmc_event_parse_with. */
struct lookup {
    struct rdpmc_table table;
    struct finding finding;
    bool is_guessing; /* where the dot belongs in a name of LIKWID's */
};

/* Call it once, since libpfm4 keeps the table of an earlier CPU as a fall-back. perf is started
 * when a name first needs it. */
void tables_select(const struct cpu_model *selected);

/* The files that it reads are added to `files`. */
int tables_add_list(const char *path, text_list *files, struct rdpmc_error *error);

struct lookup tables_lookup(void);

/* A sentence on the other tables that give the name another code; NULL if there is none. */
const char *tables_conflict(const struct finding *finding);

/* Why perf's list is not among the tables; NULL if it is, or if no name has needed it. */
const char *tables_perf_failure(void);

/* The first listed event with just this code; or NULL. */
const struct vendor_event *tables_event_of(uint64_t config, uint64_t config1);

#endif
