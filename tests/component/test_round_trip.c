/* Seeded properties: random fields, written in any spelling and letter case, parse to the bits
 * that the vendors' manuals give those fields. */
#include "papi_component/events/parse.h"
#include "papi_component/events/pfm.h"

#include "../unit/runner.h"
#include "forced_pmu.h"
#include "seeded.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#define ROUNDS 20000
#define ITEMS_MAX 8

struct fields {
    const struct rdpmc_core *core;
    uint64_t event, umask, cmask, edge, invert, any, extra;
    enum rdpmc_domain domain;
};

struct text {
    char name[2 * RDPMC_NAME_MAX];
};

struct item {
    const char *key;
    uint64_t value;
    bool is_flag;
};

#define APPEND(text, ...)                                                                          \
    snprintf((text)->name + strlen((text)->name), sizeof(text)->name - strlen((text)->name),       \
             __VA_ARGS__)

static uint64_t seed;
static const char *const modifiers[] = {"", ":u", ":k", ":uk"};

static bool coin(void)
{
    return seeded_next(&seed) & 1;
}

static struct fields random_fields(bool with_extra)
{
    struct fields fields = {0};

    while (!fields.core)
        fields.core = rdpmc_core_at(seeded_below(&seed, 64));

    const bool amd = fields.core->vendor == RDPMC_VENDOR_AMD;
    fields.event = 1 + seeded_below(&seed, amd ? 0xfff : 0xff);
    fields.umask = seeded_below(&seed, rdpmc_core_has_wide_umask(fields.core) ? 0x10000 : 0x100);
    fields.cmask = coin() ? seeded_below(&seed, 0x100) : 0;
    fields.edge = coin();
    fields.invert = coin();
    fields.any = !amd && coin();
    fields.extra = with_extra && !amd && coin() ? seeded_next(&seed) : 0;
    fields.domain = (enum rdpmc_domain)seeded_below(&seed, 4);
    return fields;
}

static uint64_t config_of(const struct fields *fields)
{
    return (fields->event & 0xff) | (fields->umask & 0xff) << 8 | fields->edge << 18 |
           fields->any << 21 | fields->invert << 23 | fields->cmask << 24 |
           fields->event >> 8 << 32 | fields->umask >> 8 << 40;
}

/* In a random order and a random base. The first item goes without a separator if `opens`. */
static void append_items(struct text *text, struct item *items, size_t count, char separator,
                         bool opens)
{
    while (count) {
        const size_t pick = seeded_below(&seed, count);
        const struct item item = items[pick];

        items[pick] = items[--count];
        if (item.value == 0 && coin())
            continue;
        APPEND(text, "%.*s%s", !opens, &separator, item.key);
        opens = false;
        if (!item.is_flag || !item.value || coin())
            APPEND(text, coin() ? "=%" PRIu64 : "=0x%" PRIx64, item.value);
    }
}

static void expect(struct text *text, const struct rdpmc_core *core, struct rdpmc_event expected)
{
    struct rdpmc_error error = {0};
    struct rdpmc_event event;

    for (char *letter = text->name; *letter; letter++)
        *letter = (char)(coin() ? toupper(*letter) : tolower(*letter));

    const bool right = rdpmc_event_parse(&event, text->name, core, &error) == 0 &&
                       !memcmp(&event, &expected, sizeof event);
    if (!right)
        printf("# %s on %s: %s\n", text->name, core->name, rdpmc_error_message(&error).text);
    CU_ASSERT_FATAL(right);
}

static void for_random_fields(void (*spell)(struct text *, struct fields *), bool with_extra)
{
    seed = 1;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        struct fields fields = random_fields(with_extra);
        struct text text = {""};

        spell(&text, &fields);
        expect(
            &text, fields.core,
            (struct rdpmc_event){RDPMC_EVENT_RAW, fields.domain, config_of(&fields), fields.extra});
    }
}

static void spell_raw(struct text *text, struct fields *fields)
{
    const int digits = (int)seeded_below(&seed, 17);

    APPEND(text, "r%s%0*" PRIx64 "%s", coin() ? "0x" : "", digits, config_of(fields),
           modifiers[fields->domain]);
}

static void spell_pmu(struct text *text, struct fields *fields)
{
    struct item items[ITEMS_MAX] = {
        {"event", fields->event, false},
        {"umask", fields->umask, false},
        {"cmask", fields->cmask, false},
        {"edge", fields->edge, true},
        {"inv", fields->invert, true},
        {"any", fields->any, true},
        {coin() ? "config1" : "offcore_rsp", fields->extra, false},
    };

    APPEND(text, "cpu/");
    append_items(text, items, 7, ',', true);
    APPEND(text, "/%s", modifiers[fields->domain] + (fields->domain != RDPMC_DOMAIN_UNSET));
}

