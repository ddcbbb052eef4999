/* What PAPI's presets, such as PAPI_L1_DCM, stand for on a core. */
#ifndef PRESET_H
#define PRESET_H

#include "papi_component/events/core.h"
#include "papi_component/events/error.h"

#define PRESET_TABLE "share/papi_events.csv" /* beside the program */

/* Writes the preset as a weighted sum of libpfm4 names, from the papi_events.csv at `table`.
 * -ENOENT: no such preset. -EOPNOTSUPP: not on this core, or no such sum. */
int preset_expand(const char *table, const char *preset, const struct rdpmc_core *core,
                  char *expression, size_t size, struct rdpmc_error *error);

#endif
