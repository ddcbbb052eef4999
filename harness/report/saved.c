/* Loads a saved result, and refuses what is not one. */
#include "saved.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "document.h"
#include "events/text.h"
#include "output.h"
#include "text.h"

/* A run of 10,000 events by every method and kernel stays below this. */
#define LARGEST_FILE ((size_t)1 << 30)
#define REMEDY "; save results with --output FILE.json"

static int read_all(char **bytes, size_t *length, FILE *stream)
{
    for (size_t capacity = (size_t)1 << 19; capacity <= LARGEST_FILE; capacity *= 2) {
        char *larger = realloc(*bytes, capacity);

        if (!larger)
            return -ENOMEM;
        *bytes = larger;
        *length += fread(larger + *length, 1, capacity - *length, stream);
        if (ferror(stream))
            return errno > 0 ? -errno : -EIO;
        if (*length < capacity)
            return 0;
    }
    return -EFBIG;
}

/* As UTF-8, for the caller to free; or NULL. PowerShell's > saves a remote run as UTF-16. */
static char *read_text(const char *path, struct rdpmc_error *error)
{
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    char *bytes = NULL, *text = NULL;
    size_t length = 0;
    const int status = stream ? read_all(&bytes, &length, stream) : -errno;

    if (stream && stream != stdin)
        fclose(stream);
    if (status == 0)
        text = text_decode(bytes, length, error);
    else
        rdpmc_error_format(error, "cannot read it: %s%s", strerror(-status),
                           status == -EISDIR ? "; name the files inside, as in FOLDER/*.json" : "");
    free(bytes);
    return text;
}

static int parse(json_t **document, const char *text, struct rdpmc_error *error)
{
    const size_t length = strlen(text), blank = strspn(text, " \t\r\n");
    json_error_t problem;

    if (blank == length)
        return rdpmc_fail(error, -EINVAL, "the file is empty" REMEDY);
    if (text[blank] != '{')
        return rdpmc_fail(error, -EINVAL, "not a result, which is a JSON object" REMEDY);
    *document = json_loadb(text, length, 0, &problem);
    if (*document)
        return 0;

    if (json_error_code(&problem) == json_error_out_of_memory)
        return rdpmc_fail(error, -ENOMEM, "out of memory");
    if (json_error_code(&problem) == json_error_end_of_input_expected)
        return rdpmc_fail(error, -EINVAL,
                          "more follows the result, at line %d; give each run a file of its own, "
                          "as with --output %%h-%%r.json",
                          problem.line);
    /* A cut inside a number, a word or a character is reported as bad syntax at the very end. */
    if (json_error_code(&problem) == json_error_premature_end_of_input ||
        ((size_t)problem.position + 3 >= length && !strchr(text + problem.position - 1, '}')))
        return rdpmc_fail(error, -EINVAL,
                          "the file is cut off at line %d; copy it again, or repeat the run",
                          problem.line);
    return rdpmc_fail(error, -EINVAL, "not valid JSON at line %d, column %d: %s" REMEDY,
                      problem.line, problem.column, problem.text);
}

/* The samples are most of a file's values. As format_json.c writes them, they can be passed over
 * unparsed. NULL if the rest does not parse: the whole file then gives the right message. */
static json_t *parse_without_samples(const char *text)
{
    static const char opening[] = ",\"raw\":{\"m0\":[";
    const char *next = text;
    char *thinned = malloc(strlen(text) + 1), *out = thinned;

    if (!thinned)
        return NULL;
    for (const char *found; (found = strstr(next, opening));) {
        const char *inside = found + strlen(opening);
        const char *closing = inside + strspn(inside, "0123456789-,[]\"m:");

        out = mempcpy(out, next, (size_t)((*closing == '}' ? found : closing) - next));
        next = closing + (*closing == '}');
    }
    out = stpcpy(out, next);

    json_t *document = json_loadb(thinned, (size_t)(out - thinned), 0, NULL);
    free(thinned);
    return document;
}

