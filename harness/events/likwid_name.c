/* The counter in a name is ignored, since Linux places events itself. */
#include "likwid_name.h"

#include "generic_codes.h"
#include "likwid_table.h"
#include "papi_component/events/code.h"
#include "papi_component/events/parse.h"

#include <errno.h>
#include <inttypes.h>
#include <strings.h>

#define OFFCORE_RESPONSE_SHIFT 16
#define OFFCORE_REQUEST UINT64_C(0x8fff)
#define OFFCORE_REQUEST_OF_ICE_LAKE UINT64_C(0xafb7)
#define OFFCORE_RESPONSE_OF_ICE_LAKE UINT64_C(0x3fffdd)

/* LIKWID's table has no code for a fixed counter's event; and these are the same on every core. */
static const struct {
    const char *name, *generic; /* NULL for APERF and MPERF */
} architectural[] = {
    {"INSTR_RETIRED_ANY", "instructions"},
    {"INST_RETIRED_ANY", "instructions"},
    {"RETIRED_INSTRUCTIONS", "instructions"},
    {"CPU_CLK_UNHALTED_CORE", "cycles"},
    {"CPU_CLOCKS_UNHALTED", "cycles"},
    {"CPU_CLK_UNHALTED_REF", "ref-cycles"},
    {"RETIRED_BRANCH_INSTR", "branches"},
    {"RETIRED_MISP_BRANCH_INSTR", "branch-misses"},
    {"ACTUAL_CPU_CLOCK", NULL},
    {"APERF", NULL},
    {"MAX_CPU_CLOCK", NULL},
    {"MPERF", NULL},
};

enum option {
    CONFIG,
    UMASK,
    THRESHOLD,
    EDGEDETECT,
    INVERT,
    ANYTHREAD,
    MATCH0,
    MATCH1,
    KERNEL,
    OPTIONS
};

/* With the field of perf's that it sets, and the bits that it replaces. */
static const struct {
    const char *name, *field;
    uint64_t replaces;
    bool has_value;
} options[OPTIONS] = {
    [CONFIG] = {"CONFIG", "event", EVTSEL_EVENT | EVTSEL_AMD_EVENT_HIGH, true},
    [UMASK] = {"UMASK", "umask", EVTSEL_UMASK, true},
    [THRESHOLD] = {"THRESHOLD", "cmask", EVTSEL_CMASK, true},
    [EDGEDETECT] = {"EDGEDETECT", "edge", EVTSEL_EDGE, false},
    [INVERT] = {"INVERT", "inv", EVTSEL_INV, false},
    [ANYTHREAD] = {"ANYTHREAD", "any", EVTSEL_ANY, false},
    [MATCH0] = {"MATCH0", .has_value = true},
    [MATCH1] = {"MATCH1", .has_value = true},
    [KERNEL] = {.name = "KERNEL"},
};

struct chosen {
    bool has[OPTIONS];
    uint64_t value[OPTIONS];
};

bool likwid_is_core_counter(const char *counter)
{
    const size_t letters = !strncasecmp(counter, "PMC", 3)    ? 3
                           : !strncasecmp(counter, "FIXC", 4) ? 4
                                                              : 0;
    const size_t end = letters + strspn(counter + letters, G_CSET_DIGITS);

    return letters && end > letters && (!counter[end] || counter[end] == ':');
}

bool likwid_is_name(const char *name)
{
    return strchr(name, ':') && likwid_is_core_counter(strchr(name, ':') + 1);
}

/* LIKWID reads every value as hexadecimal, with or without 0x, and keeps an option's last. */
static int read_option(struct chosen *chosen, const char *text, struct rdpmc_error *error)
{
    const size_t length = strcspn(text, "=");
    const char *digits = text + length + (text[length] == '=');
    enum option option = 0;
    guint64 value = 1;

    while (option < OPTIONS && (strlen(options[option].name) != length ||
                                strncasecmp(text, options[option].name, length) != 0))
        option++;
    if (option == OPTIONS)
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL, "'%s' is not a LIKWID option that we support", text),
            "use CONFIG, UMASK, THRESHOLD, EDGEDETECT, INVERT, ANYTHREAD, MATCH0, MATCH1 or "
            "KERNEL");

    const bool has_value = options[option].has_value;
    digits += strncasecmp(digits, "0x", 2) ? 0 : 2;
    if ((has_value || *digits) &&
        !g_ascii_string_to_unsigned(digits, 16, !has_value, has_value ? G_MAXUINT32 : 1, &value,
                                    NULL))
        return rdpmc_fail(error, -EINVAL, "%s takes %s", options[option].name,
                          has_value ? "a hexadecimal number of up to 32 bits" : "no value");
    chosen->has[option] = true;
    chosen->value[option] = value;
    return 0;
}

/* Between colons. It may be NULL. */
static int read_options(struct chosen *chosen, const char *text, struct rdpmc_error *error)
{
    g_auto(GStrv) words = text ? g_strsplit(text, ":", -1) : NULL;

    for (char **word = words; word && *word; word++) {
        if (read_option(chosen, *word, error))
            return error->code;
    }
    return 0;
}

