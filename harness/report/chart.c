/* Has gnuplot draw a chart, and puts the labels into its drawing. */
#include "chart.h"

#include "chart_script.h"
#include "gnuplot.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define KEY_WIDTH 96

static void (*const writers[])(struct script *) = {
    [CHART_STACKED_BARS] = script_bars,
    [CHART_GROUPED_BARS] = script_bars,
    [CHART_LINES] = script_lines,
    [CHART_HISTOGRAM] = script_histogram,
};

bool chart_suits_text(const struct chart *chart)
{
    return chart->kind == CHART_LINES;
}

const char *chart_caption(const struct chart *chart)
{
    return *chart->source ? text_printf("%s (%s)", chart->title, chart->source) : chart->title;
}

const char *chart_failure(const struct rdpmc_error *error)
{
    return text_printf("No charts: %s.", rdpmc_error_message(error).text);
}

static int finish_svg(GString *out, const struct script *script, const char *drawing,
                      struct rdpmc_error *error)
{
    /* gnuplot's own titles would show as tooltips that say "Gnuplot". */
    static const char title_open[] = "<title>", title_close[] = "</title>";
    const char *svg = strstr(drawing, "<svg");

    if (!svg)
        return rdpmc_advise(rdpmc_error_set(error, -EIO, "gnuplot drew nothing"),
                            "version 5 or later is needed");
    while (*svg) {
        const char *close =
            strncmp(svg, title_open, strlen(title_open)) ? NULL : strstr(svg, title_close);
        char *end;

        if (close) {
            svg = close + strlen(title_close);
        } else if (*svg == PLACEHOLDER) {
            const size_t number = strtoul(svg + 1, &end, 10);

            if (number < list_count(script->labels))
                g_string_append(out, text_markup(list_items(script->labels)[number]));
            svg = end + strspn(end, (const char[]){PLACEHOLDER, '\0'});
        } else {
            g_string_append_c(out, *svg++);
        }
    }
    return 0;
}

static void finish_text(GString *out, const struct chart *chart, const char *drawing)
{
    g_auto(GStrv) lines = g_strsplit(drawing, "\n", -1);
    size_t used = 0;

    for (char **line = lines; *line; line++) {
        if (*g_strchomp(*line))
            g_string_append_printf(out, "%s\n", *line);
    }
    g_string_append_printf(out, "  Across: %s. An earlier letter hides a later one.\n",
                           chart->x_label);
    for (size_t i = 0; i < list_count(chart->series); i++) {
        const char *entry = text_printf("  %c %s", series_letter(i),
                                        text_shorten(list_items(chart->series)[i].name, 40));

        if (used + text_width(entry) > KEY_WIDTH) {
            g_string_append_c(out, '\n');
            used = 0;
        }
        g_string_append(out, entry);
        used += text_width(entry);
    }
    g_string_append_c(out, '\n');
}

int chart_draw(GString *out, const struct chart *chart, enum chart_medium medium,
               struct rdpmc_error *error)
{
    g_autoptr(GString) text = g_string_new("set encoding utf8\nset format '%.10g'\n");
    struct script script = {.text = text, .chart = chart, .as_text = medium == CHART_AS_TEXT};
    const char *drawing;

    writers[chart->kind](&script);

    int status = gnuplot_run(&drawing, text->str, error);
    if (!status && script.as_text)
        finish_text(out, chart, drawing);
    else if (!status)
        status = finish_svg(out, &script, drawing, error);
    list_free(script.labels);
    return status;
}
