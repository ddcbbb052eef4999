/* Tells the launcher of an instruction that raises SIGILL. It has the means to name it. */
#ifndef VPMU_REFUSAL_H
#define VPMU_REFUSAL_H

#include "../decoder/extension.h"
#include "machine.h"

/* `extension` is ISA_COUNT if it is not known. */
void refusal_note(uint64_t address, enum refusal_cause cause, enum extension extension);

/* Of an instruction that was not translated. */
void refusal_note_untranslated(uint64_t address);

#endif
