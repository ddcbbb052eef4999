/* What the preloaded library's dlsym asks of the PAPI front. */
#include "lookup.h"

#include "library.h"

#include <string.h>

uintptr_t lookup_front_function(const char *name)
{
#define ENTRY(name) {"PAPI_" #name, (void (*)(void))PAPI_##name},
    static const struct {
        const char *name;
        void (*function)(void);
    } entries[] = {EACH_LOW_LEVEL_CALL(ENTRY) EACH_HIGH_LEVEL_CALL(ENTRY)};
#undef ENTRY

    for (size_t i = 0; i < sizeof entries / sizeof entries[0]; i++) {
        if (!strcmp(entries[i].name, name))
            return (uintptr_t)entries[i].function;
    }
    return 0;
}

uintptr_t lookup_function_behind(const char *name, uintptr_t found)
{
    return !symbol_is_of_front(found) && (behind_other_init(found) || behind_has_front())
               ? 0
               : library_function(name);
}
