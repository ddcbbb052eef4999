/* Writes an event as each tool spells it. The text is empty where a tool has no way to say it. */
#ifndef SPELLING_H
#define SPELLING_H

#include "rdpmc_core.h"
#include "rdpmc_event.h"

struct spelling {
    char text[160];
};

/* `pmu` is its name in sysfs. */
struct spelling spell_for_perf(const struct rdpmc_event *event, const char *pmu);
struct spelling spell_for_component(const struct rdpmc_event *event);

/* Stock PAPI has no raw form for an extra MSR; `name` must then be libpfm4's. */
struct spelling spell_for_papi(const struct rdpmc_event *event, const char *name);

/* These two need the raw code behind the event. `counter` is an ECX. */
struct spelling spell_for_likwid(const struct rdpmc_event *event, uint64_t raw, uint32_t counter,
                                 enum rdpmc_vendor vendor);
struct spelling spell_for_nanobench(const struct rdpmc_event *event, uint64_t raw);

/* With AMD's four high bits. */
uint64_t event_number(uint64_t raw);

/* Why LIKWID has no spelling for the event; NULL if it has one. */
const char *likwid_cannot_count(const struct rdpmc_event *event, uint64_t raw);

#endif
