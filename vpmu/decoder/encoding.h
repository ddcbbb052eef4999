/* The fields of an x86-64 instruction that can be read without knowing which one it is. */
#ifndef VPMU_ENCODING_H
#define VPMU_ENCODING_H

#include <stdbool.h>
#include <stdint.h>

#define INSTRUCTION_BYTES_MAX 15

#define PREFIX_FS 0x64
#define PREFIX_GS 0x65
#define PREFIX_OPERAND_SIZE 0x66
#define PREFIX_ADDRESS_SIZE 0x67
#define PREFIX_REPNE 0xf2
#define PREFIX_REP 0xf3
#define PREFIX_REX 0x40
#define PREFIX_VEX_3 0xc4
#define PREFIX_VEX_2 0xc5
#define PREFIX_EVEX 0x62
#define ESCAPE 0x0f
#define ESCAPE_38 0x38
#define ESCAPE_3A 0x3a
#define X87_FIRST 0xd8
#define X87_LAST 0xdf

#define MOD_REGISTER 3
#define RM_SIB 4
#define NO_REGISTER (-1)

enum scheme {
    LEGACY,
    VEX,
    EVEX
};

/* These two are numbered as a VEX prefix numbers them. */
enum map {
    MAP_ONE_BYTE,
    MAP_0F,
    MAP_0F38,
    MAP_0F3A
};

enum implied {
    IMPLIED_NONE,
    IMPLIED_66,
    IMPLIED_F3,
    IMPLIED_F2
};

/* The byte that says so without VEX or EVEX; 0 for none. */
static inline uint8_t prefix_of(enum implied implied)
{
    static const uint8_t prefixes[] = {0, PREFIX_OPERAND_SIZE, PREFIX_REP, PREFIX_REPNE};

    return prefixes[implied];
}

enum vector_length {
    LENGTH_128,
    LENGTH_256,
    LENGTH_512,
    LENGTHS
};

/* In memory. Registers are numbered as in the encoding. */
struct operand {
    int32_t base, index;
    uint32_t scale_shift;
    int64_t displacement;
    bool is_short;    /* the displacement has 8 bits, which EVEX multiplies by a width */
    bool is_relative; /* to the next instruction */
    bool has_32_bits;
    uint8_t segment_prefix; /* PREFIX_FS, PREFIX_GS or 0 */
};

struct encoding {
    /* With room to spare, so that looking ahead never leaves it. */
    uint8_t bytes[2 * INSTRUCTION_BYTES_MAX];
    uint8_t available; /* the others are zeros */
    enum scheme scheme;
    enum map map;
    enum implied implied;
    uint8_t code;
    uint8_t prefixes_end, code_end;
    bool w, has_operand_size;
    bool is_unusual; /* locked, invalid, or with the further registers of APX */
    enum vector_length length;
    uint8_t vvvv, mask;
    bool broadcasts;

    /* The rest means something only if the instruction has a ModRM byte. */
    uint8_t operand_end;
    uint8_t reg, rm; /* with the bits that prefixes add */
    bool is_register;
    int32_t vector_index; /* of a gather or a scatter; or NO_REGISTER */
    struct operand operand;
};

/* Of at most INSTRUCTION_BYTES_MAX bytes. */
void encoding_read(struct encoding *encoding, const uint8_t *code, uint32_t available);

#endif
