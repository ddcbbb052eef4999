/* What `explain` says of one hardware event: its meaning, registers and spellings. */
#include "term_facts.h"

#include "events/meaning.h"
#include "events/spelling.h"
#include "machine/msr_device.h"
#include "measure/settings.h"

#include <inttypes.h>
#include <string.h>

/* clang-format off */
static const struct schema select_fields_schema = SCHEMA(select_fields,
    FIELD(select_fields, event),
    FIELD(select_fields, umask),
    FIELD(select_fields, cmask),
    FIELD(select_fields, edge),
    FIELD(select_fields, inv),
    FIELD(select_fields, any));

const struct schema term_facts_schema = SCHEMA(term_facts,
    FIELD(term_facts, meaning),
    FIELD(term_facts, alias, .optional = true),
    FIELD(term_facts, name),
    FIELD(term_facts, approximate),
    FIELD(term_facts, description),
    FIELD(term_facts, vendor_name, .optional = true),
    FIELD(term_facts, table, .optional = true),
    FIELD(term_facts, conflict, .optional = true),
    FIELD(term_facts, threshold, .optional = true),
    FIELD(term_facts, user, .optional = true),
    FIELD(term_facts, kernel, .optional = true),
    FIELD(term_facts, config, .optional = true),
    FIELD(term_facts, config1),
    FIELD(term_facts, fields, .schema = &select_fields_schema, .optional = true),
    FIELD(term_facts, fixed_ecx, .optional = true),
    FIELD(term_facts, evtsel, .optional = true),
    FIELD(term_facts, msr, .optional = true),
    FIELD(term_facts, wrmsr, .optional = true),
    FIELD(term_facts, ecx, .optional = true),
    FIELD(term_facts, perf),
    FIELD(term_facts, papi),
    FIELD(term_facts, papi_rdpmc),
    FIELD(term_facts, likwid),
    FIELD(term_facts, nanobench),
    FIELD(term_facts, sign, .optional = true));
/* clang-format on */

struct explained_term {
    const struct term *term;
    const struct rdpmc_core *core;
    struct term_facts facts;
    fact_rows *rows;
    bool describes_threshold; /* in a note, since the meaning is a table's */
};

/* Adds a row unless the value is empty, and returns the value for the facts. */
static const char *tell(const struct explained_term *out, const char *field, const char *value)
{
    value = text_keep(value);
    if (value)
        list_add(*out->rows, {text_keep(out->term->name), field, value});
    return value;
}

static const char *hexadecimal(uint64_t value)
{
    return text_printf("%#" PRIx64, value);
}

/* One sentence on what the term really counts. */
static const char *describe(const struct term *term, const struct meaning *meaning)
{
    const char *code = text_printf("code %#" PRIx64, term->raw);
    const char *named = meaning->name ? text_printf("%s (%s)", meaning->name, code) : code;

    if (term->event.kind == RDPMC_EVENT_BARE)
        return "a counter, not an event: it counts whatever was last programmed into it";
    if (term->event.kind == RDPMC_EVENT_SOFTWARE)
        return "a software event: the kernel counts it, and rdpmc cannot read it";
    if (!term->raw)
        return "a generic event for which we know no single code on this core; Linux may refuse it";
    if (term->alias != RDPMC_ALIAS_COUNT)
        return text_join(named, ": ",
                         term->stand_in ? term->stand_in : rdpmc_aliases[term->alias].meaning);

    const char *description = meaning->description ? meaning->description : "";
    const char *what =
        meaning->name
            ? text_join(named, ": ",
                        text_printf("%.*s",
                                    (int)strlen(description) - g_str_has_suffix(description, "."),
                                    description))
        : term->finding.name && term->finding.table
            ? text_printf("%s in %s's table", code, term->finding.table)
            : text_printf("%s, which no table lists for the core (if it is another "
                          "CPU's, say which with --cpu-model)",
                          code);
    return text_join(what, "; ", meaning->has_threshold ? NULL : meaning->threshold);
}

