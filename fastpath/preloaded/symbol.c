/* Finds other libraries' functions, past the preloaded library's own of the same names. */
#include "symbol.h"

#include <dlfcn.h>
#include <stddef.h>

uintptr_t symbol_dlsym(void)
{
    static uintptr_t next;

    if (!next)
        next = (uintptr_t)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
    return next;
}

/* The barrier keeps this a call: dlsym goes by its return address. A failure here is not the
 * program's, so dlerror must not tell of it. */
uintptr_t symbol_in(void *scope, const char *name)
{
    const uintptr_t symbol = (uintptr_t)((__typeof__(&dlsym))symbol_dlsym())(scope, name);

    __asm__ __volatile__("");
    if (!symbol)
        dlerror();
    return symbol;
}

void *symbol_handle(const struct link_map *object)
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

bool symbol_is_of_front(uintptr_t address)
{
    return is_front(binding_object_at(address));
}

uintptr_t symbol_of(const struct link_map *object, const char *name)
{
    void *handle = is_front(object) ? NULL : symbol_handle(object);
    const uintptr_t function = handle ? symbol_in(handle, name) : 0;

    if (handle)
        dlclose(handle);
    return function;
}

uintptr_t symbol_anywhere(const char *name)
{
    uintptr_t function = 0;

    for (const struct link_map *object = binding_program(); !function && object;
         object = object->l_next)
        function = symbol_of(object, name);
    return function;
}
