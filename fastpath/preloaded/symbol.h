/* Finds other libraries' functions, past the preloaded library's own of the same names. */
#ifndef SYMBOL_H
#define SYMBOL_H

#include "../binding.h"
#include "../interpose.h"

/* dlsym itself, and not the one that stands in front of it. RTLD_NEXT means after the front. */
HIDDEN uintptr_t symbol_in(void *scope, const char *name);
HIDDEN uintptr_t symbol_dlsym(void);

/* A handle that keeps a loaded library loaded; NULL for the program. */
HIDDEN void *symbol_handle(const struct link_map *object);

/* A function of the object, or of a library that it was linked with; or 0. */
HIDDEN uintptr_t symbol_of(const struct link_map *object, const char *name);

/* That of any loaded object. One that dlopen loaded for a Python module is in no global scope, so
 * RTLD_NEXT does not reach it. */
HIDDEN uintptr_t symbol_anywhere(const char *name);

HIDDEN bool symbol_is_of_front(uintptr_t address);

#endif