static bool are_one_name(const char *dotted, const char *with_colons)
{
    g_autofree char *a = g_strdelimit(g_ascii_strup(dotted, -1), ":", '.');
    g_autofree char *b = g_strdelimit(g_ascii_strup(with_colons, -1), ":", '.');

    return text_equal(a, b);
}

static void tell_meaning(struct explained_term *out)
{
    const struct term *term = out->term;
    const struct meaning meaning = meaning_of(term, out->core);

    out->facts.meaning = describe(term, &meaning);
    out->facts.description = meaning.description;
    if (term->alias != RDPMC_ALIAS_COUNT)
        out->facts.alias = tell(out, "alias", rdpmc_aliases[term->alias].name);
    out->facts.table = tell(out, "found in", term->finding.table);
    out->facts.vendor_name = meaning.vendor_name;
    if (meaning.vendor_name &&
        !(meaning.libpfm4_name && are_one_name(meaning.vendor_name, meaning.libpfm4_name)))
        tell(out, "vendor's name", meaning.vendor_name);
    out->facts.name = tell(out, "libpfm4 name", meaning.libpfm4_name);
    out->facts.approximate = tell(out, "only close: it counts", term->stand_in);
    out->facts.threshold = meaning.threshold;
    out->describes_threshold = meaning.threshold && meaning.has_threshold;
    out->facts.conflict = tables_conflict(&term->finding);
}

/* The component reads a name with libpfm4 alone. */
static const char *advise_on_component(const struct explained_term *out)
{
    const struct term *term = out->term;
    struct rdpmc_error ignored;
    struct term as_papi;

    if (!out->facts.papi_rdpmc ||
        (term_parse_as_papi(&as_papi, term->name, out->core, RDPMC_DOMAIN_USER, &ignored) == 0 &&
         as_papi.event.config == term->event.config &&
         as_papi.event.config1 == term->event.config1))
        return NULL;
    return text_printf("The component knows only libpfm4's names, so %s does not give it this "
                       "code. In a program, write %s",
                       term->name, out->facts.papi_rdpmc);
}

static void tell_fields(struct explained_term *out)
{
    const uint64_t raw = out->term->raw, umask = (raw & EVTSEL_UMASK) >> 8,
                   cmask = (raw & EVTSEL_CMASK) >> 24;
    const struct select_fields fields = {hexadecimal(event_number(raw)),
                                         hexadecimal(umask),
                                         (double)cmask,
                                         raw & EVTSEL_EDGE,
                                         raw & EVTSEL_INV,
                                         raw & EVTSEL_ANY};

    out->facts.config = tell(out, "config", hexadecimal(raw));
    if (out->term->event.config1)
        out->facts.config1 =
            tell(out, "config1 (extra MSR)", hexadecimal(out->term->event.config1));
    out->facts.fields = fields;
    tell(out, "fields",
         text_printf("event=0x%02" PRIx64 " umask=0x%02" PRIx64 " cmask=%" PRIu64
                     " edge=%d inv=%d any=%d",
                     event_number(raw), umask, cmask, fields.edge, fields.inv, fields.any));
}

