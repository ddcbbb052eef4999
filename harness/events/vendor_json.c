/* Event lists. Linux's file is an array of events, and Intel's has that array under "Events". Both
 * write numbers as text, and Linux leaves out those that are 0. */
#include "vendor_json.h"

#include "text/text_file.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>

#define ADVICE_FORMAT "give one of Intel's perfmon lists, or of Linux's pmu-events lists"

enum number {
    EVENT_CODE,
    UNIT_MASK,
    SECOND_UNIT_MASK,
    COUNTER_MASK,
    EDGE,
    INVERT,
    ANY_THREAD,
    EQUAL,
    MSR_VALUE,
    WHOLE_CONFIG,
    NUMBER_COUNT
};

/* With the field of perf's that takes it; NULL for one that joins another. */
static const struct {
    const char *key, *field;
    uint64_t most;
} numbers[NUMBER_COUNT] = {
    [EVENT_CODE] = {"EventCode", "event", 0xfff},
    [UNIT_MASK] = {"UMask", "umask", 0xffff},
    [SECOND_UNIT_MASK] = {"UMaskExt", NULL, 0xff},
    [COUNTER_MASK] = {"CounterMask", "cmask", 0xff},
    [EDGE] = {"EdgeDetect", "edge", 1},
    [INVERT] = {"Invert", "inv", 1},
    [ANY_THREAD] = {"AnyThread", "any", 1},
    [EQUAL] = {"Equal", "eq", 1},
    [MSR_VALUE] = {"MSRValue", "config1", UINT64_MAX},
    [WHOLE_CONFIG] = {"ConfigCode", "config", UINT64_MAX},
};

/* In any letter case, lest a key that was typed as "Umask" be taken for absent. */
static const json_t *member(const json_t *object, const char *wanted)
{
    const char *key;
    const json_t *value;

    json_object_foreach ((json_t *)object, key, value) {
        if (!g_ascii_strcasecmp(key, wanted))
            return value;
    }
    return NULL;
}

static const char *text_member(const json_t *object, const char *key)
{
    return text_keep(json_string_value(member(object, key)));
}

/* An event that may use either of two extra registers has two codes, as in "0x2A,0x2B". Linux takes
 * the first, and changes it if that register is busy. */
static int read_number(uint64_t *number, const json_t *entry, enum number which,
                       struct rdpmc_error *error)
{
    const json_t *value = member(entry, numbers[which].key);
    guint64 parsed = 0;

    *number = 0;
    if (!value || json_is_null(value))
        return 0;

    g_autofree char *text =
        json_is_integer(value) ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value))
                               : g_strdup(json_is_string(value) ? json_string_value(value) : "");
    const char *first = g_strstrip(g_strdelimit(text, ",", '\0'));
    const bool hexadecimal = !g_ascii_strncasecmp(first, "0x", 2);

    /* "08" is surely meant as hexadecimal, and "10" beside it would be misread. */
    if ((!hexadecimal && first[0] == '0' && first[1]) ||
        !g_ascii_string_to_unsigned(first + (hexadecimal ? 2 : 0), hexadecimal ? 16 : 10, 0,
                                    numbers[which].most, &parsed, NULL))
        return rdpmc_fail(error, -EINVAL,
                          "its %s is '%.40s', not a decimal or 0x number from 0 to %#" PRIx64,
                          numbers[which].key, first, numbers[which].most);
    *number = parsed;
    return 0;
}

static int read_fields(struct vendor_event *event, const json_t *entry, struct rdpmc_error *error)
{
    const char *counter = text_member(entry, "Counter");
    uint64_t values[NUMBER_COUNT];

    for (enum number i = 0; i < NUMBER_COUNT; i++) {
        if (read_number(&values[i], entry, i, error))
            return error->code;
    }
    values[UNIT_MASK] |= values[SECOND_UNIT_MASK] << 8;
    if (counter && g_str_has_prefix(counter, "Fixed"))
        values[EVENT_CODE] = 0;
    for (enum number i = 0; i < NUMBER_COUNT; i++) {
        if (numbers[i].field && values[i])
            event->fields = text_join(event->fields, ",",
                                      text_printf("%s=%#" PRIx64, numbers[i].field, values[i]));
    }
    return 0;
}

static int add_entry(struct vendor_table *table, const json_t *entry, const char *unit,
                     struct rdpmc_error *error)
{
    struct vendor_event event = {text_member(entry, "EventName"),
                                 text_member(entry, "BriefDescription"), text_member(entry, "Unit"),
                                 .is_intels = member(entry, "SampleAfterValue")};

    event.unit = event.unit ? event.unit : unit;
    if (!event.name)
        return 0; /* a metric, or a note on the counters */
    if (list_count(table->events) == VENDOR_LIST_EVENTS_MAX)
        return rdpmc_fail(error, -EINVAL, "it has more than the limit of %d events",
                          VENDOR_LIST_EVENTS_MAX);
    /* The fields of other units have other widths, and are not needed. */
    if ((!event.unit || g_str_has_prefix(event.unit, "cpu")) && read_fields(&event, entry, error))
        return rdpmc_wrap(error, -EINVAL, "event '%.120s': %s", event.name, error->cause);
    vendor_table_add(table, event);
    return 0;
}

int vendor_json_parse(struct vendor_table *table, const char *text, const char *unit,
                      struct rdpmc_error *error)
{
    json_error_t problem;
    json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    const json_t *entries = json_is_object(document) ? member(document, "Events") : document;
    int status = 0;

    if (!document)
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL,
                                            "not valid JSON at line %d, column %d: %s",
                                            problem.line, problem.column, problem.text),
                            ADVICE_FORMAT);
    for (size_t i = 0; !status && i < json_array_size(entries); i++)
        status = add_entry(table, json_array_get(entries, i), unit, error);
    json_decref(document);
    return status;
}

/* Intel's files for a hybrid CPU say only by their names which kind of core they are for, as in
 * alderlake_goldencove_core.json. NULL for any other file. */
static const char *unit_of_file(const char *path)
{
    static const struct {
        const char *pattern, *unit;
    } kinds[] = {
        {"cove_core", "cpu_core"},
        {"arrowlake_crestmont_core", "cpu_lowpower"},
        {"(mont|wolf)_core", "cpu_atom"},
    };

    /* goldmont_core.json is a whole CPU's. A browser may add " (1)" before the extension. */
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_regex_match_simple(text_printf("(?=[a-z]+lake_)[^/]*%s[^/]*$", kinds[i].pattern),
                                 path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return kinds[i].unit;
    }
    return NULL;
}

static int read_file(struct vendor_table *table, const char *path, text_list *files,
                     struct rdpmc_error *error)
{
    g_autofree char *text = NULL;

    list_add(*files, text_intern(path));
    if (text_file_read(&text, path, VENDOR_LIST_BYTES_MAX, error) ||
        vendor_json_parse(table, text, unit_of_file(path), error))
        return rdpmc_wrap(error, -EINVAL, "%.250s: %s", path, error->cause);
    return 0;
}

int vendor_json_read(struct vendor_table *table, const char *path, text_list *files,
                     struct rdpmc_error *error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    int status = folder ? 0 : read_file(table, path, files, error);

    table->title = text_intern(path);
    for (const char *name; !status && folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);

        if (g_str_has_suffix(name, ".json") && *name != '.')
            status = read_file(table, file, files, error);
    }
    if (!status && !list_count(table->events))
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL, "%.250s: it has no entry with an \"EventName\"", path),
            ADVICE_FORMAT);
    return status;
}
