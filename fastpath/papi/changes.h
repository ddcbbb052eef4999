/* What the rest of the front needs of the calls that change or free sets. */
#ifndef CHANGES_H
#define CHANGES_H

#include "fastpath/interpose.h"

#include <stdint.h>

/* It grows whenever a new set would get another domain or granularity than before. */
extern HIDDEN uint32_t changes_of_defaults;

/* Forgets all about a set, and frees its counters even if it is running. */
void changes_forget_set(int set);

/* Frees a set, running or not, in the front and in PAPI. */
void changes_discard_set(int set);

#endif
