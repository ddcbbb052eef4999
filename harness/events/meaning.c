/* What a raw code counts, from libpfm4's table of the core. */
#include "meaning.h"

#include "rdpmc_pfm.h"

#include <stdio.h>
#include <string.h>

#define SELECTOR (EVTSEL_EVENT | EVTSEL_UMASK | EVTSEL_AMD_EVENT_HIGH | EVTSEL_INTEL_UMASK_HIGH)

static void add_mask(struct meaning *meaning, const struct rdpmc_pfm_walk *walk)
{
    const size_t named = strlen(meaning->name), described = strlen(meaning->description);
    const char *mask = strchr(walk->name, ':');

    snprintf(meaning->name + named, sizeof meaning->name - named, "%s",
             named && mask ? mask : walk->name);
    snprintf(meaning->description + described, sizeof meaning->description - described, "%s%s",
             described ? "; " : "", walk->description);
}

struct meaning meaning_of(const struct term *term, const struct rdpmc_core *core)
{
    struct meaning exact = {"", ""}, masks = {"", ""};
    uint64_t uncovered = term->raw & EVTSEL_UMASK;

    for (struct rdpmc_pfm_walk walk = {0}; term->raw && !exact.name[0] && rdpmc_pfm_next(&walk);) {
        struct rdpmc_event event = {.kind = RDPMC_EVENT_RAW};
        struct rdpmc_error ignored;

        if (rdpmc_pfm_parse(&event, walk.name, core, &ignored) ||
            event.config1 != term->event.config1)
            continue;
        if (event.config == term->raw)
            add_mask(&exact, &walk);

        /* Several unit masks together, or one with a threshold that the table does not list. */
        const uint64_t bits = event.config & EVTSEL_UMASK;
        if ((event.config & ~EVTSEL_UMASK) == (term->raw & SELECTOR & ~EVTSEL_UMASK) &&
            !(bits & ~uncovered) && (bits || !(term->raw & EVTSEL_UMASK))) {
            add_mask(&masks, &walk);
            uncovered &= ~bits;
        }
    }
    return exact.name[0] || uncovered ? exact : masks;
}
