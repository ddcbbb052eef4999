/* The calibration's evictors. */
#include "timing/evictors.h"

#include "timing/scatter.h"

/* Among them is seven eighths of each L1 size: 16, 24, 32, 48, 64, 96 and 128 KiB. */
/* clang-format off */
#define EACH_EVICTOR(X) \
    X(0) X(16) X(32) X(64) X(128) X(224) X(336) X(448) X(560) X(672) X(896) X(1120) X(1344) X(1792)

#define DEFINE(lines) "scatter evictor_" #lines ", " #lines ", evictor_pages\n"
#define DECLARE(lines) void evictor_##lines(void);
#define LIST(lines) {lines, evictor_##lines},

__asm__(SCATTER_MACROS
        "scatter_pages evictor_pages, 28\n"
        EACH_EVICTOR(DEFINE)
        SCATTER_MACROS_END);
/* clang-format on */

EACH_EVICTOR(DECLARE)

const struct evictor evictors[EVICTORS] = {EACH_EVICTOR(LIST)};
