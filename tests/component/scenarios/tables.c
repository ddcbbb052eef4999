/* The component's scenarios. They run on our libpapi, and on PAPI's own build with the component.
 */
#include "scenario.h"

extern const struct scenario bare_scenarios[], fault_scenarios[], hybrid_scenarios[],
    option_scenarios[], preset_scenarios[], process_scenarios[], quiet_scenarios[], set_scenarios[];

const struct scenario *const scenario_tables[] = {
    bare_scenarios,   fault_scenarios,  hybrid_scenarios,
    option_scenarios, preset_scenarios, process_scenarios,
    quiet_scenarios,  set_scenarios,    NULL};
