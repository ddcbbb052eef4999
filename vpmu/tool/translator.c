/* The linker gives Valgrind's function this name, and its own to front_end.c's. */
#include "translator.h"

translator_function __real_disInstr_AMD64;

struct decoder_result translator_run(const struct instruction *in, const uint8_t *code)
{
    const Int before = in->block->stmts_used;
    const struct decoder_result result =
        __real_disInstr_AMD64(in->block, code, 0, in->address, VexArchAMD64, in->architecture,
                              in->abi, VexEndnessLE, False);

    if (!result.length)
        in->block->stmts_used = before;
    return result;
}

/* Valgrind ends each instruction by setting RIP, which is too early for what follows here. */
uint32_t translator_emit_part(const struct instruction *in, const uint8_t *code)
{
    const uint32_t length = translator_run(in, code).length;

    in->block->stmts_used -= length != 0;
    return length;
}
