/* Prints forms.inc: has Zydis decode every combination of the fields that tell forms apart. */
#include <Zydis/Zydis.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "form.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define EVEX_MAPS 7
#define ROWS_MAX 1024 /* of one opcode, before they are merged */

struct fields {
    uint8_t scheme, map, code, implied, w, reg, rm, length;
    bool is_register, broadcasts, is_masked;
};

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

struct row {
    struct form form;
    uint16_t mnemonic; /* so that there is no padding to compare */
};

static ZydisDecoder decoder;

/* Memory is 1(%rax,%r10), and vvvv is register 0, which is also what an unused one must hold. */
static bool decode_with(struct fields f, bool has_high_reg, struct decoded *out)
{
    uint8_t bytes[INSTRUCTION_BYTES_MAX] = {0}, *next = bytes;

    if (f.scheme == LEGACY) {
        *next = prefix_of(f.implied);
        next += f.implied != IMPLIED_NONE;
        *next++ = PREFIX_REX | f.w << 3 | 2;
        if (f.map != MAP_ONE_BYTE)
            *next++ = ESCAPE;
        if (f.map > MAP_0F)
            *next++ = f.map == MAP_0F38 ? ESCAPE_38 : ESCAPE_3A;
    } else {
        *next++ = f.scheme == VEX ? PREFIX_VEX_3 : PREFIX_EVEX;
        *next++ =
            !has_high_reg << 7 | f.is_register << 6 | 1 << 5 | (f.scheme == EVEX) << 4 | f.map;
        *next++ = f.w << 7 | 0x78 | (f.scheme == EVEX || f.length) << 2 | f.implied;
        if (f.scheme == EVEX)
            *next++ = f.length << 5 | f.broadcasts << 4 | 8 | f.is_masked;
    }
    *next++ = f.code;
    *next++ = f.reg << 3 | (f.is_register ? MOD_REGISTER << 6 | f.rm : 1 << 6 | RM_SIB);
    if (!f.is_register)
        memcpy(next, (uint8_t[]){2 << 3, 1}, 2);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, sizeof bytes, &out->instruction,
                                           out->operands)))
        return false;
    return out->instruction.opcode == f.code &&
           out->instruction.attributes & ZYDIS_ATTRIB_HAS_MODRM &&
           (f.scheme != LEGACY || !f.implied ||
            out->instruction.raw.prefixes[0].type == ZYDIS_PREFIX_TYPE_MANDATORY);
}

/* Some need a destination that differs from their sources. */
static bool decode(struct fields f, struct decoded *out)
{
    return decode_with(f, false, out) || (f.scheme != LEGACY && decode_with(f, true, out));
}

#define NAME(name, ...) #name,
static const char *const extension_names[] = {EXTENSIONS(NAME)};

/* Zydis has a set for each length, such as AVX512F_128. ISA_COUNT if it is none of ours. */
static enum extension extension_of(const struct decoded *d)
{
    const char *set = ZydisISASetGetString(d->instruction.meta.isa_set);
    enum extension found = ISA_COUNT;

    if (d->instruction.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT)
        return ISA_X87;
    for (uint32_t each = 0; each < ISA_COUNT; each++) {
        const size_t length = strlen(extension_names[each]);

        if (!strncmp(set, extension_names[each], length) &&
            (!set[length] || (set[length] == '_' && !strncmp(set, "AVX512", 6))))
            found = each;
    }
    return found;
}

static bool has_class(const struct decoded *d, const ZydisExceptionClass *classes)
{
    while (*classes && *classes != d->instruction.meta.exception_class)
        classes++;
    return *classes;
}

#define CLASS(name) ZYDIS_EXCEPTION_CLASS_##name

