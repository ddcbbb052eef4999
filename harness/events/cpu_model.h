/* A CPU model, as the vendors' event lists tell them apart: finer than a core design. */
#ifndef CPU_MODEL_H
#define CPU_MODEL_H

#include "papi_component/events/core.h"
#include "papi_component/events/error.h"
#include "text/text.h"

struct cpu_model {
    const struct rdpmc_core *core;
    uint32_t family, model, stepping;
    const char *pmu;      /* what Linux calls this kind of core's PMU on a hybrid CPU */
    const char *pfm_name; /* libpfm4's table for it; NULL leaves the choice to libpfm4 */
};

/* The one that this thread runs on. */
struct cpu_model cpu_model_here(void);

/* By the name of a product or a core, or as VENDOR-FAMILY-MODEL[-STEPPING]. A hybrid CPU stands
 * for its P-cores, and with "-atom" after it for its E-cores. */
int cpu_model_named(struct cpu_model *model, const char *name, struct rdpmc_error *error);

/* The names of all cores and products, which the caller frees. */
text_list cpu_model_names(void);

/* GenuineIntel-6-8F-0, as perf writes it. */
const char *cpu_model_signature(const struct cpu_model *model);

#endif
