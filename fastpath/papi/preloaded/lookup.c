/* Stands in front of dlsym. Python's ctypes and its kin ask a library's handle for a function, and
 * so would get PAPI's own and not the front's. */
#include "library.h"

#include "fastpath/binding.h"

#include <dlfcn.h>
#include <string.h>

static uintptr_t front_function(const char *name)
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

/* A program that looks whether it has PAPI must not find the front alone. */
static uintptr_t look_up(void *scope, const char *name)
{
    const uintptr_t front = front_function(name), found = library_symbol(scope, name);
    const struct link_map *object = found == front ? NULL : binding_object_at(found);

    if (!found || (found == front && !library_function(name))) {
        const void *nothing =
            ((__typeof__(&dlsym))library_dlsym())(found ? RTLD_NEXT : scope, name);

        __asm__ __volatile__("");  /* RTLD_NEXT goes by the return address */
        return (uintptr_t)nothing; /* with an error for dlerror */
    }
    if (!object || behind_other_init(found) || behind_has_front())
        return found;
    return found == library_function(name) ? front : found;
}

/* A sanitizer calls this before it can run the string functions. */
HIDDEN uintptr_t lookup_route(const struct interposed_call *call);
__attribute__((used)) uintptr_t lookup_route(const struct interposed_call *call)
{
    const char *name = (const char *)call->arguments[1];

    return (void *)call->arguments[0] != RTLD_NEXT && name && name[0] == 'P' && name[1] == 'A' &&
                   name[2] == 'P' && front_function(name)
               ? (uintptr_t)look_up
               : library_dlsym();
}

INTERPOSE(dlsym, "", lookup_route);