static void spell_pmu_config(struct text *text, struct fields *fields)
{
    struct item items[] = {{"config", config_of(fields), false}, {"config1", fields->extra, false}};

    APPEND(text, "cpu/");
    append_items(text, items, 2, ',', true);
    APPEND(text, "/%s", modifiers[fields->domain]);
}

static void spell_nanobench(struct text *text, struct fields *fields)
{
    static const char *const registers[] = {"MSR_RSP0", "MSR_RSP1", "MSR_PF", "MSR_3F6H"};
    struct item items[ITEMS_MAX] = {
        {"CMSK", fields->cmask, false}, {"EDG", fields->edge, true},
        {"INV", fields->invert, true},  {"AnyT", fields->any, true},
        {"CTR", coin(), false},         {registers[seeded_below(&seed, 4)], fields->extra, false},
    };

    APPEND(text, "%02" PRIx64 ".%02" PRIx64, fields->event, fields->umask);
    append_items(text, items, 6, '.', false);
    APPEND(text, "%s", modifiers[fields->domain]);
}

static void spell_evtsel(struct text *text, struct fields *fields)
{
    const uint64_t interrupt = coin(), enable = coin();

    if (fields->domain == RDPMC_DOMAIN_UNSET)
        fields->domain = RDPMC_DOMAIN_USER;

    const uint64_t user = fields->domain != RDPMC_DOMAIN_KERNEL,
                   kernel = fields->domain != RDPMC_DOMAIN_USER;
    APPEND(text, "0x%" PRIx64,
           config_of(fields) | user << 16 | kernel << 17 | interrupt << 20 | enable << 22);
}

static void raw_codes(void)
{
    for_random_fields(spell_raw, false);
}

static void pmu_fields(void)
{
    for_random_fields(spell_pmu, true);
}

static void pmu_configs(void)
{
    for_random_fields(spell_pmu_config, true);
}

static void nanobench_codes(void)
{
    for_random_fields(spell_nanobench, true);
}

static void register_values(void)
{
    for_random_fields(spell_evtsel, false);
}

static void bare_counters(void)
{
    for (uint32_t round = 0; round < 256; round++) {
        const uint32_t index = round % 64, fixed = round / 64 % 2, ecx = fixed << 30 | index;
        struct text text = {""};

        if (round < 128)
            APPEND(&text, "%s%u", fixed ? "FIXED" : "PMC", index);
        else
            APPEND(&text, coin() ? "ECX=%u" : "ECX=0x%x", ecx);
        expect(&text, rdpmc_core_named("skylake"),
               (struct rdpmc_event){RDPMC_EVENT_BARE, RDPMC_DOMAIN_UNSET, ecx, 0});
    }
}

/* No other spelling may claim a name of libpfm4's, or take a unit mask for a modifier. */
static void walk_tables(const char *pmu)
{
    const struct rdpmc_core *core = rdpmc_core_named(pmu);
    uint32_t names = 0;

    CU_ASSERT_FATAL(force_pmu(pmu));

    const int pmu_number = active_pmu(pmu);
    for (struct rdpmc_pfm_walk walk = {0}; rdpmc_pfm_next(&walk);) {
        struct rdpmc_event event = {.kind = RDPMC_EVENT_RAW}, whole;
        struct rdpmc_error error;
        struct text text = {""};

        if (walk.pmu != pmu_number)
            continue;
        if (rdpmc_pfm_parse(&event, walk.name, core, &error))
            continue; /* it needs a second unit mask, or a value */
        if (rdpmc_event_parse(&whole, walk.name, core, &error) == -EOPNOTSUPP &&
            strstr(rdpmc_error_message(&error).text, "top-down"))
            continue;
        event.config &= ~EVTSEL_CONTROL;
        event.domain = (enum rdpmc_domain)seeded_below(&seed, 4);
        APPEND(&text, "%s", walk.name);
        if (strchr(text.name, ':') && coin())
            *strchr(text.name, ':') = '.';
        APPEND(&text, "%s", modifiers[event.domain]);
        expect(&text, core, event);
        names++;
    }
    CU_ASSERT(names > 100);
}

static void libpfm4_names(void)
{
    static const char *const pmus[] = {
        "nhm", "snb", "bdw", "skx", "icl", "spr", "amd64_fam19h_zen3"};

    seed = 1;
    for (size_t i = 0; i < sizeof pmus / sizeof pmus[0]; i++)
        walk_tables(pmus[i]);
}

const CU_TestInfo unit_cases[] = {
    {"perf's raw codes", raw_codes},
    {"perf's fields", pmu_fields},
    {"perf's config words", pmu_configs},
    {"nanoBench's codes", nanobench_codes},
    {"event-select register values", register_values},
    {"bare counters", bare_counters},
    {"every name in seven of libpfm4's tables, with colon or dot", libpfm4_names},
    CU_TEST_INFO_NULL,
};
