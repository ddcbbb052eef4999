/* A thread's registers. Those that Valgrind lacks lie in the two shadow copies that it keeps behind
 * its own, so it copies them to a new thread and saves them in a signal's frame. */
#ifndef VPMU_REGISTERS_H
#define VPMU_REGISTERS_H

#include "core.h"

#include "libvex_guest_amd64.h"

#include "../decoder/form.h"

#define YMM_REGISTERS 16
#define ZMM_REGISTERS 32
#define MASK_REGISTERS 8
#define MXCSR_DEFAULT 0x1f80

enum general {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI
};

/* As xsave's components 5, 6 and 7. */
struct wide_registers {
    uint64_t masks[MASK_REGISTERS];
    U256 upper[YMM_REGISTERS];
    union vector high[ZMM_REGISTERS - YMM_REGISTERS];
};

#define X87_REGISTERS 8

/* As the start of fxsave's area. */
struct x87_registers {
    uint16_t control, status;
    uint8_t in_use; /* a bit for each register */
    uint8_t last_instruction[19];
    uint32_t mxcsr, mxcsr_mask; /* not x87's, but they lie here */
    struct {
        uint64_t mantissa;
        uint16_t exponent, unused[3];
    } stack[X87_REGISTERS]; /* from its top */
};

struct registers {
    VexGuestAMD64State vex;
    _Alignas(16) uint32_t mxcsr; /* Valgrind keeps only the rounding mode */
    struct x87_registers x87;    /* Valgrind's are doubles, and serve only MMX */
    _Alignas(16) struct wide_registers wide;
};

_Static_assert(sizeof(struct registers) <= 3 * sizeof(VexGuestAMD64State), "the shadows hold them");

#define REGISTERS_OFFSET(member) offsetof(struct registers, member)
#define GUEST_OFFSET(name) REGISTERS_OFFSET(vex.guest_##name)

/* Registers of each kind lie in the order of their encoding. */
static inline size_t general_offset(uint32_t number)
{
    return GUEST_OFFSET(RAX) + number * sizeof(uint64_t);
}

static inline size_t mask_offset(uint32_t number)
{
    return REGISTERS_OFFSET(wide.masks) + number * sizeof(uint64_t);
}

/* Of bits 0 to 255. */
static inline size_t vector_offset(uint32_t number)
{
    return number < YMM_REGISTERS
               ? GUEST_OFFSET(YMM0) + number * sizeof(U256)
               : REGISTERS_OFFSET(wide.high) + (number - YMM_REGISTERS) * sizeof(union vector);
}

/* Of bits 256 to 511. */
static inline size_t upper_offset(uint32_t number)
{
    return number < YMM_REGISTERS ? REGISTERS_OFFSET(wide.upper) + number * sizeof(U256)
                                  : vector_offset(number) + sizeof(U256);
}

#endif
