/* PAPI's presets behind the component's prefix. */
#ifndef RDPMC_PRESET_H
#define RDPMC_PRESET_H

#include "../events/error.h"
#include "../events/formula.h"

struct rdpmc_operands {
    uint32_t count;
    const char *names[RDPMC_OPERANDS_MAX]; /* interned */
    int32_t weights[RDPMC_OPERANDS_MAX];
};

/* A preset's native events, as PAPI defines it for this CPU; any other name stands for itself. */
int rdpmc_preset_expand(struct rdpmc_operands *sum, const char *name, struct rdpmc_error *error);

#endif