/* Most of LIKWID's names are the vendor's, with an underscore for the dot. */
static int find_vendors(struct lookup *lookup, struct rdpmc_event *event, char *name,
                        const struct rdpmc_core *core, struct rdpmc_error *error)
{
    struct rdpmc_table *table = &lookup->table;

    lookup->is_guessing = core->vendor == RDPMC_VENDOR_INTEL;

    int status = table->find(table, event, name, core, error);
    for (char *dot = name; status == -ENOENT && (dot = strchr(dot, '_')); *dot++ = '_') {
        *dot = '.';
        status = table->find(table, event, name, core, error);
    }
    return status;
}

static int find_elsewhere(struct lookup *lookup, struct rdpmc_event *event, char *name,
                          struct likwid_answer answer, const struct rdpmc_core *core,
                          struct rdpmc_error *error)
{
    const enum rdpmc_alias alias = rdpmc_alias_named(name);

    event->config = alias == RDPMC_ALIAS_COUNT ? 0 : core->aliases[alias].config;
    for (size_t i = 0; i < G_N_ELEMENTS(architectural); i++) {
        if (strcasecmp(name, architectural[i].name) != 0)
            continue;
        if (!architectural[i].generic)
            return rdpmc_fail(
                error, -EOPNOTSUPP,
                "it is a register of its own, APERF or MPERF, which rdpmc cannot read");
        event->config = generic_code(architectural[i].generic, core);
    }
    if (event->config)
        return 0;

    const int status = find_vendors(lookup, event, name, core, error);
    if (status == -ENOENT && !answer.is_absent)
        return rdpmc_advise(
            rdpmc_error_set(error, -EOPNOTSUPP, "no vendor's table has the name, and %s",
                            answer.why),
            "give its code after the counter, as in PMC0:CONFIG=0x51:UMASK=0x01; an offcore event "
            "takes MATCH0 and MATCH1 too");
    if (!status)
        lookup->finding.doubt = text_join(
            text_printf("The vendor's code was taken from %s, and LIKWID's own may differ: %s.",
                        lookup->finding.table, answer.why),
            " ", lookup->finding.doubt);
    return status;
}

/* LIKWID drops the bits that it does not know. */
static uint64_t offcore_mask(const struct chosen *chosen, const struct rdpmc_core *core)
{
    const bool is_ice_lake = g_str_has_prefix(core->name, "icelake");

    return (chosen->value[MATCH0] & (is_ice_lake ? OFFCORE_REQUEST_OF_ICE_LAKE : OFFCORE_REQUEST)) |
           (chosen->value[MATCH1] & (is_ice_lake ? OFFCORE_RESPONSE_OF_ICE_LAKE : UINT64_MAX))
               << OFFCORE_RESPONSE_SHIFT;
}

static bool is_offcore(uint64_t config)
{
    const uint64_t code = config & (EVTSEL_EVENT | EVTSEL_UMASK);

    return code == 0x01b7 || code == 0x02b7 || code == 0x01bb || code == 0x012a || code == 0x012b;
}

static int apply(const struct chosen *chosen, struct rdpmc_event *event,
                 const struct rdpmc_core *core, struct rdpmc_error *error)
{
    const char *fields = NULL;

    for (enum option option = 0; option < OPTIONS; option++) {
        if (!chosen->has[option] || !options[option].field)
            continue;
        if (event->kind == RDPMC_EVENT_RAW)
            event->config &= ~options[option].replaces;
        fields = text_join(
            fields, ",", text_printf("%s=%#" PRIx64, options[option].field, chosen->value[option]));
    }

    g_autofree char *copy = g_strdup(fields);
    if (rdpmc_code_add_fields(event, copy, core, error))
        return error->code;
    event->domain = chosen->has[KERNEL] ? RDPMC_DOMAIN_ALL : RDPMC_DOMAIN_UNSET;
    /* LIKWID means it as a default, but sets it beside any threshold. */
    if (chosen->has[EDGEDETECT])
        event->config |= UINT64_C(1) << __builtin_ctzll(EVTSEL_CMASK);
    if (!chosen->has[MATCH0] && !chosen->has[MATCH1])
        return 0;
    if (core->vendor != RDPMC_VENDOR_INTEL || !is_offcore(event->config))
        return rdpmc_fail(error, -EINVAL, "MATCH0 and MATCH1 are only for Intel's offcore events");
    event->config1 = offcore_mask(chosen, core);
    return 0;
}

int likwid_name_parse(struct lookup *lookup, struct rdpmc_event *event, const char *name,
                      const struct cpu_model *cpu, struct rdpmc_error *error)
{
    g_auto(GStrv) words = g_strsplit(name, ":", 3);
    struct chosen chosen = {0};
    int status = read_options(&chosen, words[2], error);

    *event = (struct rdpmc_event){.kind = RDPMC_EVENT_RAW};
    if (status)
        return status;
    /* With a whole code, the name only carries it. */
    if (chosen.has[CONFIG] && (chosen.has[UMASK] || !strcasecmp(words[0], "GENERIC_EVENT")))
        return apply(&chosen, event, cpu->core, error);

    const struct likwid_answer answer = likwid_table_ask(words[0], cpu);
    if (answer.code) {
        lookup->finding = (struct finding){text_intern(name), .table = likwid_table_title()};
        status = read_options(&chosen, text_join(answer.code, ":", words[2]), error);
    } else {
        status = find_elsewhere(lookup, event, words[0], answer, cpu->core, error);
    }
    return status ? status : apply(&chosen, event, cpu->core, error);
}