static bool is_named(const struct decoded *d, const char *const *starts)
{
    const char *name = ZydisMnemonicGetString(d->instruction.mnemonic);

    while (*starts && strncmp(name, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts;
}

#define HAS_CLASS(d, ...) has_class(d, (const ZydisExceptionClass[]){__VA_ARGS__, 0})
#define IS_NAMED(d, ...) is_named(d, (const char *const[]){__VA_ARGS__, NULL})

/* Intel's classes for instructions with floating-point exceptions. A few have none, and yet obey
 * denormals-are-zero. */
static bool uses_mxcsr(const struct decoded *d)
{
    return HAS_CLASS(d, CLASS(SSE2), CLASS(SSE3), CLASS(AVX2), CLASS(AVX3), CLASS(AVX11), CLASS(E2),
                     CLASS(E2NF), CLASS(E3), CLASS(E3NF), CLASS(E10), CLASS(E10NF), CLASS(E11),
                     CLASS(E11NF)) ||
           IS_NAMED(d, "vrcp14", "vrsqrt14", "vfpclass");
}

/* And for those that read the whole operand, whatever the mask. Zydis misses three: on a CPU they
 * fault for lanes that the mask leaves out. */
static bool ignores_mask(const struct decoded *d)
{
    return HAS_CLASS(d, CLASS(E1NF), CLASS(E2NF), CLASS(E3NF), CLASS(E4NF), CLASS(E5NF),
                     CLASS(E6NF), CLASS(E9NF), CLASS(E10NF), CLASS(E11NF)) ||
           IS_NAMED(d, "vcvtne2ps2bf16", "vdbpsadbw", "vgf2p8affine");
}

static enum use use_of(const ZydisDecodedOperand *operand)
{
    const enum use written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? WRITTEN : 0;

    switch (ZydisRegisterGetClass(operand->reg.value)) {
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return V_IN | written;
    case ZYDIS_REGCLASS_MASK:
        return K_IN | written;
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return R_IN | written;
    default:
        return UNUSED;
    }
}

/* False if the form cannot tell of it. */
static bool note_register(struct form *form, const struct decoded *d,
                          const ZydisDecodedOperand *operand)
{
    const ZydisAccessedFlags *flags = d->instruction.cpu_flags;
    const enum use use = use_of(operand);

    if (ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_FLAGS) {
        if (operand->actions == ZYDIS_OPERAND_ACTION_READ)
            return form->traits |= READS_FLAGS;
        form->traits |= SETS_FLAGS;
        return !flags->tested && (flags->modified | flags->set_0 | flags->set_1 |
                                  flags->undefined) == ARITHMETIC_FLAGS;
    }
    /* x87's own registers are on the host when it runs. */
    if (form->extension == ISA_X87) {
        form->traits |= operand->reg.value == ZYDIS_REGISTER_AX ? IMPLIES_GENERALS : 0;
        return true;
    }
    if (operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_REG)
        return (form->reg = use);
    if (operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM)
        return (form->rm = use);
    /* An unused vvvv reads as 0, which serves for an implicit xmm0. */
    if (operand->encoding == ZYDIS_OPERAND_ENCODING_NDSNDD ||
        operand->reg.value == ZYDIS_REGISTER_XMM0)
        return (form->vvvv = use) && use < R_IN;
    return operand->encoding == ZYDIS_OPERAND_ENCODING_MASK || form->traits & IMPLIES_GENERALS ||
           operand->reg.value == ZYDIS_REGISTER_MXCSR;
}

static const ZydisDecodedOperand *memory_of(const struct decoded *d)
{
    for (uint32_t i = 0; i < d->instruction.operand_count; i++) {
        if (d->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return &d->operands[i];
    }
    return NULL;
}

/* The mask has a bit for each element of the destination, unless there are fewer in memory. */
static void note_lanes(struct form *form, struct fields f, const struct decoded *d)
{
    const ZydisDecodedOperand *memory = memory_of(d), *target = &d->operands[0];
    const uint32_t bytes = form->bytes[f.length], vector_bytes = 16 << f.length;
    uint32_t lanes = memory->element_count;

    form->element_bytes = memory->element_size / 8;
    if (form->masking == SCATTERED) {
        lanes = vector_bytes / (f.code % 2 || bytes == 8 ? 8 : 4);
    } else if (d->instruction.avx.broadcast.is_static) {
        lanes = vector_bytes * 8 / target->element_size;
        form->element_bytes = target->element_size / 8;
    } else if (form->masking == LANES && form->reg != K_OUT && target->element_count < lanes) {
        lanes = target->element_count;
        form->element_bytes = bytes / lanes;
    }
    form->lanes[f.length] = lanes;
}

static void note_memory(struct form *form, struct fields f, const struct decoded *d)
{
    const ZydisDecodedOperand *memory = memory_of(d);
    const ZydisInstructionCategory category = d->instruction.meta.category;
    const bool stores = memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    struct decoded other;

    form->traits |= stores ? STORES : 0;
    form->bytes[f.length] = memory->size / 8;
    f.is_masked = true;
    f.is_masked = f.scheme == EVEX && decode(f, &other);
    if (memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        form->masking = SCATTERED;
    else if (category == ZYDIS_CATEGORY_COMPRESS || category == ZYDIS_CATEGORY_EXPAND)
        form->masking = PACKED;
    else if (f.is_masked && (stores || !ignores_mask(d)))
        form->masking = LANES;
    if (form->masking != WHOLE)
        note_lanes(form, f, d);
    f.broadcasts = true;
    if (f.scheme == EVEX && decode(f, &other)) {
        form->element_bytes = memory_of(&other)->size / 8;
        if (form->masking == LANES)
            form->lanes[f.length] = form->bytes[f.length] / form->element_bytes;
    }
}

static bool describe(struct fields f, struct row *row)
{
    struct form *form = &row->form;
    struct decoded d;
    bool is_plain = true;

    if (!decode(f, &d)) {
        f.is_masked = true;
        if (f.scheme != EVEX || !decode(f, &d))
            return false;
    }
    row->mnemonic = d.instruction.mnemonic;
    *form = (struct form){f.scheme,
                          f.map,
                          f.code,
                          f.implied,
                          1 << f.w,
                          1 << f.reg,
                          f.scheme == LEGACY ? 1 << f.rm : UINT8_MAX,
                          1 << f.length,
                          extension_of(&d),
                          .traits = (f.is_register ? REGISTER : MEMORY) |
                                    (uses_mxcsr(&d) ? USES_MXCSR : 0)};
    if (form->extension == ISA_COUNT)
        return false;
    if (IS_NAMED(&d, "pcmpestr", "pcmpistr", "vpcmpestr", "vpcmpistr"))
        form->traits |= IMPLIES_GENERALS;
    for (uint32_t i = 0; i < d.instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &d.operands[i];

        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            is_plain &= note_register(form, &d, operand);
        else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            form->immediate_bytes++;
        else
            is_plain &= operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM && operand->size &&
                        operand->size <= UINT8_MAX * 8;
    }
    /* With memory as its only operand, it acts on a line of the cache or on a whole area. */
    if (!is_plain || (!f.is_register && !form->reg && !form->vvvv && form->extension != ISA_X87) ||
        d.instruction.meta.category == ZYDIS_CATEGORY_CLZERO) {
        form->reg = form->vvvv = form->rm = UNUSED;
        form->traits = (form->traits & (MEMORY | REGISTER)) | SPECIAL;
    } else if (!f.is_register) {
        note_memory(form, f, &d);
    }
    /* Valgrind refuses some moves between registers that name the destination second. */
    return !extension_is_valgrinds(form->extension) || form_overrides_valgrind(form) ||
           form->traits & USES_MXCSR ||
           (form->rm == V_OUT && d.instruction.meta.category == ZYDIS_CATEGORY_DATAXFER);
}

/* Each merge gives whether `row` now covers `other` too. */
static bool merge_lengths(struct row *row, struct row other)
{
    const uint8_t lengths = other.form.lengths;
    struct row both = *row;

    for (uint32_t length = 0; length < LENGTHS; length++) {
        both.form.bytes[length] = other.form.bytes[length] |= row->form.bytes[length];
        both.form.lanes[length] = other.form.lanes[length] |= row->form.lanes[length];
    }
    both.form.lengths = other.form.lengths |= row->form.lengths;
    if (row->form.lengths & lengths || memcmp(&both, &other, sizeof both) != 0)
        return false;
    *row = both;
    return true;
}

/* The same instruction on memory and on a register. Loading a register in vain does no harm. */
static bool merge_modes(struct row *row, struct row other)
{
    struct form *form = &row->form;
    const struct form *next = &other.form;

    if (row->mnemonic != other.mnemonic || (form->traits & (MEMORY | REGISTER)) != MEMORY ||
        next->traits != ((form->traits & ~(MEMORY | STORES)) | REGISTER) || form->ws != next->ws ||
        form->regs != next->regs || form->lengths != next->lengths || next->rms != UINT8_MAX ||
        form->reg != next->reg || form->vvvv != next->vvvv)
        return false;
    form->traits |= REGISTER;
    form->rm = next->rm;
    return true;
}

#define MERGE_OF(field)                                                                            \
    static bool merge_##field(struct row *row, struct row other)                                   \
    {                                                                                              \
        const uint8_t values = other.form.field;                                                   \
                                                                                                   \
        other.form.field = row->form.field;                                                        \
        return !memcmp(row, &other, sizeof other) && (row->form.field |= values);                  \
    }
MERGE_OF(rms)
MERGE_OF(regs)
MERGE_OF(ws)

static size_t merge(struct row *rows, size_t count, bool (*absorbs)(struct row *, struct row))
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        size_t into = 0;

        while (into < kept && !absorbs(&rows[into], rows[i]))
            into++;
        if (into == kept)
            rows[kept++] = rows[i];
    }
    return kept;
}

static void print(const struct row *row)
{
    static const char *const schemes[] = {"LEGACY", "VEX", "EVEX"};
    static const char *const uses[] = {"0", "", "V_IN", "V_OUT", "K_IN", "K_OUT", "R_IN", "R_OUT"};
    static const char *const maskings[] = {"WHOLE", "LANES", "PACKED", "SCATTERED"};
    const struct form *f = &row->form;

    printf("{%s,%u,0x%02x,%u, %u,0x%02x,0x%02x,%u, ISA_%s,0x%02x,%u, %s,%s,%s, "
           "%s,%u,{%u,%u,%u},{%u,%u,%u}}, // %s\n",
           schemes[f->scheme], f->map, f->code, f->implied, f->ws, f->regs, f->rms, f->lengths,
           extension_names[f->extension], f->traits, f->immediate_bytes, uses[f->reg],
           uses[f->vvvv], uses[f->rm], maskings[f->masking], f->element_bytes, f->bytes[0],
           f->bytes[1], f->bytes[2], f->lanes[0], f->lanes[1], f->lanes[2],
           ZydisMnemonicGetString(row->mnemonic));
}

static void print_opcode(struct fields f)
{
    static bool (*const merges[])(struct row *, struct row) = {merge_lengths, merge_rms, merge_regs,
                                                               merge_modes, merge_ws};
    static struct row rows[ROWS_MAX];
    size_t count = 0;

    for (uint32_t rest = 0; rest < 2 * 2 * 8 * 8; rest++) {
        f.is_register = rest / 128, f.w = rest / 64 % 2, f.reg = rest / 8 % 8, f.rm = rest % 8;
        for (f.length = 0; f.length <= f.scheme && (f.scheme == LEGACY || f.rm == 1); f.length++)
            count += describe(f, &rows[count]);
    }
    for (size_t i = 0; i < LENGTH(merges); i++)
        count = merge(rows, count, merges[i]);
    for (size_t i = 0; i < count; i++)
        print(&rows[i]);
}

int main(void)
{
    const uint64_t version = ZydisGetVersion();

    if (ZYAN_FAILED(ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64)))
        errx(EXIT_FAILURE, "Zydis has no decoder for x86-64");
    printf(
        "// Rows of struct form. Do not edit: tools/write-forms made them with Zydis %u.%u.%u.\n",
        ZYDIS_VERSION_MAJOR(version), ZYDIS_VERSION_MINOR(version), ZYDIS_VERSION_PATCH(version));
    for (uint32_t code = X87_FIRST; code <= X87_LAST; code++)
        print_opcode((struct fields){LEGACY, MAP_ONE_BYTE, .code = code});
    for (uint32_t scheme = LEGACY; scheme <= EVEX; scheme++) {
        for (uint32_t map = MAP_0F; map <= (scheme == EVEX ? EVEX_MAPS : MAP_0F3A); map++) {
            for (uint32_t rest = 0; rest < 256 * 4; rest++)
                print_opcode((struct fields){scheme, map, rest / 4, .implied = rest % 4});
        }
    }
    return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
