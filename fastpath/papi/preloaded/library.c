/* Finds the program's libpapi among the loaded objects. */
#include "library.h"

#include <dlfcn.h>

#define MARK "PAPI_library_init"

static const struct link_map *chosen;
static void *scope; /* where its functions are looked up; a handle keeps it loaded */

const struct link_map *library_choose(const struct link_map *user)
{
    const uintptr_t global = chosen ? 0 : symbol_in(RTLD_NEXT, MARK);
    uintptr_t mark = global;

    if (chosen)
        return chosen;
    if (!mark && user)
        mark = symbol_of(user, MARK);
    if (!mark)
        mark = symbol_anywhere(MARK);
    if (!mark)
        return NULL;

    const struct link_map *library = binding_object_at(mark);
    void *handle = symbol_handle(library);
    scope = global ? RTLD_NEXT : handle;
    return chosen = library;
}

uintptr_t library_function(const char *name)
{
    return library_choose(NULL) ? symbol_in(scope, name) : 0;
}

bool library_is_other(const struct link_map *object)
{
    const uintptr_t mark = !chosen || scope == RTLD_NEXT ? 0 : symbol_of(object, MARK);

    return mark && binding_object_at(mark) != chosen;
}
