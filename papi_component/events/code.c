/* The spellings that give an event by number. None needs libpfm4 to know the CPU. */
#include "code.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define HEX_DIGITS "0123456789abcdefABCDEF"
#define BARE_INDEX_MAX 63
#define LIBPFM4_RAW_PREFIX "perf_raw::"

enum target {
    TARGET_EVENT,
    TARGET_UMASK,
    TARGET_CONFIG, /* the bits of `mask` */
    TARGET_CONFIG1,
    TARGET_NONE, /* a rate of sampling, or a constraint that Linux applies by itself */
    TARGET_LABEL
};

struct field {
    const char *name;
    enum target target;
    uint64_t mask;
};

static const struct field perf_fields[] = {
    {"event", TARGET_EVENT, 0},
    {"umask", TARGET_UMASK, 0},
    {"cmask", TARGET_CONFIG, EVTSEL_CMASK},
    {"edge", TARGET_CONFIG, EVTSEL_EDGE},
    {"inv", TARGET_CONFIG, EVTSEL_INV},
    {"any", TARGET_CONFIG, EVTSEL_ANY},
    {"config", TARGET_CONFIG, UINT64_MAX},
    {"config1", TARGET_CONFIG1, UINT64_MAX},
    {"offcore_rsp", TARGET_CONFIG1, UINT64_MAX},
    {"offmodule_rsp", TARGET_CONFIG1, UINT64_MAX},
    {"ldlat", TARGET_CONFIG1, 0xffff},
    {"frontend", TARGET_CONFIG1, 0xffffff},
    {"snoop_rsp", TARGET_CONFIG1, UINT64_MAX},
    {"period", TARGET_NONE, UINT64_MAX},
    {"freq", TARGET_NONE, UINT64_MAX},
    {"name", TARGET_LABEL, 0},
    {NULL, TARGET_LABEL, 0},
};

static const struct field nanobench_fields[] = {
    {"CMSK", TARGET_CONFIG, EVTSEL_CMASK},
    {"AnyT", TARGET_CONFIG, EVTSEL_ANY},
    {"EDG", TARGET_CONFIG, EVTSEL_EDGE},
    {"INV", TARGET_CONFIG, EVTSEL_INV},
    {"TakenAlone", TARGET_NONE, 1},
    {"CTR", TARGET_NONE, BARE_INDEX_MAX},
    {"MSR_3F6H", TARGET_CONFIG1, UINT64_MAX},
    {"MSR_PF", TARGET_CONFIG1, UINT64_MAX},
    {"MSR_RSP0", TARGET_CONFIG1, UINT64_MAX},
    {"MSR_RSP1", TARGET_CONFIG1, UINT64_MAX},
    {NULL, TARGET_LABEL, 0},
};

static bool parse_digits(const char *text, int base, uint64_t *value)
{
    if (!*text || text[strspn(text, base == 16 ? HEX_DIGITS : "0123456789")])
        return false;
    errno = 0;
    *value = strtoull(text, NULL, base);
    return errno == 0;
}

/* Decimal, or hexadecimal after 0x. */
static bool parse_number(const char *text, uint64_t *value)
{
    return strncasecmp(text, "0x", 2) ? parse_digits(text, 10, value)
                                      : parse_digits(text + 2, 16, value);
}

static uint64_t field_bits(const struct field *field, const struct rdpmc_core *core)
{
    const bool amd = core->vendor == RDPMC_VENDOR_AMD;

    if (field->target == TARGET_EVENT)
        return EVTSEL_EVENT | (amd ? EVTSEL_AMD_EVENT_HIGH : 0);
    if (field->target == TARGET_UMASK)
        return EVTSEL_UMASK | (rdpmc_core_has_wide_umask(core) ? EVTSEL_INTEL_UMASK_HIGH : 0);
    return field->mask;
}

/* A field's bits need not be adjacent: AMD keeps the top of the event number in bits 32 to 35. */
static int set_field(struct rdpmc_event *event, const struct field *field, uint64_t value,
                     const struct rdpmc_core *core, struct rdpmc_error *error)
{
    const uint64_t mask = field_bits(field, core);
    uint64_t rest = value, bits = 0;

    for (uint64_t bit = 1; bit; bit <<= 1) {
        if (mask & bit) {
            bits |= rest & 1 ? bit : 0;
            rest >>= 1;
        }
    }
    if (rest)
        return rdpmc_fail(error, -EINVAL, "%s is %#" PRIx64 ", but has only %d bits on %s",
                          field->name, value, __builtin_popcountll(mask), core->name);
    if (field->target == TARGET_NONE)
        return 0;

    uint64_t *word = field->target == TARGET_CONFIG1 ? &event->config1 : &event->config;
    if (*word & mask && (*word & mask) != bits)
        return rdpmc_fail(error, -EINVAL, "%s is given two values", field->name);
    *word |= bits;
    return 0;
}

