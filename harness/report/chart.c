/* Has gnuplot draw a chart, and puts the labels into its drawing. */
#include "chart.h"

#include <stdlib.h>
#include <string.h>

#include "chart_script.h"
#include "gnuplot.h"
#include "text.h"

#define KEY_WIDTH 96

static void (*const writers[])(struct script *) = {
    [CHART_STACKED_BARS] = script_bars,
    [CHART_GROUPED_BARS] = script_bars,
    [CHART_LINES] = script_lines,
    [CHART_HISTOGRAM] = script_histogram,
};

bool chart_suits_text(const struct chart *chart)
{
    return chart->kind == CHART_LINES && !chart_is_empty(chart);
}

const char *chart_caption(const struct chart *chart)
{
    if (!*chart->source)
        return chart->title;
    return arena_printf(chart->arena, "%s (%s)", chart->title, chart->source);
}

static void finish_svg(FILE *stream, const struct script *script, const char *svg)
{
    /* gnuplot's own titles would show as tooltips that say "Gnuplot". */
    static const char title_open[] = "<title>", title_close[] = "</title>";

    while (*svg) {
        const char *close =
            strncmp(svg, title_open, strlen(title_open)) == 0 ? strstr(svg, title_close) : NULL;

        if (close) {
            svg = close + strlen(title_close);
        } else if (*svg == PLACEHOLDER) {
            char *end;
            const size_t number = strtoul(svg + 1, &end, 10);

            if (number < script->label_count)
                text_write_xml(stream, script->labels[number]);
            svg = end + strspn(end, (const char[]){PLACEHOLDER, '\0'});
        } else {
            fputc(*svg++, stream);
        }
    }
}

static void write_key(FILE *stream, const struct chart *chart)
{
    size_t used = 0;

    for (size_t i = 0; i < chart->series_count; i++) {
        const char *entry = arena_printf(chart->arena, "  %c %s", series_letter(i),
                                         text_shorten(chart->arena, chart->series[i].name, 40));

        if (used + text_width(entry) > KEY_WIDTH) {
            fputc('\n', stream);
            used = 0;
        }
        fputs(entry, stream);
        used += text_width(entry);
    }
    fputc('\n', stream);
}

static void finish_text(FILE *stream, const struct chart *chart, char *drawing)
{
    for (const char *line; (line = strsep(&drawing, "\n"));) {
        size_t length = strlen(line);

        while (length > 0 && line[length - 1] == ' ')
            length--;
        if (length > 0)
            fprintf(stream, "%.*s\n", (int)length, line);
    }
    fprintf(stream, "  Across: %s. An earlier letter hides a later one.\n", chart->x_label);
    write_key(stream, chart);
}

/* Moves what was written to a memory stream into the arena. */
static const char *keep(struct arena *arena, FILE *stream, char **text)
{
    const bool complete = !ferror(stream);

    arena->failed |= fclose(stream) != 0 || !complete;

    const char *kept = arena->failed ? "" : arena_printf(arena, "%s", *text);
    free(*text);
    return kept;
}

static const char *finish(const struct script *script, char *drawing, struct rdpmc_error *error)
{
    const char *svg = strstr(drawing, "<svg");
    size_t length;
    char *text;

    if (!script->as_text && !svg) {
        rdpmc_error_format(error, "gnuplot drew nothing; version 5 or later is needed");
        return NULL;
    }

    FILE *stream = open_memstream(&text, &length);
    if (!stream) {
        rdpmc_error_format(error, "out of memory");
        return NULL;
    }
    if (script->as_text)
        finish_text(stream, script->chart, drawing);
    else
        finish_svg(stream, script, svg);
    return keep(script->chart->arena, stream, &text);
}

const char *chart_draw(const struct chart *chart, enum chart_medium medium,
                       struct rdpmc_error *error)
{
    size_t length;
    char *text;
    struct script script = {
        .stream = open_memstream(&text, &length),
        .chart = chart,
        .as_text = medium == CHART_AS_TEXT,
    };

    if (!script.stream) {
        rdpmc_error_format(error, "out of memory");
        return NULL;
    }
    fputs("set encoding utf8\nset format '%.10g'\n", script.stream);
    writers[chart->kind](&script);

    char *drawing = gnuplot_run(keep(chart->arena, script.stream, &text), error);
    const char *finished = drawing ? finish(&script, drawing, error) : NULL;
    free(drawing);
    return finished;
}
