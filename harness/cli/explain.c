/* explain: an event's meaning, its registers, and its spelling for each tool. It needs no PMU. */
#include "command.h"

#include "events/event_list.h"
#include "events/meaning.h"
#include "events/preset.h"
#include "events/spelling.h"
#include "machine/msr_device.h"
#include "measure/document.h"
#include "measure/json_value.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* intel-6-55 or GenuineIntel-6-55, as perf and Intel's event lists write it: the family in
 * decimal, the model in hexadecimal. */
static const struct rdpmc_core *core_of_signature(const char *text)
{
    const char *numbers = strchr(text, '-');
    const bool intel = strcasestr(text, "intel-"), amd = strcasestr(text, "amd-");
    char *end;

    if (!numbers || intel == amd)
        return NULL;

    const uint32_t family = (uint32_t)strtoul(numbers + 1, &end, 10);
    if (*end != '-' || !end[1])
        return NULL;

    const uint32_t model = (uint32_t)strtoul(end + 1, &end, 16);
    return *end && *end != '-' ? NULL
                               : rdpmc_core_of_model(intel ? RDPMC_VENDOR_INTEL : RDPMC_VENDOR_AMD,
                                                     family, model, false);
}

static int choose_core(const struct rdpmc_core **core, const char *model, struct rdpmc_error *error)
{
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    *core = !model                    ? cpu.core
            : rdpmc_core_named(model) ? rdpmc_core_named(model)
                                      : core_of_signature(model);
    if (*core) {
        term_load_tables(model ? *core : NULL);
        return 0;
    }
    rdpmc_error_format(
        error,
        "--cpu-model: '%.40s' is unknown; give VENDOR-FAMILY-MODEL, such as intel-6-55, or one of",
        model);
    for (size_t i = 0; rdpmc_core_at(i); i++)
        rdpmc_error_format(error, "%s %s", error->text, rdpmc_core_at(i)->name);
    return -EINVAL;
}

struct explanation {
    const struct rdpmc_core *core;
    const struct term *term;
    json_t *facts; /* for scripts */
    json_t *rows;  /* for people */
};

/* Takes the value. `key` is NULL for a row that scripts have no use for. */
static void tell(const struct explanation *out, const char *key, const char *field, json_t *value)
{
    if (key)
        json_object_set(out->facts, key, value);
    if (!json_is_null(value))
        json_array_append_new(out->rows, json_pack("{ss ss sO}", "event", out->term->name, "field",
                                                   field, "value", value));
    json_decref(value);
}

static json_t *hexadecimal(uint64_t value)
{
    return json_sprintf("%#" PRIx64, value);
}

static void tell_meaning(const struct explanation *out, const struct meaning *meaning)
{
    const struct term *term = out->term;

    if (term->alias != RDPMC_ALIAS_COUNT)
        tell(out, "alias", "alias", json_string(rdpmc_aliases[term->alias].name));
    tell(out, "name", "libpfm4 name", text_value(meaning->name));
    tell(out, "approximate", "only close: it counts", text_value(term->stand_in));
    json_object_set_new(out->facts, "description", text_value(meaning->description));
}

static void tell_fields(const struct explanation *out)
{
    const uint64_t raw = out->term->raw, umask = (raw & EVTSEL_UMASK) >> 8,
                   cmask = (raw & EVTSEL_CMASK) >> 24;

    tell(out, "config", "config", hexadecimal(raw));
    tell(out, "config1", "config1 (extra MSR)",
         out->term->event.config1 ? hexadecimal(out->term->event.config1) : json_null());
    tell(out, NULL, "fields",
         json_sprintf("event=0x%02" PRIx64 " umask=0x%02" PRIx64 " cmask=%" PRIu64
                      " edge=%d inv=%d any=%d",
                      event_number(raw), umask, cmask, !!(raw & EVTSEL_EDGE), !!(raw & EVTSEL_INV),
                      !!(raw & EVTSEL_ANY)));
    json_object_set_new(out->facts, "fields",
                        json_pack("{so so sI sb sb sb}", "event", hexadecimal(event_number(raw)),
                                  "umask", hexadecimal(umask), "cmask", (json_int_t)cmask, "edge",
                                  !!(raw & EVTSEL_EDGE), "inv", !!(raw & EVTSEL_INV), "any",
                                  !!(raw & EVTSEL_ANY)));
}

