/* exec --counter: counters for a program that runs rdpmc itself. */
#ifndef EXEC_COUNTERS_H
#define EXEC_COUNTERS_H

#include "papi_component/events/error.h"
#include "text/text.h"

/* `options` are those of --counter, each N=EVENT. This adds the virtual PMU's own to `argv`. */
int exec_counters_simulate(text_list options, text_list *argv, struct rdpmc_error *error);

/* On hardware, for each CPU that the program may run on. It changes nothing, and prints the
 * commands that would. */
int exec_counters_check(text_list options, struct rdpmc_error *error);

#endif
