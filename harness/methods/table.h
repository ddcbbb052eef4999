/* The methods as the program sees them. It links none: list.awk copies their declarations. */
#ifndef METHOD_TABLE_H
#define METHOD_TABLE_H

#include "traits.h"

#include <stddef.h>
#include <stdint.h>

#define METHODS_MAX 32

struct method_entry {
    const char *name, *worker, *description;
    uint32_t traits;
};

/* In the order of list.h. */
extern const struct method_entry method_table[];
extern const size_t method_count;

/* NULL if there is none. */
const struct method_entry *method_named(const char *name);

const struct method_entry *method_reference(void);

#endif
