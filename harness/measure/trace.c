/* The virtual PMU's traces of windows. A trace is "W total", then for each instruction
 * "I address<TAB>count<TAB>object<TAB>function<TAB>file<TAB>line" and an "L address" for each data
 * line that it touched, then "E". Jansson's objects serve as maps and sets. */
#include "trace.h"

#include "json_value.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct tally {
    json_t *functions, *objects, *lines;
    json_t *function, *object; /* of the last instruction */
};

static json_t *account(json_t *map, const char *key, const char *object)
{
    if (!json_object_get(map, key))
        json_object_set_new_nocheck(
            map, key,
            json_pack("{so si s{}}", "object", text_value(object), "instructions", 0, "lines"));
    return json_object_get(map, key);
}

static void add_instructions(json_t *row, int64_t count)
{
    json_t *sum = json_object_get(row, "instructions");

    json_integer_set(sum, json_integer_value(sum) + count);
}

static void tally_instruction(struct tally *tally, char *rest)
{
    enum {
        ADDRESS,
        COUNT,
        OBJECT,
        FUNCTION,
        FILE_NAME,
        LINE,
        FIELDS
    };
    const char *fields[FIELDS];
    char key[1024];

    for (size_t i = 0; i < FIELDS; i++)
        fields[i] = rest ? strsep(&rest, "\t") : "";

    const char *object = *fields[OBJECT] ? basename(fields[OBJECT]) : "(unknown)";
    const char *function = *fields[FUNCTION] ? fields[FUNCTION] : "(no symbol)";
    const int64_t count = strtoll(fields[COUNT], NULL, 10);
    snprintf(key, sizeof key, "%s\t%s", object, function);
    tally->object = account(tally->objects, object, object);
    tally->function = account(tally->functions, key, object);
    add_instructions(tally->object, count);
    add_instructions(tally->function, count);
    if (!json_object_get(tally->function, "function"))
        json_object_update_new(tally->function,
                               json_pack("{so s{}}", "function", text_value(function), "source"));
    if (*fields[FILE_NAME]) {
        snprintf(key, sizeof key, "%s:%s", basename(fields[FILE_NAME]), fields[LINE]);
        add_instructions(account(json_object_get(tally->function, "source"), key, NULL), count);
    }
}

static void tally_line(const struct tally *tally, const char *address)
{
    json_object_set_new(tally->lines, address, json_true());
    json_object_set_new(json_object_get(tally->function, "lines"), address, json_true());
    json_object_set_new(json_object_get(tally->object, "lines"), address, json_true());
}

static int most_instructions_first(const void *a, const void *b)
{
    const double left = number_field(*(json_t *const *)a, "instructions");
    const double right = number_field(*(json_t *const *)b, "instructions");

    return (left < right) - (left > right);
}

/* "source" becomes the busiest source line, and "source_lines" keeps them all. */
static void finish_source(json_t *row)
{
    json_t *by_line = json_object(), *line;
    const char *key, *busiest = NULL;
    double most = 0;

    json_object_foreach (json_object_get(row, "source"), key, line) {
        json_object_set(by_line, key, json_object_get(line, "instructions"));
        if (number_field(line, "instructions") > most) {
            most = number_field(line, "instructions");
            busiest = key;
        }
    }
    json_object_set_new(row, "source", text_value(busiest));
    json_object_set_new(row, "source_lines", by_line);
}

static json_t *sorted_rows(json_t *map)
{
    json_t **rows = calloc(json_object_size(map) + 1, sizeof(json_t *)), *sorted = json_array(),
           *row;
    const char *key;
    size_t count = 0;

    if (!rows)
        abort();
    json_object_foreach (map, key, row) {
        json_object_set_new(
            row, "lines",
            json_integer((json_int_t)json_object_size(json_object_get(row, "lines"))));
        if (json_object_get(row, "source"))
            finish_source(row);
        rows[count++] = row;
    }
    qsort(rows, count, sizeof(json_t *), most_instructions_first);
    for (size_t i = 0; i < count; i++)
        json_array_append(sorted, rows[i]);
    free(rows);
    return sorted;
}

/* The offset just past the heading of the last trace with this total; -1 if there is none. */
static off_t find_trace(FILE *traces, uint64_t instructions)
{
    size_t capacity = 0;
    char *line = NULL;
    off_t found = -1;

    while (getline(&line, &capacity, traces) > 0) {
        if (line[0] == 'W' && strtoull(line + 1, NULL, 10) == instructions)
            found = ftello(traces);
    }
    free(line);
    return found;
}

int trace_summarise(json_t *document, FILE *traces, uint64_t instructions,
                    struct rdpmc_error *error)
{
    const off_t start = find_trace(traces, instructions);

    if (start < 0 || fseeko(traces, start, SEEK_SET))
        return rdpmc_fail(error, -EIO,
                          "no traced window has the %" PRIu64
                          " instructions that the method counted",
                          instructions);

    struct tally tally = {json_object(), json_object(), json_object(), NULL, NULL};
    size_t capacity = 0;
    char *line = NULL;
    while (getline(&line, &capacity, traces) > 2) {
        line[strcspn(line, "\n")] = '\0';
        if (line[0] == 'I')
            tally_instruction(&tally, line + 2);
        else
            tally_line(&tally, line + 2);
    }
    free(line);
    json_object_set_new(document, "lines", json_integer((json_int_t)json_object_size(tally.lines)));
    json_object_set_new(document, "objects", sorted_rows(tally.objects));
    json_object_set_new(document, "results", sorted_rows(tally.functions));
    json_decref(tally.functions);
    json_decref(tally.objects);
    json_decref(tally.lines);
    return 0;
}
