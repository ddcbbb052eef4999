/* The table of kernels, and their known answers by event. */
#ifndef KERNEL_TABLE_H
#define KERNEL_TABLE_H

#include "papi_component/events/core.h"

#include "chase.h"
#include "cold_loads.h"
#include "conflict.h"
#include "empty.h"
#include "hot_loads.h"
#include "hot_stores.h"
#include "one_hit.h"
#include "one_miss.h"
#include "stream.h"
#include "timed_chase.h"

/* clang-format off */
#define EACH_KERNEL(row, argument)                                                                 \
    row(EMPTY, argument)                                                                           \
    row(HOT_LOADS, argument)                                                                       \
    row(HOT_STORES, argument)                                                                      \
    row(COLD_LOADS, argument)                                                                      \
    row(STREAM, argument)                                                                          \
    row(CHASE, argument)                                                                           \
    row(CONFLICT, argument)                                                                        \
    row(ONE_HIT, argument)                                                                         \
    row(ONE_MISS, argument)

#define KERNEL_ID(name, unused) KERNEL_##name,
enum kernel_id {
    EACH_KERNEL(KERNEL_ID, )
    KERNEL_USER, /* from --kernel-file; the built-in ones come before it */
    KERNEL_TIMED_CHASE, /* these two are timing's, and share their code */
    KERNEL_TIMED_SPREAD_CHASE,
    KERNEL_COUNT
};

#define EACH_ASSEMBLY_KERNEL(row, argument) EACH_KERNEL(row, argument) row(TIMED_CHASE, argument)
/* clang-format on */

extern const struct kernel kernels[KERNEL_COUNT];

/* What one copy counts of `alias`, or ANSWER_UNKNOWN. */
int64_t kernel_expected(enum kernel_id id, uint64_t bytes, const struct caches *caches,
                        enum rdpmc_alias alias);

#endif
