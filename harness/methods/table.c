/* The methods as the program sees them. */
#include "table.h"

#include "list.h"

#include <string.h>

#define ENTRY(id, name, worker, traits, description) {name, worker, description, traits},

const struct method_entry method_table[] = {EACH_METHOD(ENTRY)};

const size_t method_count = sizeof method_table / sizeof method_table[0];

_Static_assert(sizeof method_table / sizeof method_table[0] <= METHODS_MAX, "raise METHODS_MAX");

const struct method_entry *method_named(const char *name)
{
    for (size_t i = 0; i < method_count; i++) {
        if (!strcmp(name, method_table[i].name))
            return &method_table[i];
    }
    return NULL;
}

const struct method_entry *method_reference(void)
{
    const struct method_entry *method = method_table;

    while (!(method->traits & METHOD_IS_REFERENCE))
        method++;
    return method;
}
