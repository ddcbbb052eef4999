/* A stub loads the registers that the instruction names, runs it, and stores those that it wrote.
 * Vector and mask registers keep their numbers, since a caller saves them all. General ones are
 * renamed, and memory becomes (%rsi). */
#include "stub.h"

#include "pub_tool_deduppoolalloc.h"

#define STUB_BYTES_MAX 256
#define POOL_BYTES 65536
#define STUB_ALIGNMENT 8
#define MOD_DISPLACEMENT_32 2
#define EVEX_TAIL_KEPT 0xf7 /* z, L'L, b and aaa */

struct code {
    uint8_t bytes[STUB_BYTES_MAX];
    uint32_t length;
};

/* An instruction to assemble. Its last operand is register `rm`, or memory with `rm` as the base.
 */
struct fields {
    enum scheme scheme;
    enum map map;
    enum implied implied;
    uint8_t code;
    bool w;
    enum vector_length length;
    uint8_t evex_tail;
    uint8_t reg, vvvv, rm;
    bool is_register, has_index;
    uint8_t index, scale_shift;
    uint32_t displacement;
};

static void put(struct code *code, const uint8_t *bytes, uint32_t count)
{
    tl_assert(code->length + count <= STUB_BYTES_MAX);
    VG_(memcpy)(code->bytes + code->length, bytes, count);
    code->length += count;
}

#define PUT(code, ...) put(code, (const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))
#define BYTES_32(value) (value) & 0xff, (value) >> 8 & 0xff, (value) >> 16 & 0xff, (value) >> 24

static void assemble(struct code *code, struct fields f)
{
    const uint8_t x = f.is_register ? f.rm >> 4 : f.index >> 3 & 1;
    const uint8_t rxb = (f.reg >> 3 & 1) << 2 | x << 1 | (f.rm >> 3 & 1);
    const uint8_t last = f.w << 7 | (~f.vvvv & 15) << 3 | f.implied;

    if (f.scheme == EVEX) {
        PUT(code, PREFIX_EVEX, (~rxb & 7) << 5 | (~f.reg & 16) | f.map, last | 4,
            f.evex_tail | (~(f.vvvv | f.index) & 16) >> 1);
    } else if (f.scheme == VEX) {
        PUT(code, PREFIX_VEX_3, (~rxb & 7) << 5 | f.map, last | f.length << 2);
    } else {
        if (f.implied)
            PUT(code, prefix_of(f.implied));
        PUT(code, PREFIX_REX | f.w << 3 | rxb);
        if (f.map != MAP_ONE_BYTE)
            PUT(code, ESCAPE);
        if (f.map > MAP_0F)
            PUT(code, f.map == MAP_0F38 ? ESCAPE_38 : ESCAPE_3A);
    }
    PUT(code, f.code,
        (f.is_register ? MOD_REGISTER : MOD_DISPLACEMENT_32) << 6 | f.reg % 8 << 3 |
            (f.has_index ? RM_SIB : f.rm % 8));
    if (f.has_index)
        PUT(code, f.scale_shift << 6 | f.index % 8 << 3 | f.rm % 8);
    if (!f.is_register)
        PUT(code, BYTES_32(f.displacement));
}

/* Between register `reg` and a place in struct registers. */
static void move(struct code *code, struct fields f, uint8_t reg, size_t offset)
{
    f.reg = reg;
    f.rm = RDI;
    f.displacement = offset;
    f.evex_tail = f.length << 5;
    assemble(code, f);
}

static void move_general(struct code *code, bool stores, enum general host, size_t offset)
{
    move(code, (struct fields){.code = stores ? 0x89 : 0x8b, .w = true}, host, offset);
}

static void move_mask(struct code *code, bool stores, uint8_t number)
{
    const struct fields kmovq = {VEX, MAP_0F, .code = stores ? 0x91 : 0x90, .w = true};

    move(code, kmovq, number % MASK_REGISTERS, mask_offset(number % MASK_REGISTERS));
}

/* No operand is wider than the instruction's length, but what it clears must be stored too. */
static void move_vector(struct code *code, bool stores, uint8_t number, const struct encoding *e)
{
    static const enum vector_length widest[] = {
        [LEGACY] = LENGTH_128, [VEX] = LENGTH_256, [EVEX] = LENGTH_512};
    struct fields movups = {e->scheme, MAP_0F, .code = stores ? 0x11 : 0x10,
                            .length = stores ? widest[e->scheme] : e->length};
    const bool is_split = movups.length == LENGTH_512 && number < YMM_REGISTERS;

    if (is_split)
        movups.length = LENGTH_256;
    move(code, movups, number, vector_offset(number));
    if (!is_split)
        return;

    /* vextractf64x4 or vinsertf64x4 */
    move(code,
         (struct fields){EVEX, MAP_0F3A, IMPLIED_66, stores ? 0x1b : 0x1a, true, LENGTH_512,
                         .vvvv = stores ? 0 : number},
         number, upper_offset(number));
    PUT(code, 1);
}

