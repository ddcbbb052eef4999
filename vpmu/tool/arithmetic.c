/* Intel lists add, sub, hadd, hsub, addsub, mul, div, min, max, sqrt, rsqrt, rcp, dpp and the FMAs.
 * Comparisons, conversions, rounding and x87 are not among them. */
#include "arithmetic.h"

static struct arithmetic counted(struct vector_code vector, bool is_scalar, bool is_double,
                                 uint32_t times)
{
    const enum tally of_doubles = is_scalar       ? TALLY_SCALAR_DOUBLE
                                  : vector.is_256 ? TALLY_256_DOUBLE
                                                  : TALLY_128_DOUBLE;

    return (struct arithmetic){of_doubles + !is_double, times};
}

/* In each of the rows 9x, Ax and Bx, the last ten. Those from x9 on are scalar if they are odd. */
static bool is_fma(struct vector_code vector)
{
    return vector.map == MAP_0F38 && vector.prefix == IMPLIED_66 && vector.code >= 0x90 &&
           vector.code < 0xc0 && vector.code % 16 >= 6;
}

struct arithmetic arithmetic_of(struct vector_code vector)
{
    const uint8_t code = vector.code;

    if (is_fma(vector))
        return counted(vector, code % 16 >= 9 && code % 2, vector.w, 2);
    if (vector.map == MAP_0F3A && (code == 0x40 || code == 0x41)) /* dpps, dppd */
        return counted(vector, false, code == 0x41, 2);
    switch (vector.map == MAP_0F ? code : 0) {
    case 0x51 ... 0x53: /* sqrt, rsqrt, rcp */
    case 0x58 ... 0x59: /* add, mul */
    case 0x5c ... 0x5f: /* sub, min, div, max */
        return counted(vector, vector.prefix >= IMPLIED_F3,
                       vector.prefix == IMPLIED_66 || vector.prefix == IMPLIED_F2, 1);
    case 0x7c ... 0x7d: /* hadd, hsub */
    case 0xd0:          /* addsub */
        return counted(vector, false, vector.prefix == IMPLIED_66, 1);
    default:
        return (struct arithmetic){0};
    }
}