static int unknown_field(const char *key, const struct field *fields, struct rdpmc_error *error)
{
    rdpmc_error_advise(rdpmc_error_set(error, -EINVAL, "'%s' is not a field", key),
                       "the fields are");
    for (; fields->name; fields++)
        rdpmc_error_advise(error, "%s %s", error->remedy.advice, fields->name);
    return -EINVAL;
}

/* `list` holds KEY=VALUE items, and KEY alone for one-bit fields. */
static int set_fields(struct rdpmc_event *event, char *list, const char *separator,
                      const struct field *fields, const struct rdpmc_core *core,
                      struct rdpmc_error *error)
{
    uint32_t seen = 0;

    while (list) {
        char *text = strsep(&list, separator);
        const char *key = strsep(&text, "=");
        const struct field *field = fields;
        uint64_t value = 1;

        key += strspn(key, " ");
        while (field->name && strcasecmp(field->name, key) != 0)
            field++;
        if (!field->name)
            return unknown_field(key, fields, error);
        if (seen & 1u << (field - fields))
            return rdpmc_fail(error, -EINVAL, "%s is given twice", field->name);
        seen |= 1u << (field - fields);
        if (field->target == TARGET_LABEL)
            continue;
        if (text ? !parse_number(text, &value) : __builtin_popcountll(field_bits(field, core)) > 1)
            return rdpmc_fail(error, -EINVAL, "%s needs a decimal or 0x number, not '%s'",
                              field->name, text ? text : "");

        const int status = set_field(event, field, value, core, error);
        if (status)
            return status;
    }
    return 0;
}

int rdpmc_code_parse_bare(struct rdpmc_event *event, const char *name,
                          const struct rdpmc_core *core, struct rdpmc_error *error)
{
    uint64_t index = 0, fixed = 0;

    if (!strncasecmp(name, "ECX=", 4)) {
        if (!parse_number(name + 4, &index))
            return rdpmc_fail(error, -EINVAL, "ECX needs a decimal or 0x number");
        fixed = index & RDPMC_ECX_FIXED;
        index -= fixed;
    } else if (!strncasecmp(name, "FIXED", 5) && parse_digits(name + 5, 10, &index)) {
        fixed = RDPMC_ECX_FIXED;
    } else if (strncasecmp(name, "PMC", 3) != 0 || !parse_digits(name + 3, 10, &index)) {
        return -ENOENT;
    }
    if (index > BARE_INDEX_MAX)
        return rdpmc_fail(error, -EINVAL,
                          "no CPU has that counter; ECX picks a counter, not an event");
    if (fixed && core->vendor == RDPMC_VENDOR_AMD)
        return rdpmc_fail(error, -EOPNOTSUPP, "AMD CPUs have no fixed counters");
    event->kind = RDPMC_EVENT_BARE;
    event->config = fixed | index;
    return 0;
}

int rdpmc_code_parse_raw(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                         struct rdpmc_error *error)
{
    (void)core;
    if (!strncasecmp(name, LIBPFM4_RAW_PREFIX, strlen(LIBPFM4_RAW_PREFIX)))
        name += strlen(LIBPFM4_RAW_PREFIX);
    if (name[0] != 'r' && name[0] != 'R')
        return -ENOENT;

    const char *digits = name + (strncasecmp(name + 1, "0x", 2) ? 1 : 3);
    const size_t length = strspn(digits, HEX_DIGITS);
    if (length == 0 || (digits[length] && digits[length] != ':'))
        return -ENOENT;
    if (digits[length])
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL, "'%s' is not a modifier", digits + length),
            "use :u, :k or :uk");
    if (!parse_digits(digits, 16, &event->config))
        return rdpmc_fail(error, -EINVAL, "the code has more than 64 bits");
    return 0;
}

static bool is_pmu_of(const char *pmu, const struct rdpmc_core *core)
{
    if (!strcasecmp(pmu, "cpu"))
        return true;
    if (core->vendor != RDPMC_VENDOR_INTEL)
        return false;
    return core->efficiency ? !strcasecmp(pmu, "cpu_atom") || !strcasecmp(pmu, "cpu_lowpower")
                            : !strcasecmp(pmu, "cpu_core");
}

static bool is_field(const char *item)
{
    const struct field *field = perf_fields;

    while (field->name && strcasecmp(field->name, item) != 0)
        field++;
    return field->name || !*item || strchr(item, '=');
}

