/* LIKWID's spelling of an event. Most of its names are the vendor's, with an underscore for the
 * dot. The counter is ignored, since Linux places events itself. */
#include "likwid_name.h"

#include "papi_component/events/code.h"
#include "text/text.h"

#include <errno.h>
#include <inttypes.h>
#include <strings.h>

#define CHOICES_MAX 2
#define NO_RDPMC_FOR_MSR "it is a register of its own, APERF or MPERF, which rdpmc cannot read"

/* Names of LIKWID's own, from its basic groups. Each stands for the first of the choices that the
 * core has: an alias, or the vendor's name for the same code. */
static const struct own_name {
    const char *name, *choices[CHOICES_MAX];
    const char *refusal;
} own_names[] = {
    {"INSTR_RETIRED_ANY", {"INSTRUCTIONS"}, NULL},
    {"CPU_CLK_UNHALTED_CORE", {"CYCLES"}, NULL},
    {"RETIRED_INSTRUCTIONS", {"INSTRUCTIONS"}, NULL},
    {"CPU_CLOCKS_UNHALTED", {"CYCLES"}, NULL},
    {"RETIRED_BRANCH_INSTR", {"BRANCHES"}, NULL},
    {"RETIRED_MISP_BRANCH_INSTR",
     {"ex_ret_brn_misp", "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED"},
     NULL},
    {"LS_DISPATCH_LOADS", {"ls_dispatch.ld_dispatch"}, NULL},
    {"LS_DISPATCH_STORES", {"ls_dispatch.store_dispatch"}, NULL},
    {"LS_DISPATCH_LOAD_OP_STORES", {"ls_dispatch.ld_st_dispatch"}, NULL},
    {"REQUESTS_TO_L2_GRP1_ALL_NO_PF", {"l2_request_g1.all_no_prefetch"}, NULL},
    {"L2_CACHE_MISS_AFTER_L1_MISS", {"l2_cache_req_stat.ic_dc_miss_in_l2"}, NULL},
    {"L2_PF_HIT_IN_L2", {"l2_pf_hit_l2.all", "l2_pf_hit_l2"}, NULL},
    {"L2_PF_HIT_IN_L3", {"l2_pf_miss_l2_hit_l3.all", "l2_pf_miss_l2_hit_l3"}, NULL},
    {"L2_PF_MISS_IN_L3", {"l2_pf_miss_l2_l3.all", "l2_pf_miss_l2_l3"}, NULL},
    {"ACTUAL_CPU_CLOCK", .refusal = NO_RDPMC_FOR_MSR},
    {"MAX_CPU_CLOCK", .refusal = NO_RDPMC_FOR_MSR},
};

/* With the field of perf's that it sets, and the bits that it replaces. */
static const struct likwid_option {
    const char *name, *field;
    uint64_t replaces;
    bool has_value;
} options[] = {
    {"CONFIG", "event", EVTSEL_EVENT | EVTSEL_AMD_EVENT_HIGH, true},
    {"UMASK", "umask", EVTSEL_UMASK, true},
    {"THRESHOLD", "cmask", EVTSEL_CMASK, true},
    {"EDGEDETECT", "edge", EVTSEL_EDGE, false},
    {"INVERT", "inv", EVTSEL_INV, false},
    {"ANYTHREAD", "any", EVTSEL_ANY, false},
    {"KERNEL", NULL, 0, false},
};

