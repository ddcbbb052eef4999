/* Intel lists add, sub, hadd, hsub, addsub, mul, div, min, max, sqrt, rsqrt, rcp, dpp and the FMAs.
 * Comparisons, conversions, rounding, half precision and x87 are not among them. A mask changes
 * nothing. */
#include "arithmetic.h"

static struct arithmetic counted(const struct encoding *e, bool is_scalar, bool is_double,
                                 uint32_t times)
{
    const enum tally of_doubles = is_scalar   ? TALLY_SCALAR_DOUBLE
                                  : e->length ? TALLY_256_DOUBLE
                                              : TALLY_128_DOUBLE;

    return (struct arithmetic){of_doubles + !is_double,
                               !is_scalar && e->length == LENGTH_512 ? 2 * times : times};
}

/* In each of the rows 9x, Ax and Bx, the last ten. Those from x9 on are scalar if they are odd. */
static bool is_fma(const struct encoding *e)
{
    return e->map == MAP_0F38 && e->implied == IMPLIED_66 && e->code >= 0x90 && e->code < 0xc0 &&
           e->code % 16 >= 6;
}

struct arithmetic arithmetic_of(const struct encoding *e)
{
    const uint8_t code = e->code;

    if (is_fma(e))
        return counted(e, code % 16 >= 9 && code % 2, e->w, 2);
    if (e->scheme == EVEX && e->map == MAP_0F38 && code >= 0x4c &&
        code <= 0x4f) /* rcp14, rsqrt14 */
        return counted(e, code % 2, e->w, 1);
    if (e->map == MAP_0F3A && (code == 0x40 || code == 0x41)) /* dpps, dppd */
        return counted(e, false, code == 0x41, 2);
    switch (e->map == MAP_0F ? code : 0) {
    case 0x51 ... 0x53: /* sqrt, rsqrt, rcp */
    case 0x58 ... 0x59: /* add, mul */
    case 0x5c ... 0x5f: /* sub, min, div, max */
        return counted(e, e->implied >= IMPLIED_F3,
                       e->implied == IMPLIED_66 || e->implied == IMPLIED_F2, 1);
    case 0x7c ... 0x7d: /* hadd, hsub */
    case 0xd0:          /* addsub */
        return counted(e, false, e->implied == IMPLIED_66, 1);
    default:
        return (struct arithmetic){0};
    }
}
