/* Instructions that run on the host as they are. */
#ifndef VPMU_NATIVE_H
#define VPMU_NATIVE_H

#include "emit.h"

/* Appends the instruction at `address`, and its accesses for instrument.c to find. */
void native_emit(IRSB *block, uint64_t address, const struct form *form,
                 const struct encoding *encoding);

#endif
