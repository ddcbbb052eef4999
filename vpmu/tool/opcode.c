/* Looks only as far as is needed to tell the kinds apart. */
#include "opcode.h"

void opcode_read(struct encoding *encoding, uint64_t address)
{
    const uint64_t page_end = VG_PGROUNDDN(address) + PAGE_BYTES;
    const bool ends_with_page = page_end - address < INSTRUCTION_BYTES_MAX &&
                                !VG_(am_is_valid_for_client)(page_end, 1, VKI_PROT_EXEC);

    encoding_read(encoding, (const uint8_t *)address,
                  ends_with_page ? page_end - address : INSTRUCTION_BYTES_MAX);
}

/* Of 0F AE: with F3 and a register, where ModRM's reg field is 0 to 3. */
static enum opcode_kind kind_of_base_access(struct opcode *opcode, const struct encoding *e)
{
    const uint8_t reg = e->reg % 8;

    if (e->implied != IMPLIED_F3 || reg > 3)
        return OPCODE_PLAIN;
    opcode->operand = (struct operand){
        .base = e->rm, .has_32_bits = !e->w, .segment_prefix = reg % 2 ? PREFIX_GS : PREFIX_FS};
    return reg < 2 ? OPCODE_READ_BASE : OPCODE_WRITE_BASE;
}

static enum opcode_kind kind_of_escaped(struct opcode *opcode, const struct encoding *e)
{
    const uint8_t reg = e->reg % 8;

    switch (e->code) {
    case 0x0b:
    case 0xb9:
    case 0xff:
        return OPCODE_UD;
    case 0x0d:
    case 0x18:
        if (e->is_register || reg > 3)
            return OPCODE_PLAIN;
        if (reg > 1)
            opcode->prefetch = PREFETCH_TO_L2;
        else if (e->code == 0x0d && reg == 1)
            opcode->prefetch = PREFETCH_TO_WRITE;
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
        return e->is_register ? OPCODE_REGISTER_BIT : OPCODE_PLAIN;
    case 0xae:
        if (e->is_register)
            return kind_of_base_access(opcode, e);
        return reg == 7 ? OPCODE_CLFLUSH : OPCODE_PLAIN;
    default:
        return OPCODE_PLAIN;
    }
}

static enum opcode_kind kind_of_one_byte(const struct encoding *e)
{
    switch (e->code) {
    case 0x70 ... 0x7f:
    case 0xe0 ... 0xe3:
        return OPCODE_CONDITIONAL;
    case 0xa4 ... 0xa7:
    case 0xaa ... 0xaf:
        return e->implied >= IMPLIED_F3 ? OPCODE_REPEATED : OPCODE_PLAIN;
    case 0xc2:
    case 0xc3:
        return OPCODE_RETURN;
    case 0xe8:
        return OPCODE_CALL;
    case 0xe9:
    case 0xeb:
        return OPCODE_JUMP;
    case 0xff:
        if (e->reg % 8 == 2)
            return OPCODE_CALL;
        return e->reg % 8 == 4 ? OPCODE_JUMP : OPCODE_PLAIN;
    default:
        return OPCODE_PLAIN;
    }
}

/* movntps and its kin, movnti, movntdq and maskmovdqu; and movdiri */
static bool is_streaming_store(const struct encoding *e)
{
    return (e->map == MAP_0F &&
            (e->code == 0x2b || e->code == 0xc3 || e->code == 0xe7 || e->code == 0xf7)) ||
           (e->map == MAP_0F38 && e->code == 0xf9);
}

struct opcode opcode_at(uint64_t address, uint32_t length)
{
    struct encoding e;

    opcode_read(&e, address);

    struct opcode opcode = {.next = address + length, .operand = e.operand};
    if (e.scheme != LEGACY)
        opcode.kind = OPCODE_VECTOR;
    else if (e.map == MAP_ONE_BYTE)
        opcode.kind = kind_of_one_byte(&e);
    else if (e.map == MAP_0F)
        opcode.kind = kind_of_escaped(&opcode, &e);

    const bool is_base = opcode.kind == OPCODE_READ_BASE || opcode.kind == OPCODE_WRITE_BASE;
    if (opcode.kind == OPCODE_RDPMC)
        opcode.next = address + e.code_end;
    else if (is_base && !length)
        opcode.next = address + e.operand_end;
    else if (is_base || (!length && opcode.kind < OPCODE_UD))
        opcode.kind = OPCODE_PLAIN;
    if (length) {
        opcode.arithmetic = arithmetic_of(&e);
        opcode.streams = is_streaming_store(&e);
    }
    return opcode;
}