static int check_row(const json_t *row, const struct view *view, struct rdpmc_error *error)
{
    const json_t *status = json_object_get(row, "status");

    if (!json_is_object(row))
        return rdpmc_fail(error, -EINVAL, "is not an object");
    for (const char *const *key = view->name_fields; key && *key; key++)
        if (!json_string_value(json_object_get(row, *key)))
            return rdpmc_fail(error, -EINVAL, "has no \"%s\"", *key);
    for (const char *const *key = view->number_fields; key && *key; key++) {
        const json_t *value = json_object_get(row, *key);

        if (value && !json_is_number(value) && !json_is_null(value))
            return rdpmc_fail(error, -EINVAL, "has a \"%s\" that is neither a number nor null",
                              *key);
    }
    if (view->name_fields && status && !field_equals(row, "status", "ok") &&
        !field_equals(row, "status", "unavailable"))
        return rdpmc_fail(error, -EINVAL, "has a \"status\" that is neither ok nor unavailable");
    return 0;
}

static int check_results(const json_t *document, const struct view *view, struct rdpmc_error *error)
{
    const json_t *rows = json_object_get(document, "results");
    const json_t *source = json_object_get(document, "source");
    const json_t *simulated = json_object_get(document, "simulated");

    if (!json_is_array(rows))
        return rdpmc_fail(error, -EINVAL, "not a result: it has no list of \"results\"" REMEDY);
    /* Without these, simulated figures could pass for real ones. */
    if (!source_is_known(field_text(document, "source")) &&
        (view->name_fields || (source && !json_is_null(source))))
        return rdpmc_fail(error, -EINVAL,
                          "its \"source\" is not hardware, virtual or clock" REMEDY);
    if (simulated && !json_is_boolean(simulated))
        return rdpmc_fail(error, -EINVAL, "its \"simulated\" is neither true nor false" REMEDY);
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (check_row(json_array_get(rows, i), view, error) != 0)
            return rdpmc_fail(error, -EINVAL, "row %zu of \"results\" %s" REMEDY, i + 1,
                              error->text);
    return 0;
}

static int check(const json_t *document, struct rdpmc_error *error)
{
    const double format = field_number(document, "format");
    const json_t *timing = json_object_get(document, "timing");
    const struct view *view = view_find(document);

    if (format > RESULT_FORMAT)
        return rdpmc_fail(error, -EINVAL,
                          "it has format %g, and this version reads only format %d; use a newer "
                          "papi-rdpmc",
                          format, RESULT_FORMAT);
    if (format != RESULT_FORMAT)
        return rdpmc_fail(error, -EINVAL, "not a result: it has no \"format\": %d" REMEDY,
                          RESULT_FORMAT);
    if (!view)
        return rdpmc_fail(error, -EINVAL,
                          "it is from the command '%.60s', which this version lacks; use a newer "
                          "papi-rdpmc",
                          document_command(document));
    if (json_is_object(timing) && check_results(timing, &timing_view, error) != 0)
        return rdpmc_fail(error, -EINVAL, "in \"timing\", %s", error->text);
    return check_results(document, view, error);
}

int saved_load(json_t **document, const char *path, bool samples, struct rdpmc_error *error)
{
    char *text = read_text(path, error);
    int status = text ? 0 : -EINVAL;

    *document = NULL;
    if (status == 0 && !samples)
        *document = parse_without_samples(text);
    if (status == 0 && !*document)
        status = parse(document, text, error);
    free(text);
    if (status == 0)
        status = check(*document, error);
    if (status == 0)
        return 0;

    /* The message may quote the file. */
    struct arena arena = {0};
    rdpmc_error_format(error, "%.250s: %s",
                       strcmp(path, "-") ? text_clean(&arena, path) : "standard input",
                       text_clean(&arena, error->text));
    arena_free(&arena);
    json_decref(*document);
    *document = NULL;
    return status;
}
