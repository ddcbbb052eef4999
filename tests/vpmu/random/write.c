/* write FAMILY SEED DRAWS: draws random bytes that often, and writes the instructions that Zydis
 * finds in them, with registers that make them address the data. Fails if the virtual PMU's decoder
 * disagrees with Zydis on one. */
#include <Zydis/Zydis.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../../vpmu/decoder/form.h"
#include "trial.h"

#define TRIALS_PER_MNEMONIC 24
#define SET(name) ZYDIS_ISA_SET_##name

enum family {
    AVX512,
    NEWER, /* what else Valgrind lacks */
    OLDER, /* SSE, AVX and AVX2 */
    X87,
    FAMILIES
};

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const ZydisDecodedOperand *memory;
};

static uint64_t state;
static ZydisDecoder decoder;

static uint64_t below(uint64_t limit)
{
    return next_random(&state) % limit;
}

/* Mostly with the values of the fields that few instructions do without. */
static void draw_bytes(uint8_t bytes[16], enum family family)
{
    static const uint8_t prefixes[] = {0x66, 0x66, 0xf2, 0xf3}, maps[] = {1, 1, 2, 2, 2, 3, 5, 6};
    const uint8_t vvvv = below(2) ? 0x78 : 0;
    uint8_t *next = bytes;

    for (size_t i = 0; i < 16; i++)
        bytes[i] = below(256);
    if (!below(16))
        *next++ = below(2) ? PREFIX_ADDRESS_SIZE : PREFIX_GS;
    if (family == X87) {
        if (!below(4))
            *next++ = PREFIX_REX | below(16);
        *next = X87_FIRST + below(8);
    } else if (family == AVX512 && below(8)) {
        next[0] = PREFIX_EVEX;
        next[1] = (next[1] & 0xf0) | maps[below(sizeof maps)];
        next[2] |= 4 | vvvv;
        next[3] |= vvvv & 8;
        if (!below(4))
            next[5] = (next[5] & ~7) | RM_SIB;
    } else if (family == AVX512 || below(2)) {
        next[0] = below(2) ? PREFIX_VEX_2 : PREFIX_VEX_3;
        if (next[0] == PREFIX_VEX_3)
            next[1] = (next[1] & 0xe0) | (1 + below(3));
        next[next[0] == PREFIX_VEX_3 ? 2 : 1] |= vvvv;
    } else {
        if (below(4))
            *next++ = prefixes[below(sizeof prefixes)];
        if (below(2))
            *next++ = PREFIX_REX | below(16);
        *next++ = ESCAPE;
        if (below(3))
            *next = below(2) ? ESCAPE_38 : ESCAPE_3A;
    }
}

/* The trials set up neither MMX nor the address in RDI. */
static bool is_set_up(const struct decoded *d)
{
    for (uint32_t i = 0; i < d->instruction.operand_count; i++) {
        if (d->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            ZydisRegisterGetClass(d->operands[i].reg.value) == ZYDIS_REGCLASS_MMX)
            return false;
    }
    return d->instruction.mnemonic != ZYDIS_MNEMONIC_CVTPI2PS &&
           d->instruction.mnemonic != ZYDIS_MNEMONIC_MASKMOVDQU &&
           d->instruction.mnemonic != ZYDIS_MNEMONIC_VMASKMOVDQU;
}

static enum family family_of(const struct decoded *d)
{
    switch (d->instruction.meta.isa_set) {
    case SET(AVX512PF_512):
    case SET(AVX512_4FMAPS_512)... SET(AVX512_4VNNIW_512): /* only Xeon Phi had them */
        return FAMILIES;
    case SET(AVX_GFNI):
    case SET(AVX_VNNI):
    case SET(CLFLUSHOPT):
    case SET(CLWB):
    case SET(GFNI):
    case SET(SHA):
    case SET(SSE4A):
    case SET(VAES):
    case SET(VPCLMULQDQ):
        return NEWER;
    case SET(FCMOV):
    case SET(SSE3X87):
    case SET(X87):
        return X87;
    case SET(AES):
    case SET(AVX):
    case SET(AVX2):
    case SET(AVX2GATHER):
    case SET(AVXAES):
    case SET(F16C):
    case SET(FMA):
    case SET(PCLMULQDQ):
    case SET(SSE):
    case SET(SSE2):
    case SET(SSE3):
    case SET(SSE4):
    case SET(SSE42):
    case SET(SSSE3):
        return is_set_up(d) ? OLDER : FAMILIES;
    default:
        return strncmp(ZydisISASetGetString(d->instruction.meta.isa_set), "AVX512", 6) ? FAMILIES
                                                                                       : AVX512;
    }
}

