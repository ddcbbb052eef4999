/* Whether a group could keep its counters while it is not needed, and take nothing from others. */
#ifndef RDPMC_SHARING_H
#define RDPMC_SHARING_H

#include "group.h"

/* Whether a running group leaves at least half of the general counters, and holds no fixed one
 * whose event has nowhere else to go. */
bool rdpmc_group_leaves_room(const struct rdpmc_group *group);

/* Whether nobody counts the calling thread or its CPU on a general counter, the NMI watchdog aside.
 * The caller's own groups must be disabled. False if that cannot be found out. */
bool rdpmc_counters_are_free(const struct rdpmc_cpu *cpu);

#endif
