/* What an instruction does with registers and memory, for those that may run on the host as they
 * are: those that Valgrind lacks or gets wrong, and those whose result depends on MXCSR. */
#ifndef VPMU_FORM_H
#define VPMU_FORM_H

#include "encoding.h"
#include "extension.h"

#define LANES_MAX 16 /* of a gather or a scatter */
#define VECTOR_BYTES 64
#define ARITHMETIC_FLAGS 0x8d5 /* those that a form with SETS_FLAGS writes */

/* Of the register that a field names. */
enum __attribute__((packed)) use {
    UNUSED,
    WRITTEN,
    V_IN, /* a vector register */
    V_OUT = V_IN | WRITTEN,
    K_IN, /* a mask register */
    K_OUT = K_IN | WRITTEN,
    R_IN, /* a general register */
    R_OUT = R_IN | WRITTEN
};

/* What a mask does to the access. */
enum __attribute__((packed)) masking {
    WHOLE,    /* nothing */
    LANES,    /* it selects elements; a broadcast needs one if any of its copies is selected */
    PACKED,   /* compress and expand: as many elements as it has bits */
    SCATTERED /* each selected lane has an address of its own */
};

enum form_trait {
    MEMORY = 1 << 0, /* ModRM may name memory */
    REGISTER = 1 << 1,
    STORES = 1 << 2,
    USES_MXCSR = 1 << 3,
    SETS_FLAGS = 1 << 4,
    IMPLIES_GENERALS = 1 << 5, /* it may use RAX, RCX and RDX, which no field names */
    SPECIAL = 1 << 6,          /* it has effects that the table cannot describe */
    READS_FLAGS = 1 << 7
};

struct form {
    uint8_t scheme, map, code, implied;
    uint8_t ws, regs, rms, lengths; /* a bit for each value that the field may have */
    enum extension extension;
    uint8_t traits, immediate_bytes;
    enum use reg, vvvv, rm;
    enum masking masking;
    uint8_t element_bytes; /* of a lane in memory, and of a broadcast */
    uint8_t bytes[LENGTHS], lanes[LENGTHS];
};

struct access {
    uint64_t address, bytes;
};

/* NULL if the table has none. */
const struct form *form_of(const struct encoding *encoding);

/* Valgrind compares strings, which implies general registers, only in the commonest ways. Its
 * gather loads from the stack for the lanes that are not selected. */
static inline bool form_overrides_valgrind(const struct form *form)
{
    return form->traits & IMPLIES_GENERALS || form->masking == SCATTERED;
}

static inline bool form_is_avx512(const struct form *form, const struct encoding *encoding)
{
    return encoding->scheme == EVEX || form->extension == ISA_AVX512F ||
           form->extension == ISA_AVX512BW || form->extension == ISA_AVX512DQ;
}

/* What the host lacks to run it; ISA_COUNT if nothing. `form` may be NULL. */
enum extension form_lacks(const struct form *form, const struct encoding *encoding);

/* A scattered form's operand leaves the index out. */
struct operand form_operand(const struct form *form, const struct encoding *encoding);

static inline uint32_t form_length(const struct form *form, const struct encoding *encoding)
{
    return encoding->operand_end + form->immediate_bytes;
}

/* All that decides which bytes an instruction touches, apart from registers. */
struct reach {
    enum masking masking;
    uint8_t bytes, element_bytes, lanes;
    uint8_t index_bytes, scale_shift;
};

struct reach form_reach(const struct form *form, const struct encoding *encoding);

union vector {
    int32_t dwords[VECTOR_BYTES / sizeof(int32_t)];
    int64_t qwords[VECTOR_BYTES / sizeof(int64_t)];
};

/* Gives how many there are. Adjacent lanes are one access, from the first selected to the last. */
uint32_t reach_accesses(struct reach reach, uint64_t address, uint64_t mask,
                        const union vector *indices, struct access accesses[LANES_MAX]);

#endif
