/* It uses no library, since both the tool and the tests link it. */
#include "encoding.h"

#define PREFIX_LOCK 0xf0
#define RM_NO_BASE 5
#define SIB_NO_INDEX 4

/* What the prefixes add to the numbers of registers. */
struct extensions {
    uint8_t reg, index, base, rm_vector, index_vector;
};

static bool is_rex(uint8_t byte)
{
    return (byte & 0xf0) == PREFIX_REX;
}

static bool is_prefix(uint8_t byte)
{
    return is_rex(byte) || (byte & 0xe7) == 0x26 ||
           (byte >= PREFIX_FS && byte <= PREFIX_ADDRESS_SIZE) || byte == PREFIX_LOCK ||
           byte == PREFIX_REPNE || byte == PREFIX_REP;
}

/* Gives the REX prefix, which counts only if it is the last. */
static uint8_t read_prefixes(struct encoding *e)
{
    uint8_t rex = 0;

    for (uint8_t byte; is_prefix(byte = e->bytes[e->prefixes_end]); e->prefixes_end++) {
        rex = is_rex(byte) ? byte : 0;
        if (byte == PREFIX_REP || byte == PREFIX_REPNE)
            e->implied = byte == PREFIX_REP ? IMPLIED_F3 : IMPLIED_F2;
        else if (byte == PREFIX_OPERAND_SIZE && e->implied == IMPLIED_NONE)
            e->implied = IMPLIED_66;
        else if (byte == PREFIX_FS || byte == PREFIX_GS)
            e->operand.segment_prefix = byte;
        e->has_operand_size |= byte == PREFIX_OPERAND_SIZE;
        e->operand.has_32_bits |= byte == PREFIX_ADDRESS_SIZE;
        e->is_unusual |= byte == PREFIX_LOCK;
    }
    return rex;
}

/* From the bits R, X and B, in that order. */
static struct extensions extensions_of(uint8_t rxb)
{
    return (struct extensions){.reg = (rxb & 4) * 2, .index = (rxb & 2) * 4, .base = (rxb & 1) * 8};
}

static struct extensions read_escapes(struct encoding *e, const uint8_t *code, uint8_t rex)
{
    if (code[0] == ESCAPE)
        e->map = code[1] == ESCAPE_38 ? MAP_0F38 : code[1] == ESCAPE_3A ? MAP_0F3A : MAP_0F;
    e->code_end = e->prefixes_end + (e->map > MAP_0F ? 3 : e->map + 1);
    e->w = rex & 8;
    return extensions_of(rex);
}

/* VEX and EVEX invert the bits of registers' numbers. */
static struct extensions read_vex(struct encoding *e, const uint8_t *code)
{
    const bool is_short = code[0] == PREFIX_VEX_2;
    const uint8_t last = code[is_short ? 1 : 2];

    e->scheme = VEX;
    e->map = is_short ? MAP_0F : code[1] % 32;
    e->w = !is_short && last >> 7;
    e->vvvv = ~last >> 3 & 15;
    e->length = last >> 2 & 1;
    e->implied = last % 4;
    e->code_end = e->prefixes_end + (is_short ? 3 : 4);
    return extensions_of(~code[1] >> 5 & (is_short ? 4 : 7));
}

static struct extensions read_evex(struct encoding *e, const uint8_t *code)
{
    struct extensions add = extensions_of(~code[1] >> 5);
    const bool b = code[3] >> 4 & 1, is_register = code[5] >> 6 == MOD_REGISTER;

    add.reg |= ~code[1] & 16;
    add.rm_vector = add.index * 2;
    add.index_vector = (~code[3] & 8) * 2;
    e->scheme = EVEX;
    e->map = code[1] % 8;
    e->w = code[2] >> 7;
    e->vvvv = (~code[2] >> 3 & 15) | add.index_vector;
    e->implied = code[2] % 4;
    /* Between registers, b makes the length's bits a rounding mode. */
    e->length = b && is_register ? LENGTH_512 : code[3] >> 5 & 3;
    e->broadcasts = b && !is_register;
    e->mask = code[3] % 8;
    e->is_unusual |= code[1] & 8 || !(code[2] & 4) || e->length == LENGTHS;
    e->code_end = e->prefixes_end + 5;
    return add;
}

static void read_operand(struct encoding *e, struct extensions add)
{
    struct operand *operand = &e->operand;
    const uint8_t *next = e->bytes + e->code_end;
    const uint8_t mod = *next >> 6, rm = *next % 8;
    uint8_t base = rm;

    e->reg = (*next++ >> 3 & 7) | add.reg;
    e->rm = rm | add.base | add.rm_vector;
    e->is_register = mod == MOD_REGISTER;
    operand->index = e->vector_index = NO_REGISTER;
    if (rm == RM_SIB && !e->is_register) {
        const int32_t index = (*next >> 3 & 7) | add.index;

        operand->index = index == SIB_NO_INDEX ? NO_REGISTER : index;
        e->vector_index = index | add.index_vector;
        operand->scale_shift = *next >> 6;
        base = *next++ % 8;
    }

    const bool has_base = mod != 0 || base != RM_NO_BASE;
    operand->base = has_base ? base | add.base : NO_REGISTER;
    operand->is_relative = !has_base && rm != RM_SIB;
    operand->is_short = mod == 1;
    if (operand->is_short) {
        operand->displacement = *next - (*next & 0x80) * 2;
        next++;
    } else if (mod == 2 || !has_base) {
        operand->displacement =
            (int32_t)(next[0] | next[1] << 8 | next[2] << 16 | (uint32_t)next[3] << 24);
        next += sizeof(int32_t);
    }
    e->operand_end = next - e->bytes;
}

void encoding_read(struct encoding *e, const uint8_t *code, uint32_t available)
{
    *e = (struct encoding){.available = available};
    for (uint32_t i = 0; i < available; i++)
        e->bytes[i] = code[i];

    const uint8_t rex = read_prefixes(e);
    const uint8_t *rest = e->bytes + e->prefixes_end;
    const bool has_own_prefix = rex || e->implied;
    const struct extensions add = *rest == PREFIX_EVEX ? read_evex(e, rest)
                                  : *rest == PREFIX_VEX_2 || *rest == PREFIX_VEX_3
                                      ? read_vex(e, rest)
                                      : read_escapes(e, rest, rex);

    e->is_unusual |= e->scheme != LEGACY && has_own_prefix;
    e->code = e->bytes[e->code_end - 1];
    read_operand(e, add);
}
