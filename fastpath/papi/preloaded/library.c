/* Finds the program's libpapi. One that dlopen loaded for a Python module is in no global scope, so
 * RTLD_NEXT does not reach it. */
#include "library.h"

#include "fastpath/binding.h"

#include <dlfcn.h>

#define MARK "PAPI_library_init"

static const struct link_map *chosen;
static void *scope; /* where its functions are looked up; a handle keeps it loaded */

uintptr_t library_dlsym(void)
{
    static uintptr_t next;

    if (!next)
        next = (uintptr_t)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
    return next;
}

/* The barrier keeps this a call: dlsym goes by its return address. A failure here is not the
 * program's, so dlerror must not tell of it. */
uintptr_t library_symbol(void *where, const char *name)
{
    const uintptr_t symbol = (uintptr_t)((__typeof__(&dlsym))library_dlsym())(where, name);

    __asm__ __volatile__("");
    if (!symbol)
        dlerror();
    return symbol;
}

static void *open_loaded(const struct link_map *object)
{
    void *handle =
        object && *object->l_name ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;

    if (!handle)
        dlerror();
    return handle;
}

static bool is_front(const struct link_map *object)
{
    return object == binding_object_at((uintptr_t)is_front);
}

uintptr_t library_function_of(const struct link_map *object, const char *name)
{
    void *handle = is_front(object) ? NULL : open_loaded(object);
    const uintptr_t function = handle ? library_symbol(handle, name) : 0;

    if (handle)
        dlclose(handle);
    return function;
}

const struct link_map *library_choose(const struct link_map *user)
{
    const uintptr_t global = chosen ? 0 : library_symbol(RTLD_NEXT, MARK);
    uintptr_t mark = global;

    if (chosen)
        return chosen;
    if (!mark && user)
        mark = library_function_of(user, MARK);
    for (const struct link_map *object = binding_program(); !mark && object;
         object = object->l_next)
        mark = library_function_of(object, MARK);
    if (!mark)
        return NULL;

    const struct link_map *library = binding_object_at(mark);
    void *handle = open_loaded(library);
    scope = global ? RTLD_NEXT : handle;
    return chosen = library;
}

uintptr_t library_function(const char *name)
{
    return library_choose(NULL) ? library_symbol(scope, name) : 0;
}

bool library_is_other(const struct link_map *object)
{
    const uintptr_t mark = !chosen || scope == RTLD_NEXT ? 0 : library_function_of(object, MARK);

    return mark && binding_object_at(mark) != chosen;
}
