/* Decodes only as far as is needed to tell the kinds apart. */
#include "opcode.h"

#define INSTRUCTION_BYTES_MAX 15
#define PREFIX_OPERAND_SIZE 0x66
#define PREFIX_ADDRESS_SIZE 0x67
#define PREFIX_REPNE 0xf2
#define PREFIX_REP 0xf3
#define ESCAPE 0x0f
#define VEX_3 0xc4
#define VEX_2 0xc5
#define REX_B 1
#define REX_X 2
#define REX_W 8

#define MOD(modrm) ((modrm) >> 6)
#define REG(modrm) ((modrm) >> 3 & 7)
#define RM(modrm) ((modrm) % 8)
#define MOD_REGISTER 3
#define RM_SIB 4
#define RM_NO_BASE 5
#define SIB_NO_INDEX 4

static bool is_rex(uint8_t byte)
{
    return (byte & 0xf0) == 0x40;
}

static bool is_prefix(uint8_t byte)
{
    return is_rex(byte) || (byte & 0xe7) == 0x26 ||
           (byte >= PREFIX_FS && byte <= PREFIX_ADDRESS_SIZE) || byte == 0xf0 ||
           byte == PREFIX_REPNE || byte == PREFIX_REP;
}

static void decode_operand(struct opcode *opcode, const uint8_t *code, uint8_t rex)
{
    struct operand *operand = &opcode->operand;
    const uint8_t modrm = *code++;
    uint8_t base = RM(modrm);
    int32_t displacement = 0;

    operand->index = NO_REGISTER;
    if (RM(modrm) == RM_SIB) {
        const uint8_t sib = *code++;
        const int32_t index = REG(sib) | (rex & REX_X ? 8 : 0);

        operand->index = index == SIB_NO_INDEX ? NO_REGISTER : index;
        operand->scale_shift = MOD(sib);
        base = RM(sib);
    }

    const bool has_base = MOD(modrm) != 0 || base != RM_NO_BASE;
    operand->base = has_base ? base | (rex & REX_B ? 8 : 0) : NO_REGISTER;
    if (MOD(modrm) == 1)
        displacement = *code - (*code & 0x80) * 2;
    else if (MOD(modrm) == 2 || !has_base)
        VG_(memcpy)(&displacement, code, sizeof displacement);
    operand->displacement = displacement;
    if (!has_base && RM(modrm) != RM_SIB)
        operand->displacement += (int64_t)opcode->next;
}

static enum opcode_kind kind_of_escaped(struct opcode *opcode, const uint8_t *code, uint8_t rex)
{
    const uint8_t modrm = code[1];

    switch (code[0]) {
    case 0x0b:
        return OPCODE_UD2;
    case 0x0d:
    case 0x18:
        if (MOD(modrm) == MOD_REGISTER || REG(modrm) > 3)
            return OPCODE_PLAIN;
        if (REG(modrm) > 1)
            opcode->prefetch = PREFETCH_TO_L2;
        else if (code[0] == 0x0d && REG(modrm) == 1)
            opcode->prefetch = PREFETCH_TO_WRITE;
        decode_operand(opcode, code + 1, rex);
        return OPCODE_PREFETCH;
    case 0x30:
        return OPCODE_WRMSR;
    case 0x32:
        return OPCODE_RDMSR;
    case 0x33:
        return OPCODE_RDPMC;
    case 0x80 ... 0x8f:
        return OPCODE_CONDITIONAL;
    case 0xa2:
        return OPCODE_CPUID;
    case 0xa3:
    case 0xab:
    case 0xb3:
    case 0xbb:
        return MOD(modrm) == MOD_REGISTER ? OPCODE_REGISTER_BIT : OPCODE_PLAIN;
    case 0xae:
        if (MOD(modrm) == MOD_REGISTER || REG(modrm) != 7)
            return OPCODE_PLAIN;
        decode_operand(opcode, code + 1, rex);
        return OPCODE_CLFLUSH;
    default:
        return OPCODE_PLAIN;
    }
}

/* After F3: 0F AE with a register, where ModRM's reg field is 0 to 3. */
static bool decode_base_access(struct opcode *opcode, const uint8_t *code, uint8_t rex)
{
    const uint8_t modrm = code[2];

    if (code[0] != ESCAPE || code[1] != 0xae || MOD(modrm) != MOD_REGISTER || REG(modrm) > 3)
        return false;
    opcode->kind = REG(modrm) < 2 ? OPCODE_READ_BASE : OPCODE_WRITE_BASE;
    opcode->operand = (struct operand){.base = RM(modrm) | (rex & REX_B ? 8 : 0),
                                       .has_32_bits = !(rex & REX_W),
                                       .segment_prefix = REG(modrm) % 2 ? PREFIX_GS : PREFIX_FS};
    return true;
}

