/* Fits a table to the terminal format's width, and has libsmartcols align it.
 *
 * Long text wraps between words. A table that is still too wide is cut into parts, each of which
 * repeats the first column. A command never wraps: if it does not fit, it goes below its row. */
#include "terminal_table.h"

#include <ctype.h>
#include <libsmartcols.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "text.h"

#define GAP 2
#define NARROWEST_TEXT 24 /* wrapping stops here; the table is cut instead */
#define WIDEST_TITLE 16   /* over narrow cells */

struct fitted_column {
    size_t index;
    size_t width;
    size_t word_width; /* of its longest word */
    size_t mark_width; /* the part of `width` that follows the digits */
    bool below;
};

/* The columns that are printed together. */
struct part {
    const struct table *table;
    struct fitted_column *columns;
    size_t count;
    bool colour;
    struct libscols_table *lines;
    size_t line_count;
    const char **afterwards; /* for each line, a command that follows it */
};

static size_t longest_word(const char *text)
{
    size_t longest = 0;

    for (; *text; text += strspn(text, " ")) {
        const size_t length = strcspn(text, " ");

        longest = MAX(longest, length);
        text += length;
    }
    return longest;
}

/* A word among numbers, such as "unavailable", may reach into the room of their marks. */
static bool leaves_room_for_mark(const struct cell *cell)
{
    return *cell->mark || !isalpha((unsigned char)*cell->text);
}

static struct fitted_column measure(const struct table *table, size_t index)
{
    const char *title = table->columns[index].title;
    struct fitted_column column = {.index = index};
    size_t digits = 0;

    for (size_t row = 0; row < table_row_count(table); row++) {
        const struct cell *cell = table_cell(table, row, index);

        column.width = MAX(column.width, text_width(cell->text));
        column.word_width = MAX(column.word_width, longest_word(cell->text));
        column.mark_width = MAX(column.mark_width, text_width(cell->mark));
        if (leaves_room_for_mark(cell))
            digits = MAX(digits, text_width(cell->text));
    }

    const size_t title_width = MAX(MIN(text_width(title), WIDEST_TITLE),
                                   MIN(longest_word(title), 2 * (size_t)NARROWEST_TEXT));
    column.width = MAX(MAX(column.width, digits + column.mark_width), MAX(title_width, 1));
    return column;
}

static size_t total_width(const struct fitted_column *columns, size_t count)
{
    size_t width = 0;

    for (size_t i = 0; i < count; i++)
        width += columns[i].below ? 0 : columns[i].width + GAP;
    return width - GAP;
}

static void widen_for_groups(const struct table *table, struct fitted_column *columns)
{
    for (size_t i = 0; i < table->column_count; i += table_group_size(table, i)) {
        const size_t wanted = MIN(text_width(table->columns[i].group), TERMINAL_WIDTH / 2);
        const size_t width = total_width(&columns[i], table_group_size(table, i));

        columns[i].width += wanted > width ? wanted - width : 0;
    }
}

static void narrow_text(const struct table *table, struct fitted_column *columns, bool cut_words)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].kind == COLUMN_TEXT)
            columns[i].width = MIN(columns[i].width, TERMINAL_WIDTH);

    while (total_width(columns, table->column_count) > TERMINAL_WIDTH) {
        struct fitted_column *widest = NULL;

        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].kind == COLUMN_TEXT &&
                columns[i].width > (widest ? widest->width : NARROWEST_TEXT) &&
                (cut_words || columns[i].width > columns[i].word_width))
                widest = &columns[i];
        if (!widest)
            return;
        widest->width--;
    }
}

