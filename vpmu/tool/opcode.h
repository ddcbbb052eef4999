/* What Valgrind's intermediate code does not tell of an x86-64 instruction. */
#ifndef VPMU_OPCODE_H
#define VPMU_OPCODE_H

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
    OPCODE_VECTOR,       /* VEX-encoded; Valgrind may load its operand in pieces */
    OPCODE_REGISTER_BIT, /* bt and its kin on a register, which Valgrind does on the stack */
    OPCODE_CLFLUSH,
    OPCODE_PREFETCH,
    OPCODE_CPUID,
    OPCODE_RDPMC,
    OPCODE_READ_BASE, /* rdfsbase and rdgsbase */
    OPCODE_WRITE_BASE,
    OPCODE_UD2, /* this and the rest always fault */
    OPCODE_RDMSR,
    OPCODE_WRMSR
};

#define NO_REGISTER (-1)

/* Registers are numbered as in the encoding. */
struct operand {
    int32_t base, index;
    uint32_t scale_shift;
    int64_t displacement;
    bool has_32_bits;
    uint8_t segment_prefix; /* PREFIX_FS, PREFIX_GS or 0 */
};

#define PREFIX_FS 0x64
#define PREFIX_GS 0x65

struct opcode {
    enum opcode_kind kind;
    uint64_t next; /* the address of the following instruction */
    enum prefetch prefetch;
    struct arithmetic arithmetic;
    bool streams;           /* its stores bypass the caches */
    struct operand operand; /* of clflush and prefetch; of rdfsbase and its kin, just a register */
};

/* `length` is 0 for an instruction that Valgrind could not decode. */
struct opcode opcode_at(uint64_t address, uint32_t length);

#endif
