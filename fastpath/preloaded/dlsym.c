/* Stands in front of dlsym. Python's ctypes and its kin ask a library's handle for a function, and
 * so would get the library's own and not the front's. */
#include "symbol.h"

#include "fastpath/likwid/library.h"
#include "fastpath/papi/preloaded/lookup.h"

#include <dlfcn.h>

/* What dlsym gives for a function that a front has too. A program that looks whether it has the
 * library must not find the front alone. */
static uintptr_t look_up(void *scope, const char *name)
{
    const bool is_papis = *name == 'P';
    const uintptr_t front = is_papis ? lookup_front_function(name) : likwid_front_function(name),
                    found = symbol_in(scope, name);
    const uintptr_t behind_front = !found     ? 0
                                   : is_papis ? lookup_function_behind(name, found)
                                              : likwid_function(name);

    if (!found || (found == front && !behind_front)) {
        const void *nothing = ((__typeof__(&dlsym))symbol_dlsym())(found ? RTLD_NEXT : scope, name);

        __asm__ __volatile__("");  /* RTLD_NEXT goes by the return address */
        return (uintptr_t)nothing; /* with an error for dlerror */
    }
    return found == behind_front ? front : found;
}

/* A sanitizer calls this before it can run the string functions. */
static bool starts_with(const char *name, const char *prefix)
{
    while (*prefix && *name == *prefix)
        name++, prefix++;
    return !*prefix;
}

HIDDEN uintptr_t dlsym_route(const struct interposed_call *call);
__attribute__((used)) uintptr_t dlsym_route(const struct interposed_call *call)
{
    const char *name = (const char *)call->arguments[1];

    return (void *)call->arguments[0] != RTLD_NEXT && name &&
                   ((starts_with(name, "PAPI_") && lookup_front_function(name)) ||
                    (starts_with(name, MARKER_PREFIX) && likwid_front_function(name)))
               ? (uintptr_t)look_up
               : symbol_dlsym();
}

INTERPOSE(dlsym, "", dlsym_route);
