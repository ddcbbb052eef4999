/* Presets and other derived events, as weighted sums of native ones. */
#include "rdpmc_derived.h"

#include "papi.h"
#include "papi_internal.h"
#include "papi_vector.h"

#include "rdpmc_event.h"
#include "rdpmc_names.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define PRESET_PREFIX "PAPI_"
#define CONSTANT RDPMC_OPERANDS_MAX
#define STACK_MAX 16

/* The weight of each operand, and last a constant. */
struct form {
    int32_t weights[RDPMC_OPERANDS_MAX + 1];
};

static bool is_constant(const struct form *form)
{
    for (uint32_t i = 0; i < RDPMC_OPERANDS_MAX; i++) {
        if (form->weights[i])
            return false;
    }
    return true;
}

/* Leaves the result in `left`. */
static bool apply(char sign, struct form *left, const struct form *right)
{
    const struct form first = *left;
    const bool scales_right = is_constant(&first);

    if (sign != '+' && sign != '-' && (sign != '*' || !(scales_right || is_constant(right))))
        return false;
    for (uint32_t i = 0; i <= CONSTANT; i++) {
        const int64_t a = first.weights[i], b = right->weights[i];
        const int64_t product =
            scales_right ? first.weights[CONSTANT] * b : a * right->weights[CONSTANT];
        const int64_t result = sign == '+' ? a + b : sign == '-' ? a - b : product;

        if (result != (int16_t)result)
            return false;
        left->weights[i] = (int32_t)result;
    }
    return true;
}

/* As in N0|N1|4|*|+| */
static bool evaluate(const char *postfix, struct form *result)
{
    struct form stack[STACK_MAX];
    uint32_t depth = 0;

    while (*(postfix += strspn(postfix, "|"))) {
        const bool is_operand = *postfix == 'N';
        char *end;

        if (!isdigit((unsigned char)postfix[is_operand])) {
            if (depth < 2 || !apply(*postfix++, &stack[depth - 2], &stack[depth - 1]))
                return false;
            depth--;
            continue;
        }

        const uint64_t number = strtoull(postfix + is_operand, &end, 10);
        if (depth == STACK_MAX || number >= (is_operand ? RDPMC_OPERANDS_MAX : INT16_MAX))
            return false;
        stack[depth] = (struct form){{0}};
        stack[depth++].weights[is_operand ? number : CONSTANT] = is_operand ? 1 : (int32_t)number;
        postfix = end;
    }
    if (depth != 1)
        return false;
    *result = stack[0];
    return result->weights[CONSTANT] == 0;
}

bool rdpmc_derived_weights(int derived, const char *postfix, int32_t weights[RDPMC_OPERANDS_MAX])
{
    struct form form = {{1}};

    if (derived == DERIVED_ADD || derived == DERIVED_SUB) {
        for (uint32_t i = 1; i < RDPMC_OPERANDS_MAX; i++)
            form.weights[i] = derived == DERIVED_ADD ? 1 : -1;
    } else if (derived == DERIVED_POSTFIX ? !evaluate(postfix, &form) : derived != NOT_DERIVED) {
        return false;
    }
    memcpy(weights, form.weights, RDPMC_OPERANDS_MAX * sizeof *weights);
    return true;
}

static const hwi_presets_t *find_preset(const char *name, size_t length)
{
    for (size_t i = 0; i < PAPI_MAX_PRESET_EVENTS; i++) {
        const char *symbol = _papi_hwi_presets[i].symbol;

        if (symbol && !strncasecmp(symbol, name, length) && !symbol[length])
            return &_papi_hwi_presets[i];
    }
    return NULL;
}

static int add_operand(struct rdpmc_sum *sum, const char *name, const char *modifiers,
                       struct rdpmc_error *error)
{
    char whole[2 * RDPMC_NAME_MAX];

    snprintf(whole, sizeof whole, "%s%s", name, modifiers);

    const int32_t code = rdpmc_names_intern(whole);
    if (code < 0)
        return rdpmc_fail(error, -ENOMEM, "out of memory");
    sum->names[sum->count++] = rdpmc_names_get((uint32_t)code);
    return 0;
}

int rdpmc_derived_expand(struct rdpmc_sum *sum, const char *name, struct rdpmc_error *error)
{
    const size_t length = strcspn(name, ":");
    const hwi_presets_t *preset =
        strncasecmp(name, PRESET_PREFIX, strlen(PRESET_PREFIX)) ? NULL : find_preset(name, length);

    *sum = (struct rdpmc_sum){.count = !preset, .names = {name}, .weights = {1}};
    if (!preset)
        return 0;
    if (_papi_hwd[0]->cmp_info.disabled)
        return rdpmc_fail(
            error, -ENOENT, "%s is defined by PAPI's %s component, which is disabled: %s",
            preset->symbol, _papi_hwd[0]->cmp_info.name, _papi_hwd[0]->cmp_info.disabled_reason);
    if (!preset->count)
        return rdpmc_advise(
            rdpmc_error_set(error, -ENOENT, "PAPI does not define %s for this CPU", preset->symbol),
            "papi_avail -a lists the presets that it does");
    if (preset->count > RDPMC_OPERANDS_MAX ||
        !rdpmc_derived_weights(preset->derived_int, preset->postfix, sum->weights))
        return rdpmc_advise(
            rdpmc_error_set(error, -EOPNOTSUPP, "%s is not a sum of events", preset->symbol),
            "add its parts");
    for (uint32_t i = 0; i < preset->count; i++) {
        if (add_operand(sum, preset->name[i], name + length, error))
            return error->code;
    }
    return 0;
}
