/* perf takes the CPU from PERF_CPUID, and its PMUs from the sysfs at SYSFS_PATH. So it is shown a
 * sysfs of our own, whose PMUs have a type that no kernel knows: nothing can be counted by it. */
#include "config.h"

#include "perf_list.h"

#include "machine/capture.h"
#include "machine/library_path.h"
#include "machine/scratch.h"

#include <errno.h>
#include <inttypes.h>

#define NO_SUCH_TYPE "2000000000"
#define OFFCORE_FIELD "offcore_rsp="

static bool write_file(const char *folder, const char *name, const char *line)
{
    return g_file_set_contents_full(text_printf("%s/%s", folder, name), text_printf("%s\n", line),
                                    -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static bool make_pmu(const char *root, const char *name, enum rdpmc_vendor vendor)
{
    const struct {
        const char *file, *line;
    } files[] = {
        {"type", NO_SUCH_TYPE},
        {"format/event", vendor == RDPMC_VENDOR_AMD ? "config:0-7,32-35" : "config:0-7"},
        {"format/umask", "config:8-15,40-47"},
        {"format/edge", "config:18"},
        {"format/any", "config:21"},
        {"format/inv", "config:23"},
        {"format/cmask", "config:24-31"},
        {"format/offcore_rsp", "config1:0-63"},
        {"format/offmodule_rsp", "config1:0-63"},
        {"format/ldlat", "config1:0-15"},
        {"format/frontend", "config1:0-23"},
    };
    const char *folder = text_printf("%s/bus/event_source/devices/%s", root, name);
    bool made = g_mkdir_with_parents(text_printf("%s/format", folder), 0700) == 0;

    for (size_t i = 0; made && i < G_N_ELEMENTS(files); i++)
        made = write_file(folder, files[i].file, files[i].line);
    /* By this file perf tells a hybrid CPU's PMU. */
    return made && (text_equal(name, "cpu") || write_file(folder, "cpus", "0"));
}

/* A list has its events under "cpu", or on a hybrid CPU under the PMU of each kind of core. */
static int run_perf(struct capture *capture, const char *const *argv, const struct cpu_model *cpu,
                    const char *pmu, struct rdpmc_error *error)
{
    const char *path = g_getenv("PATH"), *scratch;

    if (!*PERF_PROGRAM)
        return rdpmc_fail(error, -ENOENT, "configure was given --without-perf");

    const int status = scratch_create(&scratch, error);
    if (status)
        return status;

    const char *root = text_printf("%s/sysfs-%s-%d", scratch, pmu, cpu->core->vendor);
    if (!g_file_test(root, G_FILE_TEST_EXISTS) && !make_pmu(root, pmu, cpu->core->vendor))
        return rdpmc_fail(error, -EIO, "cannot write to %s: %s", scratch, strerror(errno));
    return capture_run(capture, argv,
                       (const char *const[]){
                           "LC_ALL=C", "PERF_CONFIG=/dev/null", text_printf("SYSFS_PATH=%s", root),
                           text_printf("PERF_CPUID=%s", cpu_model_signature(cpu)),
                           text_printf("LD_LIBRARY_PATH=%s", library_path_without_ours()),
                           text_printf("PATH=%s", path ? path : "/usr/bin:/bin"), NULL},
                       "", error);
}

static void add_listed(struct vendor_table *table, struct vendor_event event, GString *description)
{
    char *unit = g_strrstr(description->str, " Unit: ");

    g_string_truncate(description, unit ? (gsize)(unit - description->str) : description->len);
    event.description = text_keep(g_strstrip(g_strdelimit(description->str, "[]", ' ')));
    event.unsure = !event.fields;
    if (event.name && !strchr(event.name, '/'))
        vendor_table_add(table, event);
    g_string_truncate(description, 0);
}

/* perf 6.1 and 6.3 print only the low half of a 64-bit field, although they program the whole. A
 * listing with a longer one is from a perf that prints it all. */
static void doubt_wide_fields(struct vendor_table *table, const char *listing)
{
    if (g_regex_match_simple(OFFCORE_FIELD "0x[0-9a-fA-F]{9}", listing, G_REGEX_RAW, 0))
        return;
    LIST_FOR_EACH (event, table->events)
        event->unsure |= event->fields && strstr(event->fields, OFFCORE_FIELD);
}

/* A newer perf lists its own events too, under PMUs such as "tool", and the generic ones. */
static bool is_vendors(const char *pmu, const char *fields)
{
    return (g_str_has_prefix(pmu, "cpu") || text_equal(pmu, "default_core")) &&
           !strstr(fields, "legacy-");
}

/* A name is indented by two blanks. Further in follow its description and PMU/FIELDS/. */
void perf_list_parse(struct vendor_table *table, const char *listing)
{
    g_autoptr(GRegex) fields = g_regex_new("^ +(\\w+)/([^/ ]*=[^/ ]*)/ *$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) description = g_string_new("");
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    struct vendor_event event = {0};

    for (char **line = lines; *line; line++) {
        const size_t indent = strspn(*line, " ");
        g_auto(GStrv) parts = indent > 2 ? g_regex_split(fields, *line, 0) : NULL;

        if (parts && g_strv_length(parts) > 1) {
            event.fields = text_intern(parts[2]);
            event.name = is_vendors(parts[1], event.fields) ? event.name : NULL;
        } else if (parts) {
            g_string_append(description, *line + indent - 1);
        } else {
            const int length = indent == 2 ? (int)strcspn(*line + 2, " ") : 0;

            add_listed(table, event, description);
            event = (struct vendor_event){
                .name = text_keep(text_printf("%.*s", length, *line + indent))};
        }
    }
    add_listed(table, event, description);
    doubt_wide_fields(table, listing);
}

/* The table stays empty if perf has no list for the CPU. */
static int ask(struct vendor_table *table, const char **listing, const struct cpu_model *cpu,
               struct rdpmc_error *error)
{
    const char *const argv[] = {PERF_PROGRAM, "list", "--details", "--deprecated", "pmu", NULL};
    const char *const pmus[] = {"cpu", cpu->pmu};
    struct capture capture;

    *table = (struct vendor_table){text_printf("perf's list for %s", cpu_model_signature(cpu)),
                                   .cpu = *cpu};
    for (size_t i = 0; i < G_N_ELEMENTS(pmus) && !list_count(table->events); i++) {
        if (run_perf(&capture, argv, cpu, pmus[i], error))
            return error->code;
        if (capture.wait_status)
            return rdpmc_fail(error, -EIO, "'perf list' failed: %s", capture.complaint);
        *listing = capture.output;
        perf_list_parse(table, *listing);
        LIST_FOR_EACH (event, table->events) {
            g_autofree char *capitals = g_ascii_strup(event->name, -1);

            event->unit = pmus[i];
            if (cpu->core->vendor == RDPMC_VENDOR_INTEL) /* as Intel writes them */
                event->name = text_intern(capitals);
        }
    }
    return 0;
}

/* perf gives a Zen that it does not know the newest list of its family: 6.1 gives Zen 4 Zen 3's. */
static const char *doubt_zen(const struct cpu_model *cpu, const char *listing)
{
    const char *name = cpu->core->name, *earlier_listing = NULL;
    struct vendor_table table = {0};
    struct rdpmc_error ignored;
    struct cpu_model earlier;

    if (!g_str_has_prefix(name, "zen") ||
        cpu_model_named(&earlier, text_printf("zen%c", name[3] - 1), &ignored) ||
        earlier.family != cpu->family)
        return NULL;
    ask(&table, &earlier_listing, &earlier, &ignored);
    vendor_table_free(&table);
    return text_equal(listing, earlier_listing)
               ? text_printf(
                     "This perf has no list of its own for %s and uses %s's, whose codes may "
                     "count something else; give %s's with --event-list.",
                     name, earlier.core->name, name)
               : NULL;
}

int perf_list_read(struct vendor_table *table, const struct cpu_model *cpu,
                   struct rdpmc_error *error)
{
    const char *listing = NULL;
    struct cpu_model first;

    if (ask(table, &listing, cpu, error))
        return error->code;
    /* The models of a core that has one table in libpfm4 share their codes, as Emerald Rapids does
     * with Sapphire Rapids. */
    if (!list_count(table->events) && cpu->core->pfm_name &&
        cpu_model_named(&first, cpu->core->name, error) == 0 && first.model != cpu->model &&
        ask(table, &listing, &first, error))
        return error->code;
    if (!list_count(table->events))
        return rdpmc_fail(error, -ENOENT, "this perf has no list for %s", cpu_model_signature(cpu));
    table->doubt = doubt_zen(cpu, listing);
    return 0;
}

/* The perf_event_attr of our PMU, among those that perf has tried; or "". */
static const char *our_attributes(const char *printed)
{
    const char *start = strstr(printed, " " NO_SUCH_TYPE),
               *end = start ? strstr(start, "\n--") : NULL;

    return end ? text_printf("%.*s", (int)(end - start), start) : "";
}

/* A field that is 0 is left out. */
static uint64_t attribute(const char *printed, const char *pattern)
{
    g_autoptr(GRegex) line = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(line, printed, 0);

    return g_strv_length(parts) > 1 ? g_ascii_strtoull(parts[1], NULL, 0) : 0;
}

int perf_list_confirm(struct vendor_event *event, const struct vendor_table *table,
                      struct rdpmc_error *error)
{
    g_autofree char *name = g_ascii_strdown(text_printf("%s/%s/u", event->unit, event->name), -1);
    struct capture capture;

    if (run_perf(&capture,
                 (const char *const[]){PERF_PROGRAM, "stat", "-vv", "-e", name, "true", NULL},
                 &table->cpu, event->unit, error))
        return error->code;

    const char *attributes = our_attributes(capture.errors);
    const uint64_t config = attribute(attributes, "^  config +(\\w+)");
    if (!config)
        return rdpmc_fail(error, -EOPNOTSUPP, "perf lists it, but does not give its code: %s",
                          capture.complaint);
    event->fields = text_printf("config=%#" PRIx64 ",config1=%#" PRIx64, config,
                                attribute(attributes, "^  .*\\bconfig1\\b\\W+(\\w+)"));
    event->unsure = false;
    return 0;
}
