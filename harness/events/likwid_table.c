/* Reads what likwid_lister.c prints. */
#include "config.h"

#include "likwid_table.h"

#include "machine/capture.h"
#include "machine/home.h"
#include "machine/library_path.h"
#include "machine/parts.h"

#define MODELS 256

enum listed_column {
    COLUMN_TAG,
    COLUMN_NAME,
    COLUMN_COUNTERS,
    COLUMN_NUMBER,
    COLUMN_UMASK,
    COLUMN_OPTIONS,
    COLUMNS
};

static struct cpu_model asked;
static GHashTable *codes; /* by name in capitals; all are interned */
static const char *failure;

const char *likwid_table_title(void)
{
    return "LIKWID " LIKWID_RELEASE;
}

static void take_listing(const char *listing)
{
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);

    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, "\t", COLUMNS);

        if (g_strv_length(words) != COLUMNS || !text_equal(words[COLUMN_TAG], "event") ||
            !g_regex_match_simple("(^|\\|)PMC", words[COLUMN_COUNTERS], G_REGEX_RAW, 0))
            continue;

        g_autofree char *name = g_ascii_strup(words[COLUMN_NAME], -1);
        const char *code =
            text_join(text_printf("CONFIG=%s:UMASK=%s", words[COLUMN_NUMBER], words[COLUMN_UMASK]),
                      ":", g_strdelimit(words[COLUMN_OPTIONS], "|", ':'));
        /* As in LIKWID, the first of two with one name counts. */
        if (!g_hash_table_contains(codes, name))
            g_hash_table_insert(codes, (char *)text_intern(name), (char *)code);
    }
}

/* LIKWID knows few of each core's models, so the others are tried after this one. It has one table
 * for a model, which cannot be that of a hybrid CPU's E-cores. */
static text_list arguments_for(const struct cpu_model *cpu)
{
    text_list arguments = {0};

    list_add(arguments, text_intern(home_path(LIKWID_LISTER).text));
    for (uint32_t step = 0; step < MODELS; step++) {
        const uint32_t model = (cpu->model + step) % MODELS;

        if (rdpmc_core_of_model(cpu->core->vendor, cpu->family, model, false) == cpu->core &&
            (!step || rdpmc_core_named(cpu->core->name)))
            list_add(arguments, text_printf("%u:%u:%u", cpu->family, model, cpu->stepping));
    }
    return arguments;
}

/* Gives the cause of a failure. */
static const char *load(const struct cpu_model *cpu)
{
    static const char *const old_cores[] = {"nehalem", "westmere", "silvermont", NULL};
    const char *const environment[] = {
        "LC_ALL=C", text_printf("LD_LIBRARY_PATH=%s", library_path_without_ours()), NULL};
    text_list arguments LIST_AUTO = arguments_for(cpu);
    struct rdpmc_error error;
    struct capture capture;

    if (g_strv_contains(old_cores, cpu->core->name))
        return text_printf("LIKWID does not list the whole of its codes for %s", cpu->core->name);
    *list_add(arguments, "") = NULL;
    if (part_check(LIKWID_WORKER, &error) ||
        capture_run(&capture, list_items(arguments), environment, "", &error))
        return text_keep(error.cause);
    if (capture.wait_status)
        return text_printf(LIKWID_LISTER " failed: %s", capture.complaint);
    take_listing(capture.output);
    return g_hash_table_size(codes)
               ? NULL
               : text_printf("%s does not know %s", likwid_table_title(), cpu->core->name);
}

/* LIKWID programs an extra register for these, with a value that it does not list. */
static bool has_hidden_bits(const char *name)
{
    return g_regex_match_simple(
        "^(OFFCORE_RESPONSE_(?!._OPTIONS$)|FRONTEND_RETIRED_|MEM_TRANS_RETIRED_LOAD_LATENCY_)",
        name, G_REGEX_RAW, 0);
}

struct likwid_answer likwid_table_ask(const char *name, const struct cpu_model *cpu)
{
    g_autofree char *capitals = g_ascii_strup(name, -1);

    if (!codes || asked.core != cpu->core ||
        !text_equal(cpu_model_signature(&asked), cpu_model_signature(cpu))) {
        g_clear_pointer(&codes, g_hash_table_unref);
        codes = g_hash_table_new(g_str_hash, g_str_equal);
        asked = *cpu;
        failure = load(cpu);
    }

    const char *code = g_hash_table_lookup(codes, capitals);
    if (failure)
        return (struct likwid_answer){.why = failure};
    if (!code)
        return (struct likwid_answer){
            .why = text_printf("%s has no %s for %s", likwid_table_title(), name, cpu->core->name),
            .is_absent = true};
    if (has_hidden_bits(capitals))
        return (struct likwid_answer){
            .why = text_printf("LIKWID does not list the value of %s's extra register", name)};
    return (struct likwid_answer){.code = code};
}
