/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each event code counts. */
#ifndef RIG_EVENTS_H
#define RIG_EVENTS_H

#include "pmu.h"

/* The event's total in `tallies`; 0 for a code that is not modelled. */
uint64_t pmu_event_total(enum pmu_core core, uint64_t code, const uint64_t tallies[PMU_TALLIES]);

#endif
