/* What xsave, fxsave and their restores do beyond Valgrind's share: MXCSR, and AVX-512. */
#ifndef VPMU_SAVE_AREA_H
#define VPMU_SAVE_AREA_H

#include "emit.h"

/* Each appends to Valgrind's code for the instruction. `is_legacy` is for fxsave and fxrstor. */
void save_area_finish_save(IRSB *block, IRExpr *area, bool is_legacy);
void save_area_finish_restore(IRSB *block, IRExpr *area, bool is_legacy, uint64_t address,
                              uint64_t next);

/* Before xsave, to make it an xsavec. With no component above AVX, the layouts are the same. */
void save_area_clear_header(IRSB *block, IRExpr *area);

#endif
