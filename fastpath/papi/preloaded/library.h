/* Finds the program's libpapi among the loaded objects. */
#ifndef LIBRARY_H
#define LIBRARY_H

#include "../behind.h"
#include "fastpath/preloaded/symbol.h"

/* A function of the libpapi behind the front; 0 if it has none, or if there is no libpapi. */
HIDDEN uintptr_t library_function(const char *name);

/* The object that has PAPI's code, or NULL. The first call that finds one chooses it for good: the
 * one that the program would bind to, or else that of `user`, or else any. `user` may be NULL. */
HIDDEN const struct link_map *library_choose(const struct link_map *user);

/* Whether the object would not use the chosen libpapi, if the front were not there. */
HIDDEN bool library_is_other(const struct link_map *object);

#endif
