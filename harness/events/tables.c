/* Looks a vendor's name up in each table in turn. */
#include "tables.h"

#include "likwid_name.h"
#include "papi_component/events/code.h"
#include "papi_component/events/pfm.h"
#include "perf_list.h"
#include "vendor_json.h"

#include <errno.h>
#include <inttypes.h>
#include <perfmon/pfmlib.h>
#include <stdlib.h>

static struct cpu_model cpu;
static LIST(struct vendor_table) lists;
static struct vendor_table perf_table;
static struct rdpmc_error perf_failure;
static bool perf_was_asked;

/* With NULL, all that this machine has. If it fails, the other tables still work. */
static void load_libpfm4(const char *table)
{
    pfm_terminate();
    if (table)
        setenv("LIBPFM_FORCE_PMU", table, 1);
    pfm_initialize();
    unsetenv("LIBPFM_FORCE_PMU");
}

void tables_select(const struct cpu_model *selected)
{
    cpu = *selected;
    vendor_table_free(&perf_table);
    perf_was_asked = false;

    unsetenv("LIBPFM_DISABLED_PMUS");
    unsetenv("LIBPFM_ENCODE_INACTIVE");
    unsetenv("LIBPFM_VERBOSE");
    unsetenv("LIBPFM_DEBUG");
    unsetenv("LIBPFM_FORCE_PMU");
    /* Only one table can be forced, but an earlier one stays. This has the PERF_COUNT_ names. */
    if (cpu.pfm_name)
        load_libpfm4("perf");
    load_libpfm4(cpu.pfm_name);
}

int tables_add_list(const char *path, text_list *files, struct rdpmc_error *error)
{
    return vendor_json_read(list_add(lists, {0}), path, files, error);
}

/* NULL past the last. */
static const struct vendor_table *table_at(size_t position)
{
    if (!cpu.core || position > list_count(lists))
        return NULL;
    if (position < list_count(lists))
        return &list_items(lists)[position];
    if (!perf_was_asked && perf_list_read(&perf_table, &cpu, &perf_failure) == 0)
        perf_failure.code = 0;
    perf_was_asked = true;
    return &perf_table;
}

struct modifiers {
    const char *fields; /* in perf's syntax */
    uint64_t replaced;
    enum rdpmc_domain domain;
};

/* libpfm4's, :c=2:i:u, and those of Intel's metrics, :c2:i1. False if there is anything else. */
static bool read_modifiers(struct modifiers *read, const char *text)
{
    static const char letters[] = "ceit";
    static const char *const names[] = {"cmask", "edge", "inv", "any"};
    static const uint64_t bits[] = {EVTSEL_CMASK, EVTSEL_EDGE, EVTSEL_INV, EVTSEL_ANY};
    g_auto(GStrv) words = g_strsplit(text, ":", -1);

    *read = (struct modifiers){0};
    for (char **word = words + (*text != '\0'); *word; word++) {
        const char letter = g_ascii_tolower(**word), *known = strchr(letters, letter);
        const char *value = letter ? *word + 1 + ((*word)[1] == '=') : "?";

        if (*value && !g_ascii_isdigit(*value))
            return false;
        if (known) {
            read->fields =
                text_join(read->fields, ",", text_join(names[known - letters], "=", value));
            read->replaced |= bits[known - letters];
        } else if ((letter == 'u' || letter == 'k') && (!*value || text_equal(value, "1"))) {
            read->domain |= letter == 'u' ? RDPMC_DOMAIN_USER : RDPMC_DOMAIN_KERNEL;
        } else {
            return false;
        }
    }
    return true;
}

static int encode(struct vendor_event *listed, struct rdpmc_event *event, struct rdpmc_error *error)
{
    if (listed->unsure && perf_list_confirm(listed, &perf_table, error))
        return rdpmc_wrap(error, -EOPNOTSUPP, "%s", error->cause);
    return vendor_event_encode(listed, event, cpu.core, error);
}

/* The longest start of the name that the table has, if only modifiers follow it. */
static int find_in(const struct vendor_table *table, struct rdpmc_event *event,
                   struct finding *finding, struct rdpmc_error *error)
{
    const char *name = finding->name;
    struct modifiers modifiers;

    for (const char *end = name + strlen(name); end && read_modifiers(&modifiers, end);
         end = memrchr(name, ':', (size_t)(end - name))) {
        g_autofree char *stem = g_strndup(name, (gsize)(end - name)),
                        *copy = g_strdup(modifiers.fields);
        struct rdpmc_error refusal = {0};
        struct vendor_event *listed = vendor_table_find(table, stem, &cpu, &refusal);

        if (refusal.code)
            return (*error = refusal).code;
        if (!listed)
            continue;
        *finding = (struct finding){name, table->title, listed, table->doubt};
        if (encode(listed, event, error))
            return error->code;
        event->config &= ~modifiers.replaced;
        event->domain = modifiers.domain;
        return rdpmc_code_add_fields(event, copy, cpu.core, error);
    }
    return -ENOENT;
}

