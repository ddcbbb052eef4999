/* Which instructions Intel's FP_ARITH_INST_RETIRED counts. */
#ifndef VPMU_ARITHMETIC_H
#define VPMU_ARITHMETIC_H

#include "../tally.h"

#include <stdbool.h>

/* An SSE or AVX instruction, with its fields numbered as a VEX prefix numbers them. */
struct vector_code {
    enum {
        MAP_0F = 1,
        MAP_0F38,
        MAP_0F3A
    } map;
    enum {
        IMPLIED_NONE,
        IMPLIED_66,
        IMPLIED_F3,
        IMPLIED_F2
    } prefix;
    uint8_t code;
    bool w, is_256;
};

struct arithmetic {
    enum tally tally;
    uint32_t times; /* 2 for an FMA or a dot product; 0 for an instruction that is not counted */
};

struct arithmetic arithmetic_of(struct vector_code vector);

#endif
