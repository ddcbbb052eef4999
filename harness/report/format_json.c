/* JSON with a row a line: small, and still fit for grep and diff. */
#include <errno.h>

#include "format.h"

/* 15 digits print 0.1 as 0.1, and hold every count that a double can tell from its neighbour. */
#define COMPACT (JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

static bool is_list_of_rows(const json_t *value)
{
    const json_t *first = json_array_get(value, 0);

    return json_is_object(first);
}

static bool write_rows(FILE *stream, const json_t *rows)
{
    bool written = true;

    for (size_t i = 0; i < json_array_size(rows); i++) {
        fputs(i == 0 ? "[\n  " : ",\n  ", stream);
        written &= json_dumpf(json_array_get(rows, i), stream, COMPACT) == 0;
    }
    fputs("\n ]", stream);
    return written;
}

int format_json(const struct rendering *rendering)
{
    FILE *stream = rendering->stream;
    const char *key, *separator = "\n ";
    bool written = true;
    json_t *value;

    fputc('{', stream);
    json_object_foreach (rendering->document, key, value) {
        json_t *name = json_string(key);

        fputs(separator, stream);
        written &= json_dumpf(name, stream, COMPACT) == 0;
        json_decref(name);
        fputs(": ", stream);
        written &= is_list_of_rows(value) ? write_rows(stream, value)
                                          : json_dumpf(value, stream, COMPACT) == 0;
        separator = ",\n ";
    }
    fputs("\n}\n", stream);
    if (!written)
        return rdpmc_fail(rendering->error, -EILSEQ,
                          "cannot write the result as JSON: some name in it is not UTF-8");
    return 0;
}