static bool decode(struct decoded *d, const uint8_t *bytes)
{
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, INSTRUCTION_BYTES_MAX, &d->instruction,
                                           d->operands)))
        return false;
    d->memory = NULL;
    for (uint32_t i = 0; i < d->instruction.operand_count; i++) {
        if (d->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            d->memory = &d->operands[i];
    }
    /* Zydis 4.0 sees that base where the encoding says that there is none. */
    return !d->memory || d->memory->mem.base != ZYDIS_REGISTER_R13D || d->instruction.raw.modrm.mod;
}

static bool is_relative(const struct decoded *d)
{
    return ZydisRegisterGetClass(d->memory->mem.base) == ZYDIS_REGCLASS_IP;
}

static int32_t number_of(ZydisRegister name)
{
    return name ? ZydisRegisterGetId(name) : NO_REGISTER;
}

/* Valgrind's own instructions stay aligned and inside, since it faults less exactly. */
static uint64_t draw_address(enum family family)
{
    const uint64_t alignment = family == OLDER || !below(4) ? 64 : below(2) ? 4 : 1;
    const uint64_t around = family == OLDER || below(2) ? DATA_BYTES / 2 : below(2) * DATA_BYTES;

    return (DATA_ADDRESS + around - 72 + below(80)) / alignment * alignment;
}

/* Makes the operand name `address`, apart from a vector index. False if it cannot. */
static bool aim(struct trial *trial, struct decoded *d, uint64_t address)
{
    const ZydisDecodedOperandMem *memory = &d->memory->mem;
    const int32_t base = is_relative(d) ? NO_REGISTER : number_of(memory->base);
    const int32_t index = number_of(memory->index);

    if (memory->type == ZYDIS_MEMOP_TYPE_VSIB) {
        const bool has_qwords = d->instruction.opcode % 2;

        trial->index_register = index;
        for (size_t i = 0; i < 16; i++) {
            const int64_t value = (int64_t)below(64) - 32;

            memcpy((char *)trial->indices + (has_qwords ? i / 2 * 8 : i * 4), &value,
                   4 << has_qwords);
        }
        if (d->instruction.address_width == 32)
            return false;
    } else if (index != NO_REGISTER) {
        trial->general[index] = below(512) - 256;
        address -= trial->general[index] * memory->scale;
        if (index == base)
            return false;
    }
    if (base != NO_REGISTER) {
        trial->general[base] = address - memory->disp.value;
        if (d->instruction.address_width == 32)
            trial->general[base] ^= next_random(&state) << 32;
        return true;
    }
    address -= is_relative(d) ? CODE_ADDRESS + trial->length : 0;
    memcpy(trial->bytes + d->instruction.raw.disp.offset, &address, sizeof(int32_t));
    return decode(d, trial->bytes);
}

static bool agrees_on_memory(const struct form *form, const struct encoding *e,
                             const struct decoded *d)
{
    const ZydisDecodedOperandMem *memory = &d->memory->mem;
    const struct operand operand = form_operand(form, e);
    const int32_t index = form->masking == SCATTERED ? e->vector_index : operand.index;

    return operand.displacement == memory->disp.value && operand.is_relative == is_relative(d) &&
           (operand.is_relative || operand.base == number_of(memory->base)) &&
           index == number_of(memory->index) &&
           (index == NO_REGISTER || 1 << operand.scale_shift == memory->scale) &&
           (form->traits & SPECIAL ||
            (form_reach(form, e).bytes * 8 == d->memory->size &&
             !(form->traits & STORES) == !(d->memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)));
}

static enum prediction predict(const struct trial *trial, struct reach reach, uint8_t mask,
                               uint64_t address)
{
    struct access accesses[LANES_MAX];
    union vector indices;

    memcpy(&indices, trial->indices, sizeof indices);
    for (uint32_t i = reach_accesses(reach, address, trial->masks[mask], &indices, accesses);
         i--;) {
        if (accesses[i].address < DATA_ADDRESS ||
            accesses[i].address + accesses[i].bytes > DATA_ADDRESS + DATA_BYTES)
            return PREDICTS_FAULT;
    }
    return PREDICTS_ACCESS;
}