static void move_operand(struct code *code, bool stores, enum use use, uint8_t number,
                         enum general host, const struct encoding *e)
{
    if (stores && !(use & WRITTEN))
        return;
    switch (use & ~WRITTEN) {
    case V_IN:
        move_vector(code, stores, number, e);
        break;
    case K_IN:
        move_mask(code, stores, number);
        break;
    case R_IN:
        move_general(code, stores, host, general_offset(number % 16));
        break;
    default:
        break;
    }
}

static void move_operands(struct code *code, bool stores, const struct form *form,
                          const struct encoding *e)
{
    const bool is_scattered = form->masking == SCATTERED;

    move_operand(code, stores, form->reg, e->reg, RAX, e);
    move_operand(code, stores, form->vvvv, e->vvvv, RAX, e);
    if (e->is_register)
        move_operand(code, stores, form->rm, e->rm, RCX, e);
    for (enum general each = RAX; form->traits & IMPLIES_GENERALS && each <= RDX; each++)
        move_general(code, stores, each, general_offset(each));
    /* It writes a pair. */
    if (form->extension == ISA_AVX512_VP2INTERSECT)
        move_mask(code, stores, e->reg ^ 1);
    if (is_scattered && !stores)
        move_vector(code, stores, e->vector_index, e);
    if (e->mask && (is_scattered || !stores))
        move_mask(code, stores, e->mask);
}

static void put_instruction(struct code *code, const struct form *form, const struct encoding *e)
{
    const bool is_scattered = form->masking == SCATTERED;
    const uint8_t rm = (form->rm & ~WRITTEN) == R_IN ? RCX : e->rm;

    assemble(code,
             (struct fields){e->scheme, e->map, e->implied, e->code, e->w, e->length,
                             .evex_tail = e->bytes[e->prefixes_end + 3] & EVEX_TAIL_KEPT,
                             .reg = (form->reg & ~WRITTEN) == R_IN ? RAX : e->reg, .vvvv = e->vvvv,
                             .rm = e->is_register ? rm : RSI, .is_register = e->is_register,
                             .has_index = is_scattered, .index = is_scattered ? e->vector_index : 0,
                             .scale_shift = e->operand.scale_shift});
    put(code, e->bytes + e->operand_end, form->immediate_bytes);
}

/* Valgrind's operation 0 takes the flags from its first operand as they are. */
static void store_flags(struct code *code)
{
    PUT(code, 0x9c, 0x58, 0x25, BYTES_32(ARITHMETIC_FLAGS)); /* pushf; pop %rax; and $FLAGS, %eax */
    move_general(code, true, RAX, GUEST_OFFSET(CC_DEP1));
    PUT(code, 0x31, 0xc0); /* xor %eax, %eax */
    move_general(code, true, RAX, GUEST_OFFSET(CC_OP));
    move_general(code, true, RAX, GUEST_OFFSET(CC_DEP2));
    move_general(code, true, RAX, GUEST_OFFSET(CC_NDEP));
}

stub_function *stub_for(const struct form *form, const struct encoding *e)
{
    static DedupPoolAlloc *stubs; /* Valgrind's heap is executable */
    struct code code = {.length = 0};

    move_operands(&code, false, form, e);
    if (form->traits & READS_FLAGS)
        PUT(&code, 0x56, 0x9d); /* push %rsi; popf */
    put_instruction(&code, form, e);
    move_operands(&code, true, form, e);
    if (form->traits & SETS_FLAGS)
        store_flags(&code);
    /* Valgrind's code is SSE. */
    if (e->scheme != LEGACY)
        PUT(&code, PREFIX_VEX_2, 0xf8, 0x77); /* vzeroupper */
    PUT(&code, 0xc3);                         /* ret */
    if (!stubs)
        stubs = VG_(newDedupPA)(POOL_BYTES, STUB_ALIGNMENT, VG_(malloc), "vpmu.stubs", VG_(free));
    return (stub_function *)VG_(allocEltDedupPA)(stubs, code.length, code.bytes);
}
