/* What the preloaded library's dlsym asks of the PAPI front. */
#ifndef LOOKUP_H
#define LOOKUP_H

#include "fastpath/interpose.h"

/* 0 if the front has no such function. */
HIDDEN uintptr_t lookup_front_function(const char *name);

/* PAPI's function that the front's stands for, or 0. `found` is what dlsym would give. */
HIDDEN uintptr_t lookup_function_behind(const char *name, uintptr_t found);

#endif
