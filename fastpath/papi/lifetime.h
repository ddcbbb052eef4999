/* What the rest of the front needs of PAPI's initialisation and shutdown. */
#ifndef LIFETIME_H
#define LIFETIME_H

#include "fastpath/interpose.h"

#include <stdint.h>

/* It grows whenever PAPI has freed every set. It is never 0. */
extern HIDDEN uint32_t lifetime_epoch;

/* Initialises PAPI unless it is, whatever its version. It returns that version, or an error. */
int lifetime_initialise(void);

#endif
