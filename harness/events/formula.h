/* The arithmetic of an event that is more than a sum of its terms, such as a ratio. */
#ifndef FORMULA_H
#define FORMULA_H

#include <stdint.h>

#define FORMULA_OPERANDS_MAX 16
#define FORMULA_STEPS_MAX (2 * FORMULA_OPERANDS_MAX - 1)

struct formula_step {
    enum {
        STEP_TERM, /* the next one */
        STEP_CONSTANT,
        STEP_ADD = '+',
        STEP_SUBTRACT = '-',
        STEP_MULTIPLY = '*',
        STEP_DIVIDE = '/'
    } kind;
    double constant;
};

/* In postfix order. A plain sum has no steps: the weights of its terms say it all. */
struct formula {
    uint32_t count;
    struct formula_step steps[FORMULA_STEPS_MAX];
};

/* NAN after a division by 0. */
double formula_value(const struct formula *formula, const double *terms);

/* With the terms spelt as `names`, and only the brackets that it needs. */
const char *formula_text(const struct formula *formula, const char *const *names);

/* A term as it stands after its sign in a sum: NAME, or 2 * NAME. */
const char *formula_weighted(int32_t weight, const char *name);

#endif
