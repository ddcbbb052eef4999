/* Loads a saved result, and refuses what is not one. */
#include "result.h"

#include "decode.h"
#include "text/text_file.h"
#include "upgrade.h"

#include <errno.h>
#include <string.h>

/* A run of 10,000 events by every method and kernel stays below this. */
#define FILE_BYTES_MAX ((size_t)1 << 30)

#define ADVICE_SAVE "save results with --output FILE.json"
#define ADVICE_UPDATE "use a newer papi-rdpmc"

#define refuse(error, advice, ...)                                                                 \
    rdpmc_advise(rdpmc_error_set(error, -EINVAL, __VA_ARGS__), "%s", advice)

static int parse(json_t **document, const char *text, struct rdpmc_error *error)
{
    const size_t length = strlen(text), blank = strspn(text, " \t\r\n");
    json_error_t problem;

    if (blank == length)
        return refuse(error, ADVICE_SAVE, "the file is empty");
    if (text[blank] != '{')
        return refuse(error, ADVICE_SAVE, "not a result, which is a JSON object");
    *document = json_loadb(text, length, 0, &problem);
    if (*document)
        return 0;
    if (json_error_code(&problem) == json_error_end_of_input_expected)
        return refuse(error, "give each run a file of its own, as with --output %h-%r.json",
                      "more follows the result, at line %d", problem.line);

    /* A cut inside a number, a word or a character is reported as bad syntax at the very end. */
    if (json_error_code(&problem) == json_error_premature_end_of_input ||
        ((size_t)problem.position + 3 >= length && !strchr(text + problem.position - 1, '}')))
        return refuse(error, "copy it again, or repeat the run", "the file is cut off at line %d",
                      problem.line);
    return refuse(error, ADVICE_SAVE, "not valid JSON at line %d, column %d: %s", problem.line,
                  problem.column, problem.text);
}

/* `numbers` checks every number too. `present` gets a bit for each field that is there. */
static int check_fields(const struct schema *schema, const json_t *json, bool numbers,
                        uint64_t *present, struct rdpmc_error *error)
{
    if (!json_is_object(json))
        return refuse(error, ADVICE_SAVE, "is not an object");
    for (size_t n = 0; schema && schema->fields[n].key; n++) {
        const struct field *field = &schema->fields[n];
        const json_t *value = json_object_get(json, field->key);
        const bool checked = field->checked || (numbers && field->type == FIELD_NUMBER);
        const bool may_be_null = field->type == FIELD_NUMBER || (field->names && !field->names[0]);

        *present |= (uint64_t)(value != NULL) << n;
        if (field->required && !decode_fits(field, value))
            return refuse(error, ADVICE_SAVE, "has no \"%s\"", field->key);
        if (checked && value && !(may_be_null && json_is_null(value)) && !decode_fits(field, value))
            return refuse(error, ADVICE_SAVE, "has a \"%s\" that is %s", field->key,
                          field->type == FIELD_NUMBER ? "neither a number nor null"
                          : field->type == FIELD_FLAG ? "neither true nor false"
                                                      : "none of the known ones");
    }
    return 0;
}

static int decode_result(struct result *result, const json_t *document, struct rdpmc_error *error)
{
    const enum result_kind kind = result->kind;
    const struct schema *row_schema = result_records(result).schema;
    const json_t *rows = json_object_get(document, "results");
    uint64_t unused = 0;

    if (!json_is_array(rows))
        return refuse(error, ADVICE_SAVE, "not a result: it has no list of \"results\"");
    if (check_fields(&result_schema, document, false, &unused, error))
        return rdpmc_wrap(error, -EINVAL, "it %s", error->cause);
    decode_record(&result_schema, (char *)result, document);
    result->kind = kind;
    result->origin = result_origin(result, SOURCE_UNSET);

    /* Without one, simulated figures could pass for real ones. */
    if (row_schema && !result->origin.source)
        return refuse(error, ADVICE_SAVE, "it has no \"source\"");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (check_fields(row_schema, json_array_get(rows, i), true, &result->saved_fields, error))
            return rdpmc_wrap(error, -EINVAL, "row %zu of \"results\" %s", i + 1, error->cause);
    }
    if (row_schema)
        decode_record(&result_kind_schemas[kind], (char *)result, document);
    else
        decode_listings(result, document);
    return 0;
}

static int find_kind(enum result_kind *kind, const json_t *document, struct rdpmc_error *error)
{
    const char *command = json_string_value(json_object_get(document, "command"));

    for (*kind = 0; *kind < RESULT_KINDS; ++*kind) {
        if (text_equal(command, result_kind_names[*kind]))
            return 0;
    }
    return refuse(error, ADVICE_UPDATE, "it is from the command '%.60s', which this version lacks",
                  command);
}

static int decode_document(struct result *result, json_t *document, struct rdpmc_error *error)
{
    const double format = json_number_value(json_object_get(document, "format"));
    const json_t *timing = json_object_get(document, "timing");
    enum result_kind kind;

    if (format > RESULT_FORMAT)
        return refuse(error, ADVICE_UPDATE,
                      "it has format %g, and this version reads only format %d", format,
                      RESULT_FORMAT);
    if (format != RESULT_FORMAT)
        return refuse(error, ADVICE_SAVE, "not a result: it has no \"format\": %d", RESULT_FORMAT);
    upgrade_document(document);
    if (find_kind(&kind, document, error))
        return -EINVAL;
    result->kind = kind;
    if (json_is_object(timing)) {
        result->timing = result_new(RESULT_TIMING);
        if (decode_result(result->timing, timing, error))
            return rdpmc_wrap(error, -EINVAL, "in \"timing\", %s", error->cause);
    }
    return decode_result(result, document, error);
}

static void drop_samples(struct result *result, json_t *document)
{
    const json_t *rows = json_object_get(document, "results");

    g_clear_pointer(&result->saved_text, g_free);
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_del(json_array_get(rows, i), "raw");
}

int result_load(struct result **result, const char *path, bool whole, struct rdpmc_error *error)
{
    const bool is_input = !strcmp(path, "-");
    struct result *loaded = result_new(RESULT_RUN);
    json_auto_t *document = NULL;
    int status = is_input ? text_stream_read(&loaded->saved_text, stdin, FILE_BYTES_MAX, error)
                          : text_file_read(&loaded->saved_text, path, FILE_BYTES_MAX, error);

    if (status && g_file_test(path, G_FILE_TEST_IS_DIR))
        rdpmc_error_advise(error, "name the files inside, as in FOLDER/*.json");
    if (!status)
        status = parse(&document, loaded->saved_text, error);
    if (!status && !whole)
        drop_samples(loaded, document);
    if (!status)
        status = decode_document(loaded, document, error);
    if (status) {
        result_free(loaded);
        return rdpmc_wrap(error, status, "%.250s: %s", is_input ? "standard input" : path,
                          error->cause);
    }
    loaded->path = path;
    *result = loaded;
    return 0;
}