static void tell_registers(const struct explanation *out, json_t *document)
{
    const struct term *term = out->term;
    const bool intel = out->core->vendor != RDPMC_VENDOR_AMD;
    const uint64_t select = event_select_value(term->raw, term->event.domain);
    const uint32_t msr = rdpmc_msr_of_control(out->core->vendor, 0),
                   fixed = intel ? fixed_counter_of(term->raw) : 0;

    if (fixed)
        tell(out, "fixed_ecx", "ECX of its fixed counter", hexadecimal(fixed));
    if (!(term->raw & EVTSEL_EVENT) && intel) {
        document_add_note(document, json_string("Event 0x00 is Linux's name for a fixed counter; "
                                                "no event-select register takes it."));
        return;
    }
    tell(out, "evtsel", "event-select value", hexadecimal(select));
    tell(out, "msr", intel ? "its MSR (IA32_PERFEVTSEL0)" : "its MSR (PERF_CTL0)",
         hexadecimal(msr));
    tell(out, "wrmsr", "to program counter 0",
         json_sprintf("sudo wrmsr -p 0 %#x %#" PRIx64, msr, select));
    tell(out, "ecx", "ECX that then reads it", json_string("0x0"));
    if (json_object_get(document, "notes"))
        return;
    document_add_note(document,
                      json_sprintf("ECX picks a counter, not an event: rdpmc with ECX=0 reads "
                                   "counter 0 of the CPU that it runs on, whatever that "
                                   "counts. Put the event's number there and the instruction "
                                   "faults. The event is chosen by writing the "
                                   "event-select register of the counter; counter n's is MSR %#x + "
                                   "%s.%s Under perf_event Linux picks the counter, and "
                                   "gives its ECX plus one as the user page's index.",
                                   msr, intel ? "n" : "2n",
                                   intel ? " Bit n of MSR 0x38f must be set too." : ""));
}

static void tell_spellings(const struct explanation *out)
{
    const struct term *term = out->term;
    const struct spelling perf = spell_for_perf(&term->event, "cpu"),
                          papi = spell_for_papi(&term->event, term->name);
    const struct spelling component = spell_for_component(&term->event),
                          nanobench = spell_for_nanobench(&term->event, term->raw);
    const bool fixed_only = !(term->raw & EVTSEL_EVENT) && fixed_counter_of(term->raw);
    const struct spelling likwid = spell_for_likwid(
        &term->event, term->raw, fixed_only ? fixed_counter_of(term->raw) : 0, out->core->vendor);

    tell(out, "perf", "perf", text_value(perf.text));
    tell(out, "papi", "PAPI", text_value(papi.text));
    tell(out, "papi_rdpmc", "PAPI, by rdpmc", text_value(component.text));
    tell(out, "likwid", "LIKWID", text_value(likwid.text));
    tell(out, "nanobench", "nanoBench", text_value(nanobench.text));
}

/* One sentence on what the term really counts. */
static void describe(const struct explanation *out, const struct meaning *meaning,
                     struct rdpmc_error *text)
{
    const struct term *term = out->term;

    if (term->event.kind == RDPMC_EVENT_BARE)
        rdpmc_error_format(
            text, "a counter, not an event: it counts whatever was last programmed into it");
    else if (term->event.kind == RDPMC_EVENT_SOFTWARE)
        rdpmc_error_format(text,
                           "a software event: the kernel counts it, and rdpmc cannot read it");
    else if (!term->raw)
        rdpmc_error_format(
            text, "a generic event, which Linux maps to a code that we do not know for this core");
    else if (term->alias != RDPMC_ALIAS_COUNT)
        rdpmc_error_format(text, "%s%scode %#" PRIx64 "%s: %s", meaning->name,
                           meaning->name[0] ? " (" : "", term->raw, meaning->name[0] ? ")" : "",
                           term->stand_in ? term->stand_in : rdpmc_aliases[term->alias].meaning);
    else if (meaning->name[0])
        rdpmc_error_format(text, "%s (code %#" PRIx64 "): %s", meaning->name, term->raw,
                           meaning->description);
    else
        rdpmc_error_format(
            text,
            "code %#" PRIx64
            ", which this libpfm4 does not list for the core; if it is another CPU's, "
            "say which with --cpu-model",
            term->raw);
}

static json_t *explain_term(json_t *document, json_t *rows, const struct rdpmc_core *core,
                            const struct term *term)
{
    const struct explanation out = {core, term, json_object(), rows};
    const struct meaning meaning = meaning_of(term, core);
    struct rdpmc_error text;

    describe(&out, &meaning, &text);
    json_object_set_new(out.facts, "meaning", text_value(text.text));
    tell_meaning(&out, &meaning);
    if (term->event.kind == RDPMC_EVENT_BARE) {
        tell(&out, "ecx", "ECX that reads it", json_sprintf("0x%" PRIx64, term->event.config));
        tell(&out, "msr", "its MSR",
             hexadecimal(rdpmc_msr_of_counter(core->vendor, (uint32_t)term->event.config)));
    } else {
        json_object_set_new(out.facts, "user",
                            json_boolean(term->event.domain & RDPMC_DOMAIN_USER));
        json_object_set_new(out.facts, "kernel",
                            json_boolean(term->event.domain & RDPMC_DOMAIN_KERNEL));
        tell(&out, NULL, "domain", json_string(domain_names[term->event.domain]));
    }
    if (term->raw) {
        tell_fields(&out);
        tell_registers(&out, document);
    }
    tell_spellings(&out);
    return out.facts;
}