/* The user may give each kind of core's list by itself. */
static bool is_in_later_list(const char *name, size_t position)
{
    struct finding finding = {.name = name};
    struct rdpmc_event event = {0};
    struct rdpmc_error ignored;

    while (!finding.listed && ++position < list_count(lists))
        find_in(table_at(position), &event, &finding, &ignored);
    return finding.listed;
}

static int find(struct rdpmc_table *self, struct rdpmc_event *event, const char *name,
                const struct rdpmc_core *core, struct rdpmc_error *error)
{
    struct lookup *lookup = (struct lookup *)self;
    struct finding finding = {text_intern(name), .table = LIBPFM4_TITLE};
    int status = -ENOENT;

    if (likwid_is_name(name))
        return likwid_name_parse(
            lookup, event, name,
            &(struct cpu_model){core, cpu.family, cpu.model, .stepping = cpu.stepping}, error);
    /* Neither a number nor PMU::NAME, which asks for libpfm4's, is worth starting perf. */
    for (size_t i = 0;
         status == -ENOENT && g_ascii_isalpha(*name) && !strstr(name, "::") && table_at(i); i++) {
        status = find_in(table_at(i), event, &finding, error);
        if (status == -EOPNOTSUPP && !finding.listed && is_in_later_list(name, i))
            status = -ENOENT;
    }
    /* libpfm4 keeps names that Intel has dropped, for other events than LIKWID does. */
    if (status == -ENOENT && !(lookup->is_guessing && list_count(perf_table.events)))
        status = rdpmc_pfm_parse(event, name, core, error);
    if (!status)
        lookup->finding = finding;
    return status;
}

static void offer(struct rdpmc_suggestion *suggestion)
{
    for (size_t i = 0; table_at(i); i++) {
        LIST_FOR_EACH (listed, table_at(i)->events)
            rdpmc_suggestion_offer(suggestion, listed->name);
    }
    rdpmc_pfm_offer(suggestion);
}

const char *tables_perf_failure(void)
{
    return perf_was_asked && perf_failure.code ? perf_failure.cause : NULL;
}

static void explain(struct rdpmc_error *error)
{
    if (!tables_perf_failure() || list_count(lists) || error->remedy.advice[0])
        return;
    rdpmc_error_wrap(error, error->code, "%s (%s%s)", error->cause, perf_failure.cause,
                     rdpmc_pfm_knows_cpu() ? "" : ", and this libpfm4 does not know the CPU");
    rdpmc_error_advise(error, "give the vendor's list with --event-list");
}

struct lookup tables_lookup(void)
{
    return (struct lookup){.table = {find, offer, explain}};
}

static const char *code_text(const struct rdpmc_event *event)
{
    const char *config = text_printf("%#" PRIx64, event->config);

    return event->config1 ? text_printf("%s with config1 %#" PRIx64, config, event->config1)
                          : config;
}

const char *tables_conflict(const struct finding *finding)
{
    text_list others LIST_AUTO = {0};
    const char *taken = NULL;

    for (size_t i = 0; finding->listed && i <= list_count(lists) + 1; i++) {
        const struct vendor_table *table = table_at(i);
        struct rdpmc_event event = {.kind = RDPMC_EVENT_RAW};
        struct finding other = *finding;
        struct rdpmc_error error;
        const int status = table ? find_in(table, &event, &other, &error)
                                 : rdpmc_pfm_parse(&event, finding->name, cpu.core, &error);

        /* libpfm4 leaves its code in the event when that code is the reason to refuse it. */
        if (status && (table || status != -EOPNOTSUPP || !event.config))
            continue;
        event.config &= ~EVTSEL_CONTROL;
        if (!taken)
            taken = code_text(&event);
        else if (!text_equal(taken, code_text(&event)))
            list_add(others, text_printf("%s in %s", code_text(&event),
                                         table ? table->title : LIBPFM4_TITLE));
    }
    if (!list_count(others))
        return NULL;
    return text_printf("The tables disagree on %s: it is %s in %s, which is taken, but %s.",
                       finding->name, taken, finding->table, text_list_enumerate(others, SIZE_MAX));
}

const struct vendor_event *tables_event_of(uint64_t config, uint64_t config1)
{
    struct rdpmc_error ignored;

    for (size_t i = 0; table_at(i); i++) {
        LIST_FOR_EACH (listed, table_at(i)->events) {
            struct lookup lookup = tables_lookup();
            struct rdpmc_event event;

            /* The first test is cheap. The second confirms the code, and that the name has it. */
            if (vendor_event_encode(listed, &event, cpu.core, &ignored) == 0 &&
                event.config == config && (uint32_t)event.config1 == (uint32_t)config1 &&
                find(&lookup.table, &event, listed->name, cpu.core, &ignored) == 0 &&
                lookup.finding.listed == listed && event.config1 == config1)
                return listed;
        }
    }
    return NULL;
}
