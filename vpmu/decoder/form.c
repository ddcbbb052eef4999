/* Looks forms up in the table that tools/write-forms makes from Zydis's. */
#include "form.h"

#include <stddef.h>

/* In the order of key_of. */
static const struct form forms[] = {
#include "forms.inc"
};

#define FORMS (sizeof forms / sizeof forms[0])

static uint32_t key_of(uint32_t scheme, uint32_t map, uint32_t code, uint32_t implied)
{
    return scheme << 24 | map << 16 | code << 8 | implied;
}

static uint32_t key_at(size_t row)
{
    return key_of(forms[row].scheme, forms[row].map, forms[row].code, forms[row].implied);
}

/* APX gives the bit for vector registers above 15 a meaning for general ones. A gather with 32-bit
 * addresses cannot take its base from a register. */
static bool is_beyond_form(const struct form *form, const struct encoding *e)
{
    return ((form->reg & ~WRITTEN) == R_IN && e->reg > 15) ||
           (form->masking == SCATTERED &&
            (e->vector_index == NO_REGISTER || e->operand.has_32_bits));
}

static bool matches(const struct form *form, const struct encoding *e)
{
    return form->ws >> e->w & form->regs >> e->reg % 8 & form->lengths >> e->length & 1 &&
           (e->is_register ? form->traits & REGISTER && form->rms >> e->rm % 8 & 1
                           : form->traits & MEMORY) &&
           !is_beyond_form(form, e) && form_length(form, e) <= e->available;
}

const struct form *form_of(const struct encoding *e)
{
    const uint32_t key = key_of(e->scheme, e->map, e->code, e->implied);
    size_t low = 0, high = FORMS;

    if (e->is_unusual)
        return NULL;
    while (low < high) {
        const size_t middle = (low + high) / 2;

        if (key_at(middle) < key)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < FORMS && key_at(low) == key; low++) {
        if (matches(&forms[low], e))
            return &forms[low];
    }
    return NULL;
}

/* Only with AVX512BW can all 64 bits of a mask be moved. */
enum extension form_lacks(const struct form *form, const struct encoding *e)
{
    const bool is_avx512 = form ? form_is_avx512(form, e) : e->scheme == EVEX;

    if (is_avx512 && !extension_is_on_host(ISA_AVX512F))
        return ISA_AVX512F;
    if (form && !extension_is_on_host(form->extension))
        return form->extension;
    return is_avx512 && !extension_is_on_host(ISA_AVX512BW) ? ISA_AVX512F : ISA_COUNT;
}

struct operand form_operand(const struct form *form, const struct encoding *e)
{
    struct operand operand = e->operand;

    if (e->scheme == EVEX && operand.is_short)
        operand.displacement *=
            e->broadcasts || form->masking >= PACKED ? form->element_bytes : form->bytes[e->length];
    if (form->masking == SCATTERED)
        operand.index = NO_REGISTER;
    return operand;
}

struct reach form_reach(const struct form *form, const struct encoding *e)
{
    return (struct reach){
        .masking = e->mask || form->masking == SCATTERED ? form->masking : WHOLE,
        .bytes = e->broadcasts ? form->element_bytes : form->bytes[e->length],
        .element_bytes = form->element_bytes,
        .lanes = form->lanes[e->length],
        .index_bytes = e->code % 2 ? sizeof(int64_t) : sizeof(int32_t),
        .scale_shift = e->operand.scale_shift,
    };
}

static uint64_t lowest_bits(uint64_t mask, uint32_t count)
{
    return count < 64 ? mask & ((UINT64_C(1) << count) - 1) : mask;
}

uint32_t reach_accesses(struct reach reach, uint64_t address, uint64_t mask,
                        const union vector *indices, struct access accesses[LANES_MAX])
{
    const uint64_t element = reach.element_bytes;
    uint32_t count = 0;

    if (reach.masking == WHOLE) {
        accesses[count++] = (struct access){address, reach.bytes};
        return count;
    }
    mask = lowest_bits(mask, reach.lanes);
    if (reach.masking == SCATTERED) {
        for (; mask; mask &= mask - 1) {
            const int lane = __builtin_ctzll(mask);
            const uint64_t index = reach.index_bytes == sizeof(int64_t) ? indices->qwords[lane]
                                                                        : indices->dwords[lane];

            accesses[count++] = (struct access){address + (index << reach.scale_shift), element};
        }
    } else if (mask && reach.masking == PACKED) {
        accesses[count++] = (struct access){address, element * __builtin_popcountll(mask)};
    } else if (mask) {
        for (uint32_t lanes = reach.lanes / 2; lanes * element >= reach.bytes; lanes /= 2)
            mask = lowest_bits(mask | mask >> lanes, lanes);

        const uint64_t first = __builtin_ctzll(mask), end = 64 - __builtin_clzll(mask);
        accesses[count++] = (struct access){address + first * element, (end - first) * element};
    }
    return count;
}
