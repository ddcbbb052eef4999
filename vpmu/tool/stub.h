/* Machine code that runs one of the guest's instructions on the host. */
#ifndef VPMU_STUB_H
#define VPMU_STUB_H

#include "registers.h"

/* `address` is that of the memory operand; of a gather or a scatter, without the index. A form
 * with READS_FLAGS takes those instead. A fault leaves the registers as they were. */
typedef void stub_function(struct registers *registers, uint64_t address);

/* It lasts as long as the process, and uses the host's MXCSR and x87. Of zmm0 to zmm15, only an
 * EVEX form writes the upper halves. */
stub_function *stub_for(const struct form *form, const struct encoding *encoding);

#endif
