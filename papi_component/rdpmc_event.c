/* The event parser: splits off the domain, and hands the rest to the spelling that claims it. */
#include "rdpmc_event.h"

#include "rdpmc_code.h"
#include "rdpmc_generic.h"
#include "rdpmc_pfm.h"
#include "rdpmc_suggest.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define TOPDOWN_SLOTS_UMASK 0x04
#define TOPDOWN_FIRST_METRIC_UMASK 0x80

/* Takes perf's modifiers (:u, :k, :uk, or the same after a closing slash) off the name's end. */
static enum rdpmc_domain cut_domain(char *name)
{
    uint32_t domain = RDPMC_DOMAIN_UNSET;

    for (;;) {
        char *const end = name + strlen(name), *start = end;

        while (start > name && strchr("uUkK", start[-1]))
            start--;
        if (start == end || start == name || (start[-1] != ':' && start[-1] != '/'))
            return (enum rdpmc_domain)domain;
        domain |= strpbrk(start, "uU") ? RDPMC_DOMAIN_USER : 0;
        domain |= strpbrk(start, "kK") ? RDPMC_DOMAIN_KERNEL : 0;
        start[start[-1] == ':' ? -1 : 0] = '\0';
    }
}

enum rdpmc_alias rdpmc_alias_named(const char *name)
{
    char stem[RDPMC_NAME_MAX + 1];
    uint32_t alias = 0;

    snprintf(stem, sizeof stem, "%s", name);
    cut_domain(stem);
    while (alias < RDPMC_ALIAS_COUNT && strcasecmp(stem, rdpmc_aliases[alias].name) != 0)
        alias++;
    return (enum rdpmc_alias)alias;
}

static int parse_alias(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                       struct rdpmc_error *error)
{
    const enum rdpmc_alias alias = rdpmc_alias_named(name);

    if (alias == RDPMC_ALIAS_COUNT)
        return -ENOENT;
    event->config = core->aliases[alias].config;
    if (event->config || rdpmc_generic_parse(event, name, core, error) == 0)
        return 0;
    return rdpmc_advise(
        rdpmc_error_set(error, -EOPNOTSUPP, "no event close to it is known on %s", core->name),
        "give a raw code");
}

/* Each returns -ENOENT for a name that is not in its form. */
static int (*const spellings[])(struct rdpmc_event *, const char *, const struct rdpmc_core *,
                                struct rdpmc_error *) = {
    parse_alias,          rdpmc_generic_parse,     rdpmc_code_parse_bare,      rdpmc_code_parse_raw,
    rdpmc_code_parse_pmu, rdpmc_code_parse_evtsel, rdpmc_code_parse_nanobench, rdpmc_pfm_parse,
};

static int check_raw(struct rdpmc_event *event, const struct rdpmc_core *core,
                     struct rdpmc_error *error)
{
    uint64_t valid = EVTSEL_EVENT | EVTSEL_UMASK | EVTSEL_EDGE | EVTSEL_INV | EVTSEL_CMASK;

    valid |=
        core->vendor == RDPMC_VENDOR_AMD ? EVTSEL_AMD_EVENT_HIGH : EVTSEL_ANY | EVTSEL_INTEL_TSX;
    valid |= rdpmc_core_has_wide_umask(core) ? EVTSEL_INTEL_UMASK_HIGH : 0;
    event->config &= ~EVTSEL_CONTROL;
    if (event->config & ~valid) {
        /* Linux would drop these bits in silence, and count another event. */
        return rdpmc_fail(error, -EINVAL, "bits %#llx select nothing on %s",
                          (unsigned long long)(event->config & ~valid), core->name);
    }
    if (event->config1 && core->vendor == RDPMC_VENDOR_AMD)
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL, "%s has no extra event register", core->name),
            "leave that field out");

    const uint64_t umask = (event->config & EVTSEL_UMASK) >> 8;
    if (core->vendor == RDPMC_VENDOR_INTEL && !(event->config & EVTSEL_EVENT) &&
        (umask == TOPDOWN_SLOTS_UMASK || umask >= TOPDOWN_FIRST_METRIC_UMASK))
        return rdpmc_fail(error, -EOPNOTSUPP, RDPMC_TOPDOWN_REFUSAL);
    return 0;
}

static int explain_unknown(const char *name, const struct rdpmc_core *core,
                           struct rdpmc_error *error)
{
    struct rdpmc_suggestion nearest;

    rdpmc_suggestion_start(&nearest, name);
    for (size_t i = 0; i < RDPMC_ALIAS_COUNT; i++)
        rdpmc_suggestion_offer(&nearest, rdpmc_aliases[i].name);
    rdpmc_generic_offer(&nearest);
    rdpmc_pfm_offer(&nearest);
    if (nearest.name[0])
        return rdpmc_advise(rdpmc_error_set(error, -ENOENT, "no such event on %s", core->name),
                            "did you mean %s?", nearest.name);
    return rdpmc_fail(error, -ENOENT, "no such event on %s", core->name);
}

static int parse_stem(struct rdpmc_event *event, char *name, const struct rdpmc_core *core,
                      struct rdpmc_error *error)
{
    const enum rdpmc_domain domain = cut_domain(name);
    int status = -ENOENT;

    for (size_t i = 0; status == -ENOENT && i < sizeof spellings / sizeof spellings[0]; i++) {
        *event = (struct rdpmc_event){.kind = RDPMC_EVENT_RAW};
        status = spellings[i](event, name, core, error);
    }
    if (status)
        return status == -ENOENT ? explain_unknown(name, core, error) : status;
    if (domain && event->kind == RDPMC_EVENT_BARE)
        return rdpmc_fail(error, -EINVAL, "whoever programmed a bare counter chose its domain");
    if (domain && event->domain && domain != event->domain)
        return rdpmc_fail(error, -EINVAL, "it gives two different domains");
    if (domain)
        event->domain = domain;
    return event->kind == RDPMC_EVENT_RAW ? check_raw(event, core, error) : 0;
}

int rdpmc_event_parse(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                      struct rdpmc_error *error)
{
    const size_t length = strlen(name);
    char stem[RDPMC_NAME_MAX + 1];

    if (length == 0)
        return rdpmc_fail(error, -EINVAL, "an event name is empty");
    if (length > RDPMC_NAME_MAX)
        return rdpmc_fail(error, -EINVAL, "an event name has %zu characters; the limit is %d",
                          length, RDPMC_NAME_MAX);
    for (size_t i = 0; i < length; i++) {
        if (name[i] < ' ' || name[i] > '~')
            return rdpmc_fail(error, -EINVAL,
                              "byte %zu of an event name is 0x%02x, which is not printable ASCII",
                              i + 1, (uint8_t)name[i]);
    }
    memcpy(stem, name, length + 1);

    const int status = parse_stem(event, stem, core, error);
    return status ? rdpmc_wrap(error, status, "event '%s': %s", name, error->cause) : 0;
}
