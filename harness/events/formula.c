/* Computes a formula, and writes it out. */
#include "formula.h"

#include "text/text.h"

#include <math.h>

enum binding {
    BINDING_SUM,
    BINDING_PRODUCT,
    BINDING_OPERAND
};

struct written {
    const char *text;
    enum binding binding;
};

static double apply(const struct formula_step *step, double left, double right)
{
    if (step->kind == STEP_DIVIDE)
        return right == 0 ? NAN : left / right;
    if (step->kind == STEP_MULTIPLY)
        return left * right;
    return step->kind == STEP_ADD ? left + right : left - right;
}

double formula_value(const struct formula *formula, const double *terms)
{
    double stack[FORMULA_STEPS_MAX] = {0};
    uint32_t depth = 0;

    for (uint32_t i = 0; i < formula->count; i++) {
        const struct formula_step *step = &formula->steps[i];

        if (step->kind <= STEP_CONSTANT)
            stack[depth++] = step->kind == STEP_TERM ? *terms++ : step->constant;
        else if (depth-- > 1)
            stack[depth - 1] = apply(step, stack[depth - 1], stack[depth]);
    }
    return isfinite(stack[0]) ? stack[0] : NAN;
}

static const char *bracketed(struct written operand, enum binding least)
{
    return operand.binding < least ? text_printf("(%s)", operand.text) : operand.text;
}

static struct written join(const struct formula_step *step, struct written left,
                           struct written right)
{
    const enum binding binding =
        step->kind == STEP_ADD || step->kind == STEP_SUBTRACT ? BINDING_SUM : BINDING_PRODUCT;

    return (struct written){text_printf("%s %c %s", bracketed(left, binding), step->kind,
                                        bracketed(right, binding + 1)),
                            binding};
}

const char *formula_text(const struct formula *formula, const char *const *names)
{
    struct written stack[FORMULA_STEPS_MAX] = {{0}};
    uint32_t depth = 0;

    for (uint32_t i = 0; i < formula->count; i++) {
        const struct formula_step *step = &formula->steps[i];

        if (step->kind <= STEP_CONSTANT)
            stack[depth++] = (struct written){
                step->kind == STEP_TERM ? *names++ : text_printf("%.15g", step->constant),
                BINDING_OPERAND};
        else if (depth-- > 1)
            stack[depth - 1] = join(step, stack[depth - 1], stack[depth]);
    }
    return stack[0].text;
}

const char *formula_weighted(int32_t weight, const char *name)
{
    return ABS(weight) == 1 ? name : text_printf("%d * %s", ABS(weight), name);
}
