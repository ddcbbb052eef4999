/* Scenarios for the fast path. They name presets: with rdpmc::: before them, or in drop-in mode.
 * With WITHOUT_COMPONENT they are built against any libpapi, for the preloaded front. */
#ifndef SCENARIOS_H
#define SCENARIOS_H

#include "../component/scenarios/scenario.h"

/* Their counts a round are four_per_round. */
#define FOUR_PRESETS "PAPI_TOT_INS", "PAPI_LD_INS", "PAPI_SR_INS", "PAPI_BR_INS"

extern const struct scenario counter_scenarios[], fault_scenarios[], measure_scenarios[],
    set_scenarios[], sharing_scenarios[], task_scenarios[];

bool is_drop_in(void);
int lowest_free_descriptor(void);

#endif