int rdpmc_code_split_pmu(struct rdpmc_pmu_spelling *parts, const char *name,
                         const struct rdpmc_core *core, struct rdpmc_error *error)
{
    char *rest = parts->copy, first[RDPMC_NAME_MAX + 1];

    snprintf(parts->copy, sizeof parts->copy, "%s", name);

    const char *pmu = strsep(&rest, "/");
    parts->fields = strsep(&rest, "/");
    if (!is_pmu_of(pmu, core))
        return rdpmc_advise(rdpmc_error_set(error, -EOPNOTSUPP, "'%s' is not this core's PMU", pmu),
                            "write cpu/.../");
    if (!rest)
        return rdpmc_fail(error, -EINVAL, "the closing slash is missing");
    if (*rest)
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "'%s' is not a modifier", rest),
                            "use u, k or uk");
    parts->fields += strspn(parts->fields, " ");
    snprintf(first, sizeof first, "%.*s", (int)strcspn(parts->fields, ","), parts->fields);
    parts->name = is_field(first) ? NULL : strsep(&parts->fields, ",");
    return 0;
}

int rdpmc_code_add_fields(struct rdpmc_event *event, char *fields, const struct rdpmc_core *core,
                          struct rdpmc_error *error)
{
    struct rdpmc_event bits = {.kind = RDPMC_EVENT_RAW};
    const int status = set_fields(event->kind == RDPMC_EVENT_RAW ? event : &bits, fields, ",",
                                  perf_fields, core, error);

    if (!status && (bits.config || bits.config1))
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "a generic event has no fields to set"),
                            "give its code with event= and umask=");
    return status;
}

int rdpmc_code_of_fixed(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                        struct rdpmc_error *error)
{
    static const struct {
        const char *start;
        uint64_t config;
    } fixed[] = {
        {"INST_RETIRED", 0x00c0},
        {"INSTRUCTION", 0x00c0},
        {"CPU_CLK_UNHALTED.REF", EVTSEL_INTEL_REFERENCE_CYCLES},
        {"UNHALTED_REFERENCE", EVTSEL_INTEL_REFERENCE_CYCLES},
        {"CPU_CLK_UNHALTED", 0x003c},
        {"UNHALTED_CORE", 0x003c},
    };

    if (core->vendor != RDPMC_VENDOR_INTEL || event->config & EVTSEL_EVENT)
        return 0;
    for (size_t i = 0; i < sizeof fixed / sizeof fixed[0]; i++) {
        if (!strncasecmp(name, fixed[i].start, strlen(fixed[i].start))) {
            event->config = (event->config & ~EVTSEL_UMASK) | fixed[i].config;
            return 0;
        }
    }
    if ((event->config & EVTSEL_UMASK) > EVTSEL_INTEL_REFERENCE_CYCLES)
        return 0;
    return rdpmc_fail(error, -EOPNOTSUPP, "its code in the table, %#" PRIx64 ", is another event's",
                      event->config);
}

int rdpmc_code_parse_evtsel(struct rdpmc_event *event, const char *name,
                            const struct rdpmc_core *core, struct rdpmc_error *error)
{
    (void)core;
    if (strncasecmp(name, "0x", 2) != 0)
        return -ENOENT;
    if (!parse_number(name, &event->config))
        return rdpmc_fail(error, -EINVAL, "it is not a hexadecimal number of at most 64 bits");
    event->domain = (enum rdpmc_domain)((event->config & EVTSEL_USR ? RDPMC_DOMAIN_USER : 0) |
                                        (event->config & EVTSEL_OS ? RDPMC_DOMAIN_KERNEL : 0));
    if (event->domain == RDPMC_DOMAIN_UNSET)
        return rdpmc_advise(
            rdpmc_error_set(
                error, -EINVAL,
                "an event-select value without USR (bit 16) or OS (bit 17) counts nothing"),
            "did you mean r%04" PRIx64 "?", event->config & ~EVTSEL_CONTROL);
    return 0;
}

int rdpmc_code_parse_nanobench(struct rdpmc_event *event, const char *name,
                               const struct rdpmc_core *core, struct rdpmc_error *error)
{
    char copy[RDPMC_NAME_MAX + 1], *rest = copy;
    uint64_t number, umask;

    snprintf(copy, sizeof copy, "%s", name);
    if (!parse_digits(strsep(&rest, "."), 16, &number) || !rest)
        return -ENOENT;

    const char *umask_text = strsep(&rest, ".");
    if (!parse_digits(umask_text, 16, &umask))
        return rdpmc_fail(error, -EINVAL, "the unit mask '%s' is not bare hexadecimal", umask_text);

    int status = set_field(event, &perf_fields[0], number, core, error);
    if (!status)
        status = set_field(event, &perf_fields[1], umask, core, error);
    return status ? status : set_fields(event, rest, ".", nanobench_fields, core, error);
}