static void fit(const struct table *table, struct fitted_column *columns)
{
    const size_t count = table->column_count;

    for (size_t i = 0; i < count; i++)
        columns[i] = measure(table, i);
    widen_for_groups(table, columns);

    /* The last of two columns may overhang: nothing would be gained by moving it. */
    if (count == 2 && table->columns[1].kind == COLUMN_COMMAND) {
        columns[1].width = MIN(columns[1].width, TERMINAL_WIDTH / 2);
    } else if (total_width(columns, count) > TERMINAL_WIDTH) {
        for (size_t i = 1; i < count; i++)
            columns[i].below =
                table->columns[i].kind == COLUMN_COMMAND && columns[i].width > NARROWEST_TEXT;
    }
    narrow_text(table, columns, false);
    narrow_text(table, columns, true);
}

static struct libscols_line *add_line(struct part *part)
{
    struct arena *arena = part->table->arena;
    const char **afterwards =
        arena_grow(arena, part->afterwards, part->line_count, sizeof *afterwards);
    struct libscols_line *line = afterwards ? scols_table_new_line(part->lines, NULL) : NULL;

    if (!line) {
        arena->failed = true;
        return NULL;
    }
    afterwards[part->line_count++] = "";
    part->afterwards = afterwards;
    return line;
}

/* One row of the table, on as many lines as its cells need. Consumes the cells' texts. */
static void add_row(struct part *part, struct cell *cells, bool is_header)
{
    struct arena *arena = part->table->arena;

    for (bool more = true; more;) {
        struct libscols_line *line = add_line(part);

        more = false;
        for (size_t i = 0; line && i < part->count; i++) {
            const struct fitted_column *column = &part->columns[i];
            const bool wraps = is_header || part->table->columns[column->index].kind == COLUMN_TEXT;
            const bool padded = !is_header && leaves_room_for_mark(&cells[i]);
            const size_t padding = padded ? column->mark_width - text_width(cells[i].mark) : 0;
            const char *rest = "", *text = cells[i].text;
            const size_t length = wraps ? text_wrap(text, column->width, &rest) : strlen(text);
            const char *piece = arena_printf(arena, "%.*s%s%*s", (int)length, text, cells[i].mark,
                                             (int)padding, "");

            arena->failed |= scols_line_set_data(line, i, piece) != 0;
            if (part->colour && cells[i].faint)
                scols_cell_set_color(scols_line_get_cell(line, i), STYLE_FAINT);
            cells[i] = (struct cell){.text = rest, .mark = "", .faint = cells[i].faint};
            more |= *rest != '\0';
        }
    }
}

static const char *rule(struct arena *arena, size_t width)
{
    char *dashes = arena_allocate(arena, width + 1, 1);

    return dashes ? memset(dashes, '-', width) : "";
}

static void add_header(struct part *part, struct cell *cells)
{
    for (size_t i = 0; i < part->count; i++)
        cells[i] = (struct cell){part->table->columns[part->columns[i].index].title, "", false};
    add_row(part, cells, true);

    /* The rule also holds each column open to its width. */
    for (size_t i = 0; i < part->count; i++)
        cells[i] = (struct cell){rule(part->table->arena, part->columns[i].width), "", true};
    add_row(part, cells, true);
}

static void add_commands_below(struct part *part, const struct fitted_column *all, size_t row)
{
    const struct table *table = part->table;

    for (size_t i = 0; i < table->column_count && !table->arena->failed; i++) {
        const char **afterwards = &part->afterwards[part->line_count - 1];
        const char *command = table_cell(table, row, i)->text;

        if (all[i].below && *command)
            *afterwards = arena_printf(table->arena, "%s    %s: %s\n", *afterwards,
                                       table->columns[i].title, command);
    }
}

static void write_trimmed(FILE *stream, const char *line)
{
    size_t length = strlen(line);

    while (length > 0 && line[length - 1] == ' ')
        length--;
    fprintf(stream, "%.*s\n", (int)length, line);
}

