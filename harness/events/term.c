/* One hardware event of a run, with what is known of its meaning. */
#include "term.h"

#include "generic_codes.h"
#include "papi_component/events/generic.h"
#include "papi_component/events/parse.h"
#include "papi_component/events/pfm.h"
#include "spelling.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char *without_prefix(const char *name)
{
    return name + (g_str_has_prefix(name, COMPONENT_PREFIX) ? strlen(COMPONENT_PREFIX) : 0);
}

static bool libpfm4_agrees(const struct term *term, const struct rdpmc_core *core)
{
    struct rdpmc_event event = {.kind = RDPMC_EVENT_RAW};
    struct rdpmc_error ignored;

    return rdpmc_pfm_parse(&event, term->finding.name, core, &ignored) == 0 &&
           event.config1 == term->event.config1 &&
           (event.kind == RDPMC_EVENT_RAW ? event.config & ~EVTSEL_CONTROL : event.config) ==
               term->event.config;
}

/* For a term that has its event and its finding. */
static void complete(struct term *term, const char *name, const struct rdpmc_core *core,
                     enum rdpmc_domain domain)
{
    snprintf(term->name, sizeof term->name, "%s", name);
    if (term->event.domain == RDPMC_DOMAIN_UNSET && term->event.kind != RDPMC_EVENT_BARE)
        term->event.domain = domain;
    term->raw = term->event.kind == RDPMC_EVENT_RAW
                    ? term->event.config
                    : generic_code(rdpmc_generic_name(&term->event), core);
    term->alias = rdpmc_alias_named(name);
    for (uint32_t alias = 0; term->alias == RDPMC_ALIAS_COUNT && alias < RDPMC_ALIAS_COUNT;
         alias++) {
        if (term->raw && !term->event.config1 && term->raw == core->aliases[alias].config)
            term->alias = (enum rdpmc_alias)alias;
    }
    term->stand_in = term->alias == RDPMC_ALIAS_COUNT ? NULL : core->aliases[term->alias].stand_in;
    if (term->finding.name && spelling_needs_name(&term->event) && libpfm4_agrees(term, core))
        term->libpfm4_name = term->finding.name;
}

int term_parse(struct term *term, const char *name, const struct rdpmc_core *core,
               enum rdpmc_domain domain, struct rdpmc_error *error)
{
    struct lookup lookup = tables_lookup();

    *term = (struct term){.raw = 0};
    if (rdpmc_event_parse_with(&lookup.table, &term->event, without_prefix(name), core, error))
        return rdpmc_error_code(error);
    term->finding = lookup.finding;
    complete(term, without_prefix(name), core, domain);
    return 0;
}

int term_parse_as_papi(struct term *term, const char *name, const struct rdpmc_core *core,
                       enum rdpmc_domain domain, struct rdpmc_error *error)
{
    struct rdpmc_table table = {.find = rdpmc_pfm_table.find};

    *term = (struct term){.finding = {text_intern(without_prefix(name)), .table = LIBPFM4_TITLE}};
    if (rdpmc_event_parse_with(&table, &term->event, without_prefix(name), core, error))
        return rdpmc_error_code(error);
    complete(term, without_prefix(name), core, domain);
    return 0;
}

bool term_exists(const char *name, const struct rdpmc_core *core)
{
    struct lookup lookup = tables_lookup();
    struct rdpmc_error ignored;
    struct rdpmc_event event;

    lookup.table.offer = NULL;

    const int status =
        rdpmc_event_parse_with(&lookup.table, &event, without_prefix(name), core, &ignored);
    return status == 0 || status == -EOPNOTSUPP;
}
