/* CSV (RFC 4180): the scalar fields of the results, after the source and the host. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "document.h"
#include "format.h"
#include "sheet.h"

/* In blame's rows, "source" is a place in the code. The column of that name is taken. */
static const char source_line[] = "source_line";

static void write_text(FILE *stream, const char *text)
{
    const bool quoted = strpbrk(text, ",;\"\t\r\n");
    const char first = text[strspn(text, " \n")];

    if (quoted)
        fputc('"', stream);
    /* A spreadsheet would run the cell as a formula, quoted or not. */
    if (first && strchr("=+-@\t\r", first))
        fputc('\'', stream);
    for (; *text; text++) {
        const unsigned char byte = (unsigned char)*text;

        if (byte == '"')
            fputs("\"\"", stream);
        else if ((byte < ' ' && !strchr("\t\r\n", byte)) || byte == '\x7f')
            fprintf(stream, "\\x%02x", byte);
        else
            fputc_unlocked(byte, stream);
    }
    if (quoted)
        fputc('"', stream);
}

static void write_value(FILE *stream, const json_t *value)
{
    if (json_is_string(value))
        write_text(stream, json_string_value(value));
    else if (json_is_integer(value))
        fprintf(stream, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        fprintf(stream, "%.15g", json_real_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", stream);
}

/* The scalar fields of any row, in the order in which they first appear. */
static bool find_fields(json_t *fields, const json_t *rows)
{
    json_t *nested = json_object(), *value;
    bool complete = nested != NULL;
    const char *key;

    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_object_foreach (json_array_get(rows, i), key, value) {
            json_t *set = json_is_object(value) || json_is_array(value) ? nested : fields;

            if (!json_object_get(set, key))
                complete &= json_object_set_new(set, key, json_null()) == 0;
        }
    }
    /* "ci" is null in some rows and an object in others. */
    json_object_foreach (nested, key, value)
        json_object_del(fields, key);
    json_decref(nested);
    return complete;
}

static void write_origin(FILE *stream, const json_t *document, const json_t *row, const char *file)
{
    const json_t *host = json_object_get(document, "host");
    const char *own_host = field_text(row, "host");

    write_text(stream, document_source(document, row));
    fprintf(stream, "%c%s%c", '\0', document_is_simulated(document, row) ? "true" : "false", '\0');
    write_text(stream, *own_host ? own_host : field_text(host, "name"));
    fputc('\0', stream);
    if (file) {
        write_value(stream, json_object_get(host, "rank"));
        fputc('\0', stream);
        write_text(stream, file);
        fputc('\0', stream);
    }
}

static bool fill_cells(struct sheet *sheet, const json_t *document, json_t *fields,
                       const char *file)
{
    const json_t *rows = json_object_get(document, "results");
    size_t length;
    FILE *stream = open_memstream(&sheet->cells, &length);

    if (!stream)
        return false;
    sheet->row_count = json_array_size(rows);
    for (size_t i = 0; i < sheet->row_count; i++) {
        const json_t *row = json_array_get(rows, i);
        const char *key;
        json_t *unused;

        write_origin(stream, document, row, file);
        json_object_foreach (fields, key, unused) {
            if (strcmp(key, "emulated") == 0)
                fputs(document_is_emulated(document, row) ? "true" : "false", stream);
            else
                write_value(stream,
                            json_object_get(row, strcmp(key, source_line) ? key : "source"));
            fputc('\0', stream);
        }
    }

    const bool complete = !ferror(stream);
    return fclose(stream) == 0 && complete;
}

bool sheet_fill(struct sheet *sheet, const json_t *document, const char *file)
{
    json_t *fields = json_object(), *unused;
    bool complete = find_fields(fields, json_object_get(document, "results"));
    const char *key;

    *sheet = (struct sheet){
        .columns = json_pack(file ? "{snsnsnsnsn}" : "{snsnsn}", "source", "simulated", "host",
                             "rank", "file"),
    };
    if (strcmp(document_command(document), "blame") == 0)
        complete &= json_object_set_new(fields, source_line, json_null()) == 0;
    if (document_is_emulated(document, NULL) || json_object_get(document, "emulated"))
        complete &= json_object_set_new(fields, "emulated", json_null()) == 0;
    json_object_foreach (sheet->columns, key, unused)
        json_object_del(fields, key);
    complete = complete && json_object_update(sheet->columns, fields) == 0 &&
               fill_cells(sheet, document, fields, file);
    json_decref(fields);
    return complete;
}

/* `header` maps each column's name to its place. */
static bool write_rows(FILE *stream, const struct sheet *sheet, const json_t *header)
{
    const size_t width = json_object_size(header), own_width = json_object_size(sheet->columns);
    const char **line = calloc(width, sizeof *line), *cell = sheet->cells, *key;
    size_t *places = calloc(own_width, sizeof *places), column = 0;
    const bool complete = line && places;
    json_t *unused;

    json_object_foreach (complete ? sheet->columns : NULL, key, unused)
        places[column++] = (size_t)json_integer_value(json_object_get(header, key));
    for (size_t row = 0; complete && row < sheet->row_count; row++) {
        for (size_t i = 0; i < own_width; i++, cell += strlen(cell) + 1)
            line[places[i]] = cell;
        for (size_t i = 0; i < width; i++) {
            fputs_unlocked(line[i] ? line[i] : "", stream);
            fputc_unlocked(i + 1 < width ? ',' : '\n', stream);
        }
    }
    free(places);
    free(line);
    return complete;
}

bool sheets_write(FILE *stream, const struct sheet *sheets, size_t count)
{
    json_t *header = json_object(), *unused;
    bool complete = true;
    const char *key;

    for (size_t i = 0; i < count; i++) {
        json_object_foreach (sheets[i].columns, key, unused) {
            const size_t place = json_object_size(header);

            if (json_object_get(header, key))
                continue;
            complete &= json_object_set_new(header, key, json_integer((json_int_t)place)) == 0;
            fputs(place > 0 ? "," : "", stream);
            write_text(stream, key);
        }
    }
    fputc('\n', stream);
    for (size_t i = 0; complete && i < count; i++)
        complete = write_rows(stream, &sheets[i], header);
    json_decref(header);
    return complete;
}

void sheet_free(struct sheet *sheet)
{
    json_decref(sheet->columns);
    free(sheet->cells);
}

int format_csv(const struct rendering *rendering)
{
    struct sheet sheet;
    const bool complete =
        sheet_fill(&sheet, rendering->document, NULL) && sheets_write(rendering->stream, &sheet, 1);

    sheet_free(&sheet);
    return complete ? 0 : -ENOMEM;
}
