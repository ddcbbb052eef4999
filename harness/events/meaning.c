/* What a raw code counts, from the tables of the CPU. */
#include "meaning.h"

#include "papi_component/events/pfm.h"

#include <inttypes.h>

#define MODIFIERS (EVTSEL_CMASK | EVTSEL_INV | EVTSEL_EDGE | EVTSEL_ANY)

struct named_code {
    const char *name, *description;
    bool exact; /* the table has it with its modifiers */
};

static const char *with_modifiers(const char *name, uint64_t raw)
{
    const uint64_t cmask = (raw & EVTSEL_CMASK) >> 24;

    return text_printf("%s%s%s%s%s", name, cmask ? text_printf(":c=%" PRIu64, cmask) : "",
                       raw & EVTSEL_INV ? ":i=1" : "", raw & EVTSEL_EDGE ? ":e=1" : "",
                       raw & EVTSEL_ANY ? ":t=1" : "");
}

static bool has_code(const struct rdpmc_event *event, const struct term *term)
{
    return event->kind == RDPMC_EVENT_RAW && (event->config & ~EVTSEL_CONTROL) == term->raw &&
           event->config1 == term->event.config1;
}

/* Not so where an earlier table gives the name another code. */
static bool reads_back(const char *name, const struct term *term, const struct rdpmc_core *core)
{
    struct rdpmc_error ignored;
    struct term again;

    return term_parse(&again, name, core, RDPMC_DOMAIN_USER, &ignored) == 0 &&
           has_code(&again.event, term);
}

static bool libpfm4_agrees(const char *name, const struct term *term, const struct rdpmc_core *core)
{
    struct rdpmc_event event = {.kind = RDPMC_EVENT_RAW};
    struct rdpmc_error ignored;

    return rdpmc_pfm_parse(&event, name, core, &ignored) == 0 && has_code(&event, term) &&
           reads_back(name, term, core);
}

/* One of libpfm4's names with just this code; or else one event's unit masks that make it up. */
static struct named_code name_in_libpfm4(const struct term *term, const struct rdpmc_core *core)
{
    const uint64_t plain = term->raw & ~MODIFIERS;
    struct named_code masks = {0}, whole = {0};
    uint64_t uncovered = 0;
    int32_t current = -1;

    for (struct rdpmc_pfm_walk walk = {0}; rdpmc_pfm_next(&walk);) {
        struct rdpmc_event event = {.kind = RDPMC_EVENT_RAW};
        struct rdpmc_error ignored;

        if (rdpmc_pfm_parse(&event, walk.name, core, &ignored))
            continue;
        if (has_code(&event, term) && reads_back(walk.name, term, core))
            return (struct named_code){text_intern(walk.name), text_keep(walk.description), true};
        if (event.config1 != term->event.config1 ||
            (event.config & ~EVTSEL_UMASK) != (plain & ~EVTSEL_UMASK))
            continue;
        if (walk.event != current || event.config == plain) {
            masks = (struct named_code){0};
            uncovered = plain & EVTSEL_UMASK;
            current = walk.event;
        }

        const uint64_t bits = event.config & EVTSEL_UMASK;
        if (bits & ~uncovered || (!bits && event.config != plain))
            continue;
        uncovered &= ~bits;
        masks.name = text_join(masks.name, "",
                               masks.name ? strchrnul(walk.name, ':') : text_intern(walk.name));
        masks.description = text_join(masks.description, "; ", text_intern(walk.description));
        if (!uncovered &&
            (!whole.name || (event.config == plain && strlen(masks.name) < strlen(whole.name))) &&
            libpfm4_agrees(with_modifiers(masks.name, term->raw), term, core))
            whole = masks;
    }
    whole.name = whole.name ? with_modifiers(whole.name, term->raw) : NULL;
    return whole;
}

static struct named_code name_in_lists(const struct term *term, const struct rdpmc_core *core)
{
    const struct vendor_event *listed = term->finding.listed;

    if (!listed || !reads_back(listed->name, term, core))
        listed = tables_event_of(term->raw, term->event.config1);
    if (listed)
        return (struct named_code){listed->name, listed->description, true};
    listed = tables_event_of(term->raw & ~MODIFIERS, term->event.config1);
    if (listed && reads_back(with_modifiers(listed->name, term->raw), term, core))
        return (struct named_code){with_modifiers(listed->name, term->raw), listed->description,
                                   false};
    return (struct named_code){0};
}

static const char *describe_threshold(uint64_t raw)
{
    const uint64_t cmask = (raw & EVTSEL_CMASK) >> 24;
    const bool inv = raw & EVTSEL_INV, edge = raw & EVTSEL_EDGE;

    if (!cmask && !inv && !edge)
        return NULL;
    if (!cmask)
        return edge
                   ? "edge makes it count how often the event begins, for which Intel's CPUs need "
                     "a "
                     "cmask as well"
                   : "inv inverts the comparison with cmask, and without one has no defined effect";

    const char *cycles = cmask == 1 ? inv ? "none of these events" : "any of these events"
                                    : text_printf("%s %" PRIu64 " of these events",
                                                  inv ? "fewer than" : "at least", cmask);
    return text_printf("with cmask=%" PRIu64
                       "%s%s it counts %s that have %s, not the events themselves",
                       cmask, inv ? edge ? ", inv" : " and inv" : "", edge ? " and edge" : "",
                       edge ? "the stretches of cycles" : "the cycles", cycles);
}

struct meaning meaning_of(const struct term *term, const struct rdpmc_core *core)
{
    if (!term->raw)
        return (struct meaning){0};

    const struct named_code pfm = name_in_libpfm4(term, core), vendor = name_in_lists(term, core);
    const bool by_vendor =
        vendor.name && (!pfm.name || (vendor.exact && (term->finding.listed || !pfm.exact)));
    const struct named_code *best = by_vendor ? &vendor : &pfm;

    return (struct meaning){
        pfm.name,   vendor.name, best->name, best->description, describe_threshold(term->raw),
        best->exact};
}