struct changes {
    const char *fields;
    uint64_t replaced;
    bool kernel;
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

/* LIKWID reads every value as hexadecimal, with or without 0x. */
static int read_option(struct changes *changes, const char *text, struct rdpmc_error *error)
{
    const size_t length = strcspn(text, "=");
    const char *digits = text + length + (text[length] == '=');
    const struct likwid_option *option = options;
    guint64 value = 1;

    while (option < options + G_N_ELEMENTS(options) &&
           (strlen(option->name) != length || strncasecmp(text, option->name, length) != 0))
        option++;
    if (option == options + G_N_ELEMENTS(options))
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL, "'%s' is not an option that is taken here", text),
            "use CONFIG, UMASK, THRESHOLD, EDGEDETECT, INVERT, ANYTHREAD or KERNEL");
    digits += strncasecmp(digits, "0x", 2) ? 0 : 2;
    if ((option->has_value || *digits) &&
        !g_ascii_string_to_unsigned(digits, 16, !option->has_value,
                                    option->has_value ? G_MAXUINT64 : 1, &value, NULL))
        return rdpmc_fail(error, -EINVAL, "%s takes %s", option->name,
                          option->has_value ? "a hexadecimal number" : "no value");
    changes->replaced |= option->replaces;
    changes->kernel |= !option->field;
    if (option->field)
        changes->fields = text_join(changes->fields, ",",
                                    text_printf("%s=%#" PRIx64, option->field, (uint64_t)value));
    return 0;
}

static int find_one(struct rdpmc_table *table, struct rdpmc_event *event, const char *name,
                    const struct rdpmc_core *core, struct rdpmc_error *error)
{
    const enum rdpmc_alias alias = rdpmc_alias_named(name);

    *event = (struct rdpmc_event){.kind = RDPMC_EVENT_RAW};
    if (alias == RDPMC_ALIAS_COUNT)
        return table->find(table, event, name, core, error);
    event->config = core->aliases[alias].config;
    return event->config ? 0 : -ENOENT;
}

static int find_event(struct rdpmc_table *table, struct rdpmc_event *event, char *name,
                      const struct rdpmc_core *core, struct rdpmc_error *error)
{
    int status = -ENOENT;

    if (!strcasecmp(name, "CPU_CLK_UNHALTED_REF") && core->vendor == RDPMC_VENDOR_INTEL) {
        event->config = EVTSEL_INTEL_REFERENCE_CYCLES;
        return 0;
    }
    for (const struct own_name *own = own_names; own < own_names + G_N_ELEMENTS(own_names); own++) {
        if (strcasecmp(name, own->name) != 0)
            continue;
        for (size_t i = 0; status == -ENOENT && i < CHOICES_MAX && own->choices[i]; i++)
            status = find_one(table, event, own->choices[i], core, error);
        return own->refusal ? rdpmc_fail(error, -EOPNOTSUPP, "%s", own->refusal) : status;
    }
    status = find_one(table, event, name, core, error);
    for (char *dot = name; status == -ENOENT && (dot = strchr(dot, '_')); *dot++ = '_') {
        *dot = '.';
        status = find_one(table, event, name, core, error);
    }
    return status;
}

int likwid_name_parse(struct rdpmc_table *table, struct rdpmc_event *event, const char *name,
                      const struct rdpmc_core *core, struct rdpmc_error *error)
{
    const uint64_t code = EVTSEL_EVENT | EVTSEL_UMASK;
    g_auto(GStrv) words = g_strsplit(name, ":", -1);
    struct changes changes = {0};
    int status = 0;

    for (char **option = words + 2; !status && *option; option++)
        status = read_option(&changes, *option, error);
    /* With a whole code, the name only carries it. */
    if (!status && (changes.replaced & code) != code &&
        !(changes.replaced & EVTSEL_EVENT && !strcasecmp(words[0], "GENERIC_EVENT")))
        status = find_event(table, event, words[0], core, error);
    if (status)
        return status;

    g_autofree char *fields = g_strdup(changes.fields);
    if (event->kind == RDPMC_EVENT_RAW)
        event->config &= ~changes.replaced;
    event->domain = changes.kernel ? RDPMC_DOMAIN_ALL : RDPMC_DOMAIN_UNSET;
    status = rdpmc_code_add_fields(event, fields, core, error);
    /* LIKWID's default threshold for edge detection is 1. */
    if (changes.replaced & EVTSEL_EDGE && !(event->config & EVTSEL_CMASK))
        event->config |= UINT64_C(1) << 24;
    return status;
}
