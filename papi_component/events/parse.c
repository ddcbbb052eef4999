/* The event parser: splits off the domain, and hands the rest to the spelling that claims it. */
#include "parse.h"

#include "code.h"
#include "generic.h"
#include "pfm.h"
#include "suggest.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define TOPDOWN_SLOTS_UMASK 0x04
#define TOPDOWN_FIRST_METRIC_UMASK 0x80

/* Takes the domain off the name's end: perf's :u, :k and :uk, the same after a closing slash, and
 * libpfm4's :u=1:k=0. */
static enum rdpmc_domain cut_domain(char *name)
{
    uint32_t domain = RDPMC_DOMAIN_UNSET;
    char *end = name + strlen(name);

    for (bool more = true; more;) {
        const bool has_value = end - name > 2 && end[-2] == '=' && strchr("01", end[-1]);
        char *const last = has_value ? end - 2 : end, *start = last;

        while (start > name && strchr("uUkK", start[-1]))
            start--;
        if (start == last || start == name || (start[-1] != ':' && start[-1] != '/'))
            break;
        for (const char *letter = start; letter < last && (!has_value || end[-1] == '1'); letter++)
            domain |= strchr("uU", *letter) ? RDPMC_DOMAIN_USER : RDPMC_DOMAIN_KERNEL;
        more = start[-1] == ':';
        end = start - more;
    }
    if (domain)
        *end = '\0';
    return (enum rdpmc_domain)domain;
}

int rdpmc_event_check_modifiers(const char *modifiers, struct rdpmc_error *error)
{
    static const struct {
        const char *letters, *purpose;
    } others[] = {
        {"pPSR", "is for sampling, and events are only counted here"},
        {"hGHI", "picks a mode other than user and kernel"},
        {"DWeb", "tells perf how to schedule its counters"},
    };

    if (modifiers[strspn(modifiers, "ukpPSRhGHIDWeb")])
        return 0;
    for (size_t i = 0; i < sizeof others / sizeof others[0]; i++) {
        const char *found = strpbrk(modifiers, others[i].letters);

        if (found)
            return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "the modifier :%.*s %s",
                                                (int)strspn(found, others[i].letters), found,
                                                others[i].purpose),
                                "leave it out; only :u and :k apply");
    }
    return 0;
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
    parse_alias,          rdpmc_generic_parse,     rdpmc_code_parse_bare,
    rdpmc_code_parse_raw, rdpmc_code_parse_evtsel, rdpmc_code_parse_nanobench,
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

static int explain_unknown(const struct rdpmc_table *table, const char *name,
                           const struct rdpmc_core *core, struct rdpmc_error *error)
{
    rdpmc_error_set(error, -ENOENT, "no such event on %s", core->name);
    if (table->offer) {
        struct rdpmc_suggestion nearest;

        rdpmc_suggestion_start(&nearest, name);
        for (size_t i = 0; i < RDPMC_ALIAS_COUNT; i++)
            rdpmc_suggestion_offer(&nearest, rdpmc_aliases[i].name);
        rdpmc_generic_offer(&nearest);
        table->offer(&nearest);
        if (rdpmc_suggestion_best(&nearest))
            rdpmc_error_advise(error, "did you mean %s?", rdpmc_suggestion_best(&nearest));
    }
    if (table->explain)
        table->explain(error);
    return -ENOENT;
}

static int parse_plain(struct rdpmc_table *table, struct rdpmc_event *event, const char *name,
                       const struct rdpmc_core *core, struct rdpmc_error *error)
{
    const size_t count = sizeof spellings / sizeof spellings[0];
    int status = -ENOENT;

    for (size_t i = 0; status == -ENOENT && i <= count; i++) {
        *event = (struct rdpmc_event){.kind = RDPMC_EVENT_RAW};
        status = i < count ? spellings[i](event, name, core, error)
                           : table->find(table, event, name, core, error);
    }
    return status == -ENOENT ? explain_unknown(table, name, core, error) : status;
}

static int parse_in_pmu(struct rdpmc_table *table, struct rdpmc_event *event, const char *name,
                        const struct rdpmc_core *core, struct rdpmc_error *error)
{
    struct rdpmc_pmu_spelling parts;
    int status = rdpmc_code_split_pmu(&parts, name, core, error);

    *event = (struct rdpmc_event){.kind = RDPMC_EVENT_RAW};
    if (!status && parts.name)
        status = parse_plain(table, event, parts.name, core, error);
    if (!status)
        status = rdpmc_code_add_fields(event, parts.fields, core, error);
    if (!status && !parts.name && !event->config)
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "it selects no event"), "add event=");
    return status;
}

static int parse_stem(struct rdpmc_table *table, struct rdpmc_event *event, char *name,
                      const struct rdpmc_core *core, struct rdpmc_error *error)
{
    const enum rdpmc_domain domain = cut_domain(name);
    const int status = strchr(name, '/') ? parse_in_pmu(table, event, name, core, error)
                                         : parse_plain(table, event, name, core, error);

    if (status)
        return status;
    if (domain && event->kind == RDPMC_EVENT_BARE)
        return rdpmc_fail(error, -EINVAL, "whoever programmed a bare counter chose its domain");
    if (domain && event->domain && domain != event->domain)
        return rdpmc_fail(error, -EINVAL, "it gives two different domains");
    if (domain)
        event->domain = domain;
    return event->kind == RDPMC_EVENT_RAW ? check_raw(event, core, error) : 0;
}

/* libpfm4 has unit masks and modifiers with the same letters as perf's, so this is for a name that
 * has failed. It leaves `error` as it is if the name does not end in a modifier of perf's. */
static void blame_modifier(struct rdpmc_table *table, char *name, const struct rdpmc_core *core,
                           struct rdpmc_error *error)
{
    char *modifiers = name + strlen(name);
    struct rdpmc_error refusal;
    struct rdpmc_event event;

    while (modifiers > name && !strchr(":/", modifiers[-1]))
        modifiers--;
    if (modifiers <= name + 1 || !rdpmc_event_check_modifiers(modifiers, &refusal))
        return;
    modifiers[modifiers[-1] == ':' ? -1 : 0] = '\0';
    if (parse_stem(table, &event, name, core, error) == 0)
        *error = refusal;
}

int rdpmc_event_parse_with(struct rdpmc_table *table, struct rdpmc_event *event, const char *name,
                           const struct rdpmc_core *core, struct rdpmc_error *error)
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
    if (parse_stem(table, event, stem, core, error) == 0)
        return 0;
    blame_modifier(table, stem, core, error);
    return rdpmc_wrap(error, error->code, "event '%s': %s", name, error->cause);
}

int rdpmc_event_parse(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                      struct rdpmc_error *error)
{
    struct rdpmc_table table = rdpmc_pfm_table;

    return rdpmc_event_parse_with(&table, event, name, core, error);
}
