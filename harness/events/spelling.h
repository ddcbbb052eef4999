/* Writes an event as each tool spells it. The text is empty where a tool has no way to say it. */
#ifndef SPELLING_H
#define SPELLING_H

#include "papi_component/events/core.h"
#include "papi_component/events/event.h"

struct spelling {
    char text[160];
};

/* `pmu` is its name in sysfs. */
struct spelling spell_for_perf(const struct rdpmc_event *event, const char *pmu);
struct spelling spell_for_component(const struct rdpmc_event *event);

/* For an event of Intel's with an extra MSR. */
struct spelling spell_for_component_without_comma(const struct rdpmc_event *event);

/* Stock PAPI has no raw form for an extra MSR. It then needs libpfm4's `name`, which may be NULL.
 */
bool spelling_needs_name(const struct rdpmc_event *event);
struct spelling spell_for_papi(const struct rdpmc_event *event, const char *name);

/* These two need the raw code behind the event. `counter` is an ECX. */
struct spelling spell_for_likwid(const struct rdpmc_event *event, uint64_t raw, uint32_t counter,
                                 enum rdpmc_vendor vendor);
struct spelling spell_for_nanobench(const struct rdpmc_event *event, uint64_t raw,
                                    enum rdpmc_vendor vendor);

/* With AMD's four high bits. */
uint64_t event_number(uint64_t raw);

/* Why LIKWID has no spelling for the event; NULL if it has one. */
const char *likwid_cannot_count(const struct rdpmc_event *event, uint64_t raw,
                                enum rdpmc_vendor vendor);

#endif
