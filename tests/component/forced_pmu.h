/* Makes libpfm4 use the tables of a CPU other than this one. */
#ifndef FORCED_PMU_H
#define FORCED_PMU_H

#include <perfmon/pfmlib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* libpfm4's number for it, or -1. The library may know more than its header does. */
static inline int active_pmu(const char *name)
{
    for (int pmu = 0; pmu < 2 * PFM_PMU_MAX; pmu++) {
        pfm_pmu_info_t info = {.size = sizeof info};

        if (pfm_get_pmu_info((pfm_pmu_t)pmu, &info) == PFM_SUCCESS && info.is_present &&
            !strcmp(info.name, name))
            return pmu;
    }
    return -1;
}

/* False if this libpfm4 has no such tables. Those of earlier calls stay active too. */
static inline bool force_pmu(const char *name)
{
    pfm_terminate();
    setenv("LIBPFM_FORCE_PMU", name, 1);
    return pfm_initialize() == PFM_SUCCESS && active_pmu(name) >= 0;
}

#endif
