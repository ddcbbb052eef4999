/* Which instructions Intel's FP_ARITH_INST_RETIRED counts. */
#ifndef VPMU_ARITHMETIC_H
#define VPMU_ARITHMETIC_H

#include "../decoder/encoding.h"
#include "../tally.h"

struct arithmetic {
    enum tally tally;
    /* 0 for an instruction that is not counted. An FMA or a dot product doubles it, as do 512 bits.
     */
    uint32_t times;
};

struct arithmetic arithmetic_of(const struct encoding *encoding);

#endif
