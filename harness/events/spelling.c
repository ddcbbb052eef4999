/* Writes an event as each tool spells it. */
#include "spelling.h"

#include "papi_component/events/generic.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define UMASK_OF(raw) (((raw)&EVTSEL_UMASK) >> 8)
#define CMASK_OF(raw) (((raw)&EVTSEL_CMASK) >> 24)

static const char *const modifiers[] = {"u", "u", "k", "uk"}; /* by the domain */

static __attribute__((format(printf, 2, 3))) void append(struct spelling *spelling,
                                                         const char *format, ...)
{
    const size_t used = strlen(spelling->text);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(spelling->text + used, sizeof spelling->text - used, format, arguments);
    va_end(arguments);
}

uint64_t event_number(uint64_t raw)
{
    return (raw & EVTSEL_EVENT) | (raw & EVTSEL_AMD_EVENT_HIGH) >> 24;
}

struct spelling spell_for_perf(const struct rdpmc_event *event, const char *pmu)
{
    const char *generic = rdpmc_generic_name(event), *modifier = modifiers[event->domain];
    const bool hybrid = strcmp(pmu, "cpu") != 0 && event->kind != RDPMC_EVENT_SOFTWARE;
    struct spelling spelling = {""};

    if (generic && hybrid)
        append(&spelling, "%s/%s/%s", pmu, generic, modifier);
    else if (generic)
        append(&spelling, "%s:%s", generic, modifier);
    else if (event->kind == RDPMC_EVENT_RAW && (hybrid || event->config1))
        append(&spelling, "%s/config=%#" PRIx64 ",config1=%#" PRIx64 "/%s", pmu, event->config,
               event->config1, modifier);
    else if (event->kind == RDPMC_EVENT_RAW)
        append(&spelling, "r%04" PRIx64 ":%s", event->config, modifier);
    return spelling;
}

struct spelling spell_for_component(const struct rdpmc_event *event)
{
    const struct spelling perf = spell_for_perf(event, "cpu");
    struct spelling spelling = {"rdpmc:::"};

    if (event->kind == RDPMC_EVENT_BARE)
        append(&spelling, "ECX=%#" PRIx64, event->config);
    else
        append(&spelling, "%s", perf.text);
    return event->kind == RDPMC_EVENT_BARE || perf.text[0] ? spelling : perf;
}

bool spelling_needs_name(const struct rdpmc_event *event)
{
    return event->kind == RDPMC_EVENT_RAW ? event->config1 != 0 : !rdpmc_generic_name(event);
}

struct spelling spell_for_papi(const struct rdpmc_event *event, const char *name)
{
    const char *generic = rdpmc_generic_name(event);
    struct spelling spelling = {""};

    if (event->kind == RDPMC_EVENT_BARE || (!name && spelling_needs_name(event)))
        return spelling;
    if (generic)
        append(&spelling, "perf::%s", generic);
    else if (!spelling_needs_name(event))
        append(&spelling, "perf_raw::r%04" PRIx64, event->config); /* PAPI 7.3 needs the prefix */
    else
        append(&spelling, "%s", name);
    if (event->domain & RDPMC_DOMAIN_KERNEL) /* user mode alone is PAPI's default */
        append(&spelling, ":u=%d:k=1", event->domain == RDPMC_DOMAIN_ALL);
    return spelling;
}

/* These bits are part of the event's number on AMD. */
static bool has_tsx_bits(uint64_t raw, enum rdpmc_vendor vendor)
{
    return vendor != RDPMC_VENDOR_AMD && raw & EVTSEL_INTEL_TSX;
}

