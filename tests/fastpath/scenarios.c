/* The program's tables, and its choice of component. */
#include "scenarios.h"

#include <stdlib.h>
#include <unistd.h>

const struct scenario *const scenario_tables[] = {
#ifndef WITHOUT_COMPONENT
    counter_scenarios, measure_scenarios,
#endif
    fault_scenarios,   set_scenarios,     sharing_scenarios, task_scenarios, NULL};

bool is_drop_in(void)
{
    return getenv("PAPI_RDPMC_DROP_IN") != NULL;
}

int lowest_free_descriptor(void)
{
    const int descriptor = dup(STDERR_FILENO);

    close(descriptor);
    return descriptor;
}

static __attribute__((constructor)) void choose_prefix(void)
{
    if (is_drop_in())
        event_prefix = "";
}