static enum opcode_kind kind_of_plain(const uint8_t *code, bool repeated)
{
    switch (code[0]) {
    case 0x70 ... 0x7f:
    case 0xe0 ... 0xe3:
        return OPCODE_CONDITIONAL;
    case 0xa4 ... 0xa7:
    case 0xaa ... 0xaf:
        return repeated ? OPCODE_REPEATED : OPCODE_PLAIN;
    case 0xc2:
    case 0xc3:
        return OPCODE_RETURN;
    case VEX_3:
    case VEX_2:
        return OPCODE_VECTOR;
    case 0xe8:
        return OPCODE_CALL;
    case 0xe9:
    case 0xeb:
        return OPCODE_JUMP;
    case 0xff:
        if (REG(code[1]) == 2)
            return OPCODE_CALL;
        return REG(code[1]) == 4 ? OPCODE_JUMP : OPCODE_PLAIN;
    default:
        return OPCODE_PLAIN;
    }
}

/* `implied` is what the prefixes of an instruction without VEX say. */
static struct vector_code vector_code_at(const uint8_t *code, uint32_t implied)
{
    if (code[0] == VEX_2)
        return (struct vector_code){MAP_0F, code[1] & 3, code[2], false, code[1] & 4};
    if (code[0] == VEX_3)
        return (struct vector_code){code[1] & 0x1f, code[2] & 3, code[3], code[2] & 0x80,
                                    code[2] & 4};
    if (code[0] != ESCAPE)
        return (struct vector_code){0};
    if (code[1] == 0x38 || code[1] == 0x3a)
        return (struct vector_code){code[1] == 0x38 ? MAP_0F38 : MAP_0F3A, implied,
                                    .code = code[2]};
    return (struct vector_code){MAP_0F, implied, .code = code[1]};
}

/* movntps and its kin, movnti, movntdq, and maskmovdqu */
static bool is_streaming_store(struct vector_code vector)
{
    return vector.map == MAP_0F && (vector.code == 0x2b || vector.code == 0xc3 ||
                                    vector.code == 0xe7 || vector.code == 0xf7);
}

struct opcode opcode_at(uint64_t address, uint32_t length)
{
    /* A copy with room to spare, so that looking ahead never leaves the guest's mapping. */
    uint8_t bytes[2 * INSTRUCTION_BYTES_MAX] = {0};
    struct opcode opcode = {.next = address + length};
    const uint8_t *code = bytes;
    uint32_t implied = IMPLIED_NONE;
    uint8_t rex = 0;

    for (size_t i = 0; i < INSTRUCTION_BYTES_MAX; i++) {
        if (length ? i >= length : !VG_(am_is_valid_for_client)(address + i, 1, VKI_PROT_EXEC))
            break;
        bytes[i] = ((const uint8_t *)address)[i];
    }
    for (; is_prefix(*code); code++) {
        rex = is_rex(*code) ? *code : 0;
        if (*code == PREFIX_REP || *code == PREFIX_REPNE)
            implied = *code == PREFIX_REP ? IMPLIED_F3 : IMPLIED_F2;
        else if (*code == PREFIX_OPERAND_SIZE && implied == IMPLIED_NONE)
            implied = IMPLIED_66;
        opcode.operand.has_32_bits |= *code == PREFIX_ADDRESS_SIZE;
        if (*code == PREFIX_FS || *code == PREFIX_GS)
            opcode.operand.segment_prefix = *code;
    }

    const bool repeated = implied >= IMPLIED_F3;
    if (length) {
        opcode.arithmetic = arithmetic_of(vector_code_at(code, implied));
        opcode.streams = is_streaming_store(vector_code_at(code, implied));
    }
    if (!length && repeated && decode_base_access(&opcode, code, rex)) {
        opcode.next = address + (code + 3 - bytes);
        return opcode;
    }
    opcode.kind =
        *code == ESCAPE ? kind_of_escaped(&opcode, code + 1, rex) : kind_of_plain(code, repeated);
    if (opcode.kind == OPCODE_RDPMC)
        opcode.next = address + (code + 2 - bytes);
    else if (!length && opcode.kind < OPCODE_UD2)
        opcode.kind = OPCODE_PLAIN;
    return opcode;
}