/* Gives whether CPUID shows it. A hypervisor may hide what the CPU would run all the same. */
static bool check_our_decoder(struct trial *trial, const struct decoded *d, enum family family,
                              uint64_t address)
{
    struct encoding e;

    encoding_read(&e, trial->bytes, trial->length);

    const struct form *form = form_of(&e);
    if (!form && family == OLDER)
        return true;
    if (!form || form_length(form, &e) != trial->length || e.is_register != !d->memory ||
        (d->memory && !agrees_on_memory(form, &e, d)))
        errx(EXIT_FAILURE, "the decoder disagrees with Zydis on %s", trial->text);
    /* vextractf32x4 and its kin write only the selected lanes, but may fault for the others. */
    if (d->memory && family != OLDER && !(form->traits & SPECIAL) &&
        !(form->traits & STORES &&
          d->instruction.meta.exception_class == ZYDIS_EXCEPTION_CLASS_E6NF))
        trial->prediction = predict(trial, form_reach(form, &e), e.mask, address);
    return form_lacks(form, &e) == ISA_COUNT;
}

static uint64_t draw_mask(void)
{
    const uint64_t some = next_random(&state), width = below(64);

    switch (below(5)) {
    case 0:
        return (UINT64_C(1) << width % 17) - 1;
    case 1:
        return UINT64_MAX << width % 17;
    case 2:
        return UINT64_C(1) << width;
    default:
        return some;
    }
}

/* Valgrind refuses some bits that the CPU ignores, and that no assembler sets. */
static bool has_idle_bit(const struct decoded *d, const uint8_t bytes[16])
{
    const ZydisDecodedInstructionRaw *raw = &d->instruction.raw;
    const bool is_vex = d->instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX;
    const size_t last = is_vex ? raw->vex.offset + raw->vex.size - 1 : raw->rex.offset;
    const uint8_t bits[] = {is_vex ? raw->vex.W << 7 : raw->rex.W << 3,
                            is_vex ? raw->vex.L << 2 : 0};

    for (size_t i = 0; i < sizeof bits; i++) {
        uint8_t other[16];
        struct decoded without;

        memcpy(other, bytes, sizeof other);
        other[last] ^= bits[i];
        if (bits[i] && decode(&without, other) &&
            without.instruction.mnemonic == d->instruction.mnemonic &&
            without.operands[0].size == d->operands[0].size &&
            without.operands[1].size == d->operands[1].size &&
            without.operands[2].size == d->operands[2].size)
            return true;
    }
    for (size_t i = 0; i < raw->prefix_count; i++) {
        if (raw->prefixes[i].type == ZYDIS_PREFIX_TYPE_IGNORED)
            return true;
    }
    return false;
}

static bool draw_trial(struct trial *trial, enum family family)
{
    static uint32_t drawn[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    const uint64_t address = draw_address(family);
    ZydisFormatter formatter;
    struct decoded d;

    *trial = (struct trial){.index_register = NO_INDEX, .seed = next_random(&state)};
    draw_bytes(trial->bytes, family);
    if (!decode(&d, trial->bytes) || family_of(&d) != family ||
        drawn[d.instruction.mnemonic] == TRIALS_PER_MNEMONIC ||
        (family == OLDER && has_idle_bit(&d, trial->bytes)))
        return false;
    trial->length = d.instruction.length;
    for (size_t i = 0; i < 16; i++) {
        trial->general[i] = next_random(&state) >> below(64);
        trial->masks[i / 2] = draw_mask();
    }
    if (d.memory && !aim(trial, &d, address))
        return false;
    trial->mxcsr = below(2) ? MXCSR_DEFAULT : below(1 << 16) | (below(8) ? MXCSR_DEFAULT : 0);
    trial->defined_flags = ARITHMETIC_FLAGS & ~d.instruction.cpu_flags->undefined;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterFormatInstruction(&formatter, &d.instruction, d.operands,
                                    d.instruction.operand_count_visible, trial->text,
                                    sizeof trial->text, CODE_ADDRESS, NULL);
    drawn[d.instruction.mnemonic]++;
    return check_our_decoder(trial, &d, family, address);
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"avx512", "newer", "older", "x87"};
    enum family family = 0;
    struct trial trial;

    while (argc == 4 && family < FAMILIES && strcmp(argv[1], names[family]) != 0)
        family++;
    if (argc != 4 || family == FAMILIES)
        errx(EXIT_FAILURE, "usage: write avx512|newer|older|x87 SEED DRAWS");
    state = strtoull(argv[2], NULL, 10);
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (uint64_t left = strtoull(argv[3], NULL, 10); left; left--) {
        if (draw_trial(&trial, family))
            fwrite(&trial, sizeof trial, 1, stdout);
    }
    return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
