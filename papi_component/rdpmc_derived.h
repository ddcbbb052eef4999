/* Presets and other derived events, as weighted sums of native ones. */
#ifndef RDPMC_DERIVED_H
#define RDPMC_DERIVED_H

#include "rdpmc_error.h"

#include <stdbool.h>
#include <stdint.h>

#define RDPMC_OPERANDS_MAX 12

struct rdpmc_sum {
    uint32_t count;
    const char *names[RDPMC_OPERANDS_MAX]; /* interned */
    int32_t weights[RDPMC_OPERANDS_MAX];
};

/* Takes PAPI's kind of derivation and its postfix formula. False if that is no weighted sum. */
bool rdpmc_derived_weights(int derived, const char *postfix, int32_t weights[RDPMC_OPERANDS_MAX]);

/* A preset's native events, as PAPI defines it for this CPU; any other name stands for itself. */
int rdpmc_derived_expand(struct rdpmc_sum *sum, const char *name, struct rdpmc_error *error);

#endif
