/* The formula of one of PAPI's derived events, as a weight for each operand. */
#include "formula.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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

bool rdpmc_formula_weights(const char *derivation, const char *postfix,
                           int32_t weights[RDPMC_OPERANDS_MAX])
{
    const bool adds = !strcmp(derivation, "DERIVED_ADD");
    struct form form = {{1}};

    if (adds || !strcmp(derivation, "DERIVED_SUB")) {
        for (uint32_t i = 1; i < RDPMC_OPERANDS_MAX; i++)
            form.weights[i] = adds ? 1 : -1;
    } else if (!strcmp(derivation, "DERIVED_POSTFIX") ? !evaluate(postfix, &form)
                                                      : strcmp(derivation, "NOT_DERIVED") != 0) {
        return false;
    }
    memcpy(weights, form.weights, RDPMC_OPERANDS_MAX * sizeof *weights);
    return true;
}
