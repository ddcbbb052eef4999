/* Old instructions, or old forms of them, that Valgrind refuses or gets wrong. */
#ifndef VPMU_RARE_H
#define VPMU_RARE_H

#include "translator.h"

/* Appends it and gives its length; or gives 0 if it is none of them. */
uint32_t rare_emit(const struct instruction *instruction);

#endif