static void explain_event(json_t *document, const struct event_list *list)
{
    const struct listed_event *event = &list->events[0];
    json_t *rows = json_array(), *terms = json_array();
    json_t *finding = json_sprintf("On %s, %s is", list->core->name, event->label);

    for (uint32_t i = 0; i < event->part_count; i++) {
        json_t *facts =
            explain_term(document, rows, list->core, &list->terms[event->parts[i].term]);
        json_t *longer =
            json_sprintf("%s%s %s%s", json_string_value(finding),
                         i == 0                     ? ""
                         : event->parts[i].sign > 0 ? "; plus"
                                                    : "; minus",
                         text_field(facts, "meaning"), i + 1 == event->part_count ? "." : "");

        json_decref(finding);
        finding = longer;
        if (event->part_count == 1)
            json_object_update(document, facts);
        json_object_set_new(facts, "sign", json_integer(event->parts[i].sign));
        json_array_append_new(terms, facts);
    }
    json_object_set_new(document, "finding", finding);
    json_object_set_new(document, "terms", terms);
    /* A single term needs no column to tell it from others. */
    static const char *const columns[] = {"event", "event", "field", "field",
                                          "value", "value", NULL};
    document_add_table(document, NULL, "results", rows, columns + (event->part_count == 1 ? 2 : 0));
}

/* Presets differ so much between cores that the comparison is half the answer. */
static json_t *preset_elsewhere(const char *table, const char *preset)
{
    json_t *rows = json_array();

    for (size_t i = 0; rdpmc_core_at(i); i++) {
        char expression[EVENT_TEXT_MAX];
        struct rdpmc_error ignored;

        if (preset_expand(table, preset, rdpmc_core_at(i), expression, sizeof expression,
                          &ignored) == 0)
            json_array_append_new(
                rows, json_pack("{ss ss}", "core", rdpmc_core_at(i)->name, "counts", expression));
    }
    return rows;
}

static int explain(json_t *document, const struct event_list *list, struct rdpmc_error *error)
{
    const struct listed_event *event = &list->events[0];
    json_t *elsewhere = preset_elsewhere(list->preset_table, event->label);
    const bool is_preset = json_array_size(elsewhere) > 0;

    json_object_update_new(document,
                           json_pack("{so ss ss ss}", "title",
                                     json_sprintf("%s on %s", event->label, list->core->name),
                                     "event", event->label, "core", list->core->name, "status",
                                     event->unavailable ? "unavailable" : "ok"));
    if (!event->unavailable)
        explain_event(document, list);
    else if (is_preset)
        json_object_set_new(
            document, "finding",
            json_sprintf("It counts nothing here: %s. --cpu-model explains it for a core below.",
                         event->unavailable));
    if (is_preset)
        document_add_table(document, "What PAPI makes of it on each core",
                           event->unavailable ? "results" : "cores", json_incref(elsewhere),
                           (const char *const[]){"core", "core", "counts", "counts", NULL});
    json_decref(elsewhere);
    return event->unavailable && !is_preset ? rdpmc_fail(error, -ENOENT, "%s", event->unavailable)
                                            : 0;
}

static int run(struct invocation *invocation, struct rdpmc_error *error)
{
    const struct path presets = home_path("share/papi_events.csv");
    const char *name = invocation->operands[0];
    struct event_list list = {.domain = RDPMC_DOMAIN_USER, .preset_table = presets.text};
    int status = choose_core(&list.core, invocation->cpu_model, error);

    if (status)
        return status;
    status = event_list_add(&list, name, name, error);
    if (!status)
        status = explain(invocation->document, &list, error);
    if (status == -ENOENT)
        status = rdpmc_fail(error, -EINVAL,
                            "%s\n'list' shows the aliases, and --cpu-model asks about another CPU",
                            error->text);
    event_list_free(&list);
    return status;
}

const struct command command_explain = {
    .name = "explain",
    .operands = "EVENT",
    .summary = "Say what an event counts, and how to program and spell it",
    .examples = "  pmc-compare explain L1D_LOAD_MISS\n"
                "  pmc-compare explain 0x4108D1 --cpu-model skylake\n"
                "  pmc-compare explain PAPI_L1_DCM --cpu-model haswell\n",
    .options = OPTIONS_OUTPUT | OPTIONS_CPU_MODEL,
    .operands_min = 1,
    .operands_max = 1,
    .run = run,
};
