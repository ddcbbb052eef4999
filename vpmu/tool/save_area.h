/* The instructions that save or restore MXCSR and AVX-512's registers, which Valgrind lacks. */
#ifndef VPMU_SAVE_AREA_H
#define VPMU_SAVE_AREA_H

#include "translator.h"

/* Appends it and gives its length; or gives 0 if it is none of them. `form` may be NULL. */
uint32_t save_area_emit(const struct instruction *instruction, const struct form *form);

#endif
