/* Looks an event up in the virtual PMU's own tables. */
#include "simulated.h"

#include "text/text.h"

#include <linux/perf_event.h>

const struct model *model_of_term(const struct term *term)
{
    const struct rdpmc_event *event = &term->event;
    const struct model *model =
        event->kind == RDPMC_EVENT_RAW       ? model_of_evtsel(event->config)
        : event->kind == RDPMC_EVENT_GENERIC ? model_of_hardware_event((uint32_t)event->config)
        : event->kind == RDPMC_EVENT_CACHE   ? model_of_cache_event((uint32_t)event->config)
                                             : NULL;

    return model_is_cycles(model) ? NULL : model;
}

const char *omission_of_term(const struct term *term)
{
    static const uint32_t types[] = {[RDPMC_EVENT_RAW] = PERF_TYPE_RAW,
                                     [RDPMC_EVENT_GENERIC] = PERF_TYPE_HARDWARE,
                                     [RDPMC_EVENT_CACHE] = PERF_TYPE_HW_CACHE};
    const struct rdpmc_event *event = &term->event;
    const bool is_bare = event->kind == RDPMC_EVENT_BARE;

    if (is_bare ? event->config <= RDPMC_ECX_FIXED
                : event->kind == RDPMC_EVENT_SOFTWARE || model_of_term(term))
        return NULL;
    return text_after("the virtual PMU does not simulate ",
                      omission_names[is_bare ? OMISSION_CYCLES
                                             : model_omission(types[event->kind], event->config)]);
}