/* "--- title ---", or blanks above a column that is in no group. */
static const char *group_title(struct arena *arena, const char *group, size_t width)
{
    const char *title = text_shorten(arena, group, width);
    const size_t room = width - text_width(title);

    if (!*group || room < strlen("-  -"))
        return arena_printf(arena, "%*s%s%*s", (int)(room - room / 2), "", title, (int)(room / 2),
                            "");
    return arena_printf(arena, "%s %s %s", rule(arena, room - room / 2 - 1), title,
                        rule(arena, room / 2 - 1));
}

/* libsmartcols has no cells that span columns. */
static void write_groups(FILE *stream, const struct part *part)
{
    const struct table *table = part->table;
    const char *line = "";

    for (size_t i = 0, size; i < part->count; i += size) {
        size = table_group_size(table, part->columns[i].index);

        const char *group = table->columns[part->columns[i].index].group;
        line = arena_printf(table->arena, "%s%s%*s", line,
                            group_title(table->arena, group, total_width(&part->columns[i], size)),
                            GAP, "");
    }
    write_trimmed(stream, line);
}

static bool write_lines(FILE *stream, const struct part *part)
{
    char *text = NULL;

    if (part->table->arena->failed || scols_print_table_to_string(part->lines, &text) != 0)
        return false;
    if (table_has_groups(part->table))
        write_groups(stream, part);

    char *rest = text;
    for (size_t i = 0; rest && i < part->line_count; i++) {
        write_trimmed(stream, strsep(&rest, "\n"));
        fputs(part->afterwards[i], stream);
    }
    free(text);
    return true;
}

static bool write_part(FILE *stream, struct part *part, const struct fitted_column *all,
                       bool is_last)
{
    const struct table *table = part->table;
    struct cell *cells = arena_allocate(table->arena, part->count, sizeof *cells);
    bool complete = cells && part->lines;

    for (size_t i = 0; complete && i < part->count; i++) {
        const bool right = table->columns[part->columns[i].index].kind == COLUMN_NUMBER;

        complete = scols_table_new_column(part->lines, "", 0, right ? SCOLS_FL_RIGHT : 0);
    }
    if (!complete)
        return false;
    scols_table_set_termforce(part->lines, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(part->lines, "  ");
    scols_table_enable_noheadings(part->lines, true);
    scols_table_enable_noencoding(part->lines, true);
    scols_table_enable_colors(part->lines, part->colour);

    add_header(part, cells);
    for (size_t row = 0; row < table_row_count(table); row++) {
        for (size_t i = 0; i < part->count; i++)
            cells[i] = *table_cell(table, row, part->columns[i].index);
        add_row(part, cells, false);
        if (is_last)
            add_commands_below(part, all, row);
    }
    return write_lines(stream, part);
}

/* Takes the first column, and whole groups from `next` on while they fit. Returns the new next. */
static size_t choose_columns(struct part *part, const struct fitted_column *all, size_t next)
{
    part->columns[part->count++] = all[0];
    while (next < part->table->column_count) {
        const size_t size = table_group_size(part->table, next);

        if (!all[next].below) {
            memcpy(&part->columns[part->count], &all[next], size * sizeof *all);
            if (part->count > 1 && total_width(part->columns, part->count + size) > TERMINAL_WIDTH)
                break;
            part->count += size;
        }
        next += size;
    }
    return next;
}

bool terminal_table_write(FILE *stream, const struct table *table, bool colour)
{
    struct fitted_column *all = arena_allocate(table->arena, table->column_count, sizeof *all);
    struct fitted_column *some = arena_allocate(table->arena, table->column_count, sizeof *some);
    size_t next = 1;

    if (!all || !some)
        return false;
    fit(table, all);
    for (;;) {
        struct part part = {
            .table = table, .columns = some, .colour = colour, .lines = scols_new_table()};

        next = choose_columns(&part, all, next);

        const bool is_last = next == table->column_count;
        const bool complete = write_part(stream, &part, all, is_last);
        scols_unref_table(part.lines);
        if (!complete || is_last)
            return complete;
        fputc('\n', stream);
    }
}
