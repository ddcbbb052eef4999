/* The table of methods, as the program sees them. */
#ifndef CATALOG_H
#define CATALOG_H

#include <stddef.h>
#include <stdint.h>

enum method_trait {
    METHOD_NEEDS_PMU = 1,     /* it cannot run on software events */
    METHOD_READS_BARE = 2,    /* it takes PMC0 and the like */
    METHOD_STARTS_PROCESS = 4 /* for every sample, so it gets fewer repetitions and no timing */
};

struct method_entry {
    const char *name, *worker, *description;
    uint32_t traits;
};

#define METHODS_MAX 32

/* The first is direct rdpmc, which the others are judged by where there is no known answer. */
extern const struct method_entry method_catalog[];
extern const size_t method_count;

/* In the catalog's order; ends with NULL. */
const char *const *method_names(void);

/* NULL if there is none. */
const struct method_entry *method_named(const char *name);

#endif
