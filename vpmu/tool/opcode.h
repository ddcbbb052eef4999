/* What Valgrind's intermediate code does not tell of an x86-64 instruction. */
#ifndef VPMU_OPCODE_H
#define VPMU_OPCODE_H

#include "../decoder/form.h"
#include "arithmetic.h"
#include "cache.h"
#include "core.h"

enum opcode_kind {
    OPCODE_PLAIN,
    OPCODE_JUMP,
    OPCODE_CALL,
    OPCODE_RETURN,
    OPCODE_CONDITIONAL,
    OPCODE_REPEATED,
    OPCODE_VECTOR,       /* with VEX or EVEX; Valgrind may load its operand in pieces */
    OPCODE_REGISTER_BIT, /* bt and its kin on a register, which Valgrind does on the stack */
    OPCODE_CLFLUSH,
    OPCODE_PREFETCH,
    OPCODE_CPUID,
    OPCODE_RDPMC,
    OPCODE_READ_BASE, /* rdfsbase and rdgsbase */
    OPCODE_WRITE_BASE,
    OPCODE_UD, /* this and the rest always fault */
    OPCODE_RDMSR,
    OPCODE_WRMSR
};

struct opcode {
    enum opcode_kind kind;
    uint64_t next; /* the address of the following instruction */
    enum prefetch prefetch;
    struct arithmetic arithmetic;
    bool streams;           /* its stores bypass the caches */
    struct operand operand; /* of clflush and prefetch; of rdfsbase and its kin, just a register */
};

/* Of an instruction that is being translated, or was. */
void opcode_read(struct encoding *encoding, uint64_t address);

/* `length` is 0 for an instruction that Valgrind could not decode. */
struct opcode opcode_at(uint64_t address, uint32_t length);

#endif