/* Returns a note. */
static const char *tell_registers(struct explained_term *out)
{
    const struct term *term = out->term;
    const bool intel = out->core->vendor != RDPMC_VENDOR_AMD;
    const uint64_t select = event_select_value(term->raw, term->event.domain);
    const uint32_t msr = rdpmc_msr_of_control(out->core->vendor, 0),
                   fixed = intel ? fixed_counter_of(term->raw) : 0;

    if (fixed)
        out->facts.fixed_ecx = tell(out, "ECX of its fixed counter", hexadecimal(fixed));
    if (!(term->raw & EVTSEL_EVENT) && intel)
        return "Event 0x00 is Linux's name for a fixed counter; no event-select register takes it.";
    out->facts.evtsel = tell(out, "event-select value", hexadecimal(select));
    out->facts.msr =
        tell(out, intel ? "its MSR (IA32_PERFEVTSEL0)" : "its MSR (PERF_CTL0)", hexadecimal(msr));
    out->facts.wrmsr = tell(out, "to program counter 0",
                            text_printf("sudo wrmsr -p 0 %#x %#" PRIx64, msr, select));
    out->facts.ecx = tell(out, "ECX that then reads it", "0x0");
    return text_printf(
        "ECX picks a counter, not an event: rdpmc with ECX=0 reads counter 0 of the CPU that it "
        "runs on, whatever that counts. Put the event's number there and the instruction faults. "
        "The event is chosen by writing the event-select register of the counter; counter n's is "
        "MSR %#x + %s.%s Under perf_event Linux picks the counter, and gives its ECX plus one as "
        "the user page's index.",
        msr, intel ? "n" : "2n", intel ? " Bit n of MSR 0x38f must be set too." : "");
}

static void tell_spellings(struct explained_term *out)
{
    const struct rdpmc_event *event = &out->term->event;
    const uint64_t raw = out->term->raw;
    const uint32_t counter = raw & EVTSEL_EVENT ? 0 : fixed_counter_of(raw);

    out->facts.perf = tell(out, "perf", spell_for_perf(event, "cpu").text);
    out->facts.papi = tell(
        out, "PAPI",
        spell_for_papi(event, out->term->libpfm4_name ? out->term->libpfm4_name : out->facts.name)
            .text);
    out->facts.papi_rdpmc = tell(out, "PAPI, by rdpmc", spell_for_component(event).text);
    out->facts.likwid =
        tell(out, "LIKWID", spell_for_likwid(event, raw, counter, out->core->vendor).text);
    out->facts.nanobench =
        tell(out, "nanoBench", spell_for_nanobench(event, raw, out->core->vendor).text);
}

struct term_facts term_facts_of(const struct term *term, const struct rdpmc_core *core,
                                fact_rows *rows, text_list *notes)
{
    struct explained_term out = {.term = term, .core = core, .rows = rows};

    schema_clear(&term_facts_schema, &out.facts);
    tell_meaning(&out);
    list_add(*notes, out.facts.conflict);
    list_add(*notes, term->finding.doubt);
    if (text_equal(term->finding.table, LIBPFM4_TITLE) && tables_perf_failure())
        list_add(*notes,
                 text_printf("libpfm4's code could not be checked: %s.", tables_perf_failure()));
    if (out.describes_threshold)
        list_add(*notes, text_printf("The event has a threshold: %s.", out.facts.threshold));
    if (term->event.kind == RDPMC_EVENT_BARE) {
        out.facts.ecx =
            tell(&out, "ECX that reads it", text_printf("0x%" PRIx64, term->event.config));
        out.facts.msr =
            tell(&out, "its MSR",
                 hexadecimal(rdpmc_msr_of_counter(core->vendor, (uint32_t)term->event.config)));
    } else {
        out.facts.user = value_of_flag(term->event.domain & RDPMC_DOMAIN_USER);
        out.facts.kernel = value_of_flag(term->event.domain & RDPMC_DOMAIN_KERNEL);
        tell(&out, "domain", domain_names[term->event.domain]);
    }
    if (term->raw) {
        tell_fields(&out);
        list_add(*notes, tell_registers(&out));
        if (term->event.config1)
            list_add(*notes,
                     "The event-select value alone is not this event: config1 must be in the "
                     "event's extra MSR too.");
    }
    tell_spellings(&out);
    if (out.facts.likwid && strstr(out.facts.likwid, ":CONFIG="))
        list_add(*notes, "LIKWID takes no raw code from 5.4 on, so its spelling borrows an event's "
                         "name; CONFIG and UMASK decide what is counted.");
    list_add(*notes, advise_on_component(&out));
    return out.facts;
}
