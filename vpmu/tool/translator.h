/* Valgrind's own decoder, which turns one instruction into intermediate code. */
#ifndef VPMU_TRANSLATOR_H
#define VPMU_TRANSLATOR_H

#include "emit.h"

struct instruction {
    IRSB *block;
    uint64_t address;
    const VexArchInfo *architecture;
    const VexAbiInfo *abi;
    struct encoding encoding;
};

/* DisResult, of VEX/priv/guest_generic_bb_to_IR.h, which the SDK leaves out. */
struct decoder_result {
    uint32_t length;
    enum {
        STOPS = 0x10,
        CONTINUES
    } sequel;
    enum {
        NO_HINT = 0x20
    } hint;
    IRJumpKind jump;
};

typedef struct decoder_result translator_function(IRSB *, const UChar *code, Long offset,
                                                  Addr address, VexArch, const VexArchInfo *,
                                                  const VexAbiInfo *, VexEndness, Bool complains);

/* Appends nothing if Valgrind refuses the code; the length is then 0. */
struct decoder_result translator_run(const struct instruction *instruction, const uint8_t *code);

/* Appends other code as a part of the instruction. It must not branch. Gives its length, or 0. */
uint32_t translator_emit_part(const struct instruction *instruction, const uint8_t *code);

#endif