const char *likwid_cannot_count(const struct rdpmc_event *event, uint64_t raw,
                                enum rdpmc_vendor vendor)
{
    if (event->domain == RDPMC_DOMAIN_KERNEL)
        return "it always counts user mode, and can only add kernel mode; use --domain all";
    if (!raw)
        return "it needs the event's code, which only Linux knows; give a raw code";
    if (raw & EVTSEL_INTEL_UMASK_HIGH || event->config1 || has_tsx_bits(raw, vendor))
        return "it takes no second unit mask, extra register or TSX bit with a raw code";
    /* Meant as a default, but its test for a given threshold is wrong. */
    if (raw & EVTSEL_EDGE && CMASK_OF(raw) % 2 == 0)
        return "with edge detection it sets the counter mask's lowest bit; give an odd cmask";
    return NULL;
}

struct spelling spell_for_likwid(const struct rdpmc_event *event, uint64_t raw, uint32_t counter,
                                 enum rdpmc_vendor vendor)
{
    /* LIKWID has no GENERIC_EVENT from 5.4 on, but CONFIG and UMASK replace the code of any event.
     * Every core's table has these two, without options and for every counter. */
    const char *carrier =
        vendor == RDPMC_VENDOR_AMD ? "RETIRED_INSTRUCTIONS" : "BR_INST_RETIRED_ALL_BRANCHES";
    static const char *const fixed[] = {"INSTR_RETIRED_ANY:FIXC0", "CPU_CLK_UNHALTED_CORE:FIXC1",
                                        "CPU_CLK_UNHALTED_REF:FIXC2"};
    struct spelling spelling = {""};

    if (likwid_cannot_count(event, raw, vendor))
        return spelling;
    if (counter - RDPMC_ECX_FIXED < sizeof fixed / sizeof fixed[0])
        append(&spelling, "%s", fixed[counter - RDPMC_ECX_FIXED]);
    else
        append(&spelling, "%s:PMC%u:CONFIG=0x%02" PRIx64 ":UMASK=0x%02" PRIx64, carrier, counter,
               event_number(raw), UMASK_OF(raw));
    if (CMASK_OF(raw))
        append(&spelling, ":THRESHOLD=0x%" PRIx64, CMASK_OF(raw));
    append(&spelling, "%s%s%s%s", raw & EVTSEL_EDGE ? ":EDGEDETECT" : "",
           raw & EVTSEL_INV ? ":INVERT" : "", raw & EVTSEL_ANY ? ":ANYTHREAD" : "",
           event->domain == RDPMC_DOMAIN_ALL ? ":KERNEL" : "");
    return spelling;
}

/* nanoBench names the extra MSR, which follows from the event. */
static const char *extra_register(uint64_t raw)
{
    switch (raw & EVTSEL_EVENT) {
    case 0xcd:
    case 0xd0:
        return "MSR_3F6H";
    case 0xad:
    case 0xc2:
    case 0xc6:
        return "MSR_PF";
    case 0xbb:
    case 0x2b:
        return "MSR_RSP1";
    default:
        return "MSR_RSP0";
    }
}

struct spelling spell_for_nanobench(const struct rdpmc_event *event, uint64_t raw,
                                    enum rdpmc_vendor vendor)
{
    struct spelling spelling = {""};

    if (!raw || has_tsx_bits(raw, vendor))
        return spelling;
    append(&spelling, "%02" PRIX64 ".%02" PRIX64, event_number(raw),
           UMASK_OF(raw) | (raw & EVTSEL_INTEL_UMASK_HIGH) >> 32);
    if (CMASK_OF(raw))
        append(&spelling, ".CMSK=%" PRIu64, CMASK_OF(raw));
    append(&spelling, "%s%s%s", raw & EVTSEL_ANY ? ".AnyT" : "", raw & EVTSEL_EDGE ? ".EDG" : "",
           raw & EVTSEL_INV ? ".INV" : "");
    if (event->config1)
        append(&spelling, ".%s=%#" PRIx64, extra_register(raw), event->config1);
    return spelling;
}

struct spelling spell_for_component_without_comma(const struct rdpmc_event *event)
{
    struct spelling spelling = {"rdpmc:::"};

    append(&spelling, "%s:%s", spell_for_nanobench(event, event->config, RDPMC_VENDOR_INTEL).text,
           modifiers[event->domain]);
    return spelling;
}
