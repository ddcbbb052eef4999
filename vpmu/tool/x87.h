/* The x87 instructions that Valgrind refuses: decimal numbers, and a few comparisons. */
#ifndef VPMU_X87_H
#define VPMU_X87_H

#include "translator.h"

/* Appends it and gives its length; or gives 0 if it is none of them. */
uint32_t x87_emit(const struct instruction *instruction);

#endif
