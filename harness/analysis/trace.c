/* The virtual PMU's traces of windows. A trace is "W total", then for each instruction
 * "I address<TAB>count<TAB>object<TAB>function<TAB>file<TAB>line" and an "L address" for each data
 * line that it touched, then "E". */
#include "trace.h"

#include "text/text_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define TRACES_BYTES_MAX ((size_t)4 << 30)

/* The rows of the last instruction. */
struct owners {
    struct blame_row *function, *object;
};

static struct blame_row *find_row(blame_rows *rows, const char *object, const char *function)
{
    LIST_FOR_EACH (row, *rows) {
        if (row->object == object && row->function == function)
            return row;
    }
    return list_add(*rows, {.object = object, .function = function});
}

static void add_source_line(struct blame_row *row, const char *place, double count)
{
    LIST_FOR_EACH (line, row->source_lines) {
        if (line->place == place) {
            line->instructions += count;
            return;
        }
    }
    list_add(row->source_lines, {place, count});
}

static struct owners add_instruction(struct result *result, char *rest)
{
    enum {
        ADDRESS,
        COUNT,
        OBJECT,
        FUNCTION,
        FILE_NAME,
        LINE,
        PARTS
    };
    const char *parts[PARTS];

    for (size_t i = 0; i < PARTS; i++)
        parts[i] = rest ? strsep(&rest, "\t") : "";

    const char *object = text_intern(*parts[OBJECT] ? basename(parts[OBJECT]) : "(unknown)");
    const char *function = text_intern(*parts[FUNCTION] ? parts[FUNCTION] : "(no symbol)");
    const struct owners owners = {find_row(&result->functions, object, function),
                                  find_row(&result->objects, object, NULL)};
    const double count = strtod(parts[COUNT], NULL);

    owners.function->instructions += count;
    owners.object->instructions += count;
    if (*parts[FILE_NAME])
        add_source_line(owners.function,
                        text_printf("%s:%s", basename(parts[FILE_NAME]), parts[LINE]), count);
    return owners;
}

/* `seen` holds each line once for the window, once for each object and once for each function. */
static void add_line(struct result *result, struct owners owners, GHashTable *seen,
                     const char *address)
{
    const char *object = owners.object->object;

    result->lines += g_hash_table_add(seen, g_strdup(address));
    owners.object->lines += g_hash_table_add(seen, g_strjoin("\t", address, object, NULL));
    owners.function->lines +=
        g_hash_table_add(seen, g_strjoin("\t", address, object, owners.function->function, NULL));
}

static int most_instructions_first(const void *a, const void *b)
{
    const struct blame_row *left = a, *right = b;

    return (left->instructions < right->instructions) - (left->instructions > right->instructions);
}

static void name_busiest_line(struct blame_row *row)
{
    double most = 0;

    LIST_FOR_EACH (line, row->source_lines) {
        if (line->instructions > most) {
            most = line->instructions;
            row->source = line->place;
        }
    }
}

int trace_sum(struct result *result, const char *path, struct rdpmc_error *error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *traces = NULL;
    struct owners owners = {NULL, NULL};

    if (text_file_read(&traces, path, TRACES_BYTES_MAX, error))
        return rdpmc_wrap(error, -EIO, "cannot read the virtual PMU's trace: %s", error->cause);

    /* No other line ends like this: an instruction's ends with a tab and a number. */
    char *rest = g_strrstr(traces, text_printf("W %.0f\n", result->m0));
    result->lines = 0;
    for (char *line; (line = strsep(&rest, "\n")) && *line != 'E';) {
        if (*line == 'I')
            owners = add_instruction(result, line + 2);
        else if (*line == 'L' && owners.object)
            add_line(result, owners, seen, line + 2);
    }
    if (!owners.object)
        return rdpmc_fail(error, -EIO,
                          "no traced window has the %.0f instructions that the method counted",
                          result->m0);
    g_array_sort(result->functions.array, most_instructions_first);
    g_array_sort(result->objects.array, most_instructions_first);
    LIST_FOR_EACH (row, result->functions)
        name_busiest_line(row);
    return 0;
}
