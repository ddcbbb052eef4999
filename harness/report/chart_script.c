/* Writes the gnuplot script for a chart. Logarithmic axes are laid out here, because gnuplot's
 * cannot hold zero, which is the value that matters most. */
#include "chart_script.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "text.h"

#define SVG_WIDTH 720
#define TITLE_WIDTH 76
#define NAME_WIDTH 30
#define BAR_THICKNESS 0.72

/* Okabe and Ito's colours, which colour-blind readers can tell apart, then some of Paul Tol's. */
static const char *const colours[] = {
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9",
    "#000000", "#999933", "#882255", "#332288", "#888888",
};
static const int point_shapes[] = {7, 5, 9, 11, 13, 6, 4, 8, 10, 12, 2, 1};

struct range {
    double low, high;
};

static const char *colour(size_t series)
{
    return colours[series % (sizeof colours / sizeof *colours)];
}

char series_letter(size_t index)
{
    return (char)('A' + index % 26);
}

/* Writes a quoted placeholder. */
static void write_label(struct script *script, const char *text, size_t widest)
{
    struct arena *arena = script->chart->arena;
    const char **labels = arena_grow(arena, script->labels, script->label_count, sizeof *labels);

    if (!labels || !*text) {
        fputs("''", script->stream);
        return;
    }
    text = text_shorten(arena, text, widest);
    fputc('\'', script->stream);

    int width = fprintf(script->stream, "%c%zu%c", PLACEHOLDER, script->label_count, PLACEHOLDER);
    for (; width > 0 && (size_t)width < text_width(text); width++)
        fputc(PLACEHOLDER, script->stream);
    fputc('\'', script->stream);
    labels[script->label_count++] = text;
    script->labels = labels;
}

static void set_label(struct script *script, const char *what, const char *text, const char *rest)
{
    fprintf(script->stream, "set %s ", what);
    write_label(script, text, TITLE_WIDTH);
    fprintf(script->stream, " %s\n", rest);
}

static void widen(struct range *range, double value)
{
    range->low = fmin(range->low, value);
    range->high = fmax(range->high, value);
}

/* Linear from -1 to 1, which take as much room as a power of ten beyond them. */
static double place_value(const struct chart *chart, double value)
{
    if (!chart->logarithmic || fabs(value) <= 1)
        return value;
    return copysign(1 + log10(fabs(value)), value);
}

static double place_x(const struct chart *chart, double x)
{
    return chart->x_is_size ? log2(fmax(x, 1)) : x;
}

static void set_value_axis(struct script *script, char axis, struct range range)
{
    const struct chart *chart = script->chart;

    fprintf(script->stream, "set %crange [%.15g:%.15g]\n", axis, range.low, range.high);
    if (!chart->logarithmic)
        return;
    fprintf(script->stream, "set %ctics ('0' 0", axis);
    for (int place = (int)ceil(range.low); place <= range.high; place++) {
        const double value = copysign(pow(10, fabs((double)place) - 1), place);

        if (place != 0)
            fprintf(script->stream, ", '%s' %d", text_number(chart->arena, value), place);
    }
    fputs(")\n", script->stream);
}

static void write_frame(struct script *script, size_t height, size_t key_rows)
{
    const struct chart *chart = script->chart;

    fprintf(script->stream,
            "set terminal svg size %d,%zu dynamic noenhanced font 'sans-serif,13'"
            " background '#ffffff'\n"
            "set border 3 linecolor '#7b8696'\n"
            "set tics nomirror out scale 0.5 textcolor '#1c2430'\n"
            "set style line 99 linecolor '#e2e6ec' dashtype solid\n"
            "set tmargin at screen %.4f\n",
            SVG_WIDTH, height, 1 - (56 + 20 * (double)key_rows) / (double)height);
    set_label(script, "label", chart->title,
              arena_printf(chart->arena, "at screen 0.01,%.4f font 'sans-serif:Bold,15'",
                           1 - 16.0 / (double)height));
    set_label(script, "label", chart->source,
              arena_printf(chart->arena, "at screen 0.01,%.4f textcolor '#4a5565'",
                           1 - 36.0 / (double)height));
    set_label(script, "xlabel", chart->x_label, "");
    set_label(script, "ylabel", chart->y_label, "");
}

static void write_plot(struct script *script, size_t index, const char *style)
{
    const struct chart *chart = script->chart;

    fprintf(script->stream, "%s $series%zu %s title ", index ? "," : "plot", index, style);
    write_label(script, script->as_text ? "" : chart->series[index].name, NAME_WIDTH);
}

static void write_bar_total(struct script *script, double total, double end, double y)
{
    fprintf(script->stream, "set label '%s' at %.15g,%.15g offset 0.5,0 front font ',12'\n",
            text_number(script->chart->arena, total), end, y);
}

/* What the series before `series` put into a category: to the left of zero, and to the right. */
static struct range stack_below(const struct chart *chart, size_t series, size_t category,
                                bool *any)
{
    struct range stack = {0, 0};

    for (size_t s = 0; s < series; s++) {
        for (size_t i = 0; i < chart->series[s].point_count; i++) {
            const struct point *point = &chart->series[s].points[i];

            if (point->x == (double)category) {
                *(point->y < 0 ? &stack.low : &stack.high) += point->y;
                *any = true;
            }
        }
    }
    return stack;
}

static void write_bar_data(struct script *script, size_t index, struct range *range)
{
    const struct chart *chart = script->chart;
    const struct series *series = &chart->series[index];
    const bool stacked = chart->kind == CHART_STACKED_BARS;
    const double thickness = BAR_THICKNESS / (stacked ? 1 : (double)chart->series_count);
    const double shift = (stacked ? 0 : (double)index * thickness) - BAR_THICKNESS / 2;
    bool any;

    fprintf(script->stream, "$series%zu << END\n", index);
    for (size_t i = 0; i < series->point_count; i++) {
        const struct point *point = &series->points[i];
        const struct range below = stack_below(chart, stacked ? index : 0, (size_t)point->x, &any);
        const double base = point->y < 0 ? below.low : below.high;
        const double end = place_value(chart, base + point->y);

        fprintf(script->stream, "%.15g %.15g %.15g %.15g\n", place_value(chart, base), end,
                point->x + shift, point->x + shift + thickness);
        widen(range, end);
    }
    fputs("END\n", script->stream);
    for (size_t i = 0; !stacked && i < series->point_count; i++)
        write_bar_total(script, series->points[i].y,
                        fmax(place_value(chart, series->points[i].y), 0),
                        series->points[i].x + shift + thickness / 2);
}

static void write_categories(struct script *script)
{
    const struct chart *chart = script->chart;

    fprintf(script->stream, "set yrange [%g:-0.6]\nset ytics scale 0 (",
            (double)chart->category_count - 0.4);
    for (size_t i = 0; i < chart->category_count; i++) {
        fputs(i ? ", " : "", script->stream);
        write_label(script, chart->categories[i], NAME_WIDTH);
        fprintf(script->stream, " %zu", i);
    }
    fputs(")\n", script->stream);

    for (size_t i = 0; i < chart->category_count; i++) {
        bool any = false;
        const struct range stack = stack_below(chart, chart->series_count, i, &any);

        if (!any)
            fprintf(script->stream,
                    "set label 'unavailable' at 0,%zu offset 0.5,0 textcolor '#6b7585'\n", i);
        else if (chart->kind == CHART_STACKED_BARS)
            write_bar_total(script, stack.low + stack.high, place_value(chart, stack.high),
                            (double)i);
    }
}

static void write_bars(struct script *script, size_t series_count)
{
    const struct chart *chart = script->chart;
    const size_t pitch = chart->kind == CHART_STACKED_BARS ? 26 : 8 + 18 * chart->series_count;
    const bool has_key = *chart->series[0].name;
    const size_t key_rows = has_key ? (series_count + 1) / 2 : 0;
    struct range range = {0, 1};

    write_frame(script, 120 + 20 * key_rows + pitch * chart->category_count, key_rows);
    for (size_t i = 0; i < series_count; i++)
        write_bar_data(script, i, &range);
    write_categories(script);
    range.high += 0.12 * (range.high - range.low); /* room for the totals */
    set_value_axis(script, 'x', range);
    fputs("set grid xtics linestyle 99\n"
          "set style fill solid noborder\n"
          "set key at graph 0,1 bottom left Left reverse samplen 1.5 vertical",
          script->stream);
    fprintf(script->stream, " maxrows %zu\n", MAX(key_rows, 1));
    for (size_t i = 0; i < series_count; i++)
        write_plot(script, i,
                   arena_printf(chart->arena, "using 1:3:1:2:3:4 with boxxyerror linecolor '%s'",
                                colour(i)));
}

/* A histogram's bins are drawn as touching steps; a bin that is not listed is empty. */
static void write_steps(struct script *script, const struct series *series, double bin)
{
    for (size_t i = 0; i < series->point_count; i++) {
        const struct point *point = &series->points[i];
        const double y = place_value(script->chart, point->y);

        if (i == 0 || point->x - point[-1].x > 1.5 * bin)
            fprintf(script->stream, "%.15g 0\n", point->x - bin / 2);
        fprintf(script->stream, "%.15g %.15g\n%.15g %.15g\n", point->x - bin / 2, y,
                point->x + bin / 2, y);
        if (i + 1 == series->point_count || point[1].x - point->x > 1.5 * bin)
            fprintf(script->stream, "%.15g 0\n", point->x + bin / 2);
    }
}

static double smallest_step(const struct chart *chart)
{
    double step = INFINITY;

    for (size_t s = 0; s < chart->series_count; s++) {
        const struct point *points = chart->series[s].points;

        for (size_t i = 1; i < chart->series[s].point_count; i++)
            if (points[i].x > points[i - 1].x)
                step = fmin(step, points[i].x - points[i - 1].x);
    }
    return isfinite(step) ? step : 1;
}

static void set_x_axis(struct script *script, struct range range, double step)
{
    const struct chart *chart = script->chart;
    const double span = range.high - range.low;
    const double margin = chart->kind == CHART_HISTOGRAM ? step + span / 50 : fmax(span / 50, 0.1);

    fprintf(script->stream, "set xrange [%.15g:%.15g]\n", range.low - margin, range.high + margin);
    if (chart->x_is_size) {
        const int first = (int)floor(range.low), stride = 1 + (int)span / 12;

        fputs("set xtics (", script->stream);
        for (int power = first; power <= range.high; power += stride)
            fprintf(script->stream, "%s'%s' %d", power > first ? ", " : "",
                    text_size(chart->arena, exp2(power)), power);
        fputs(")\n", script->stream);
    } else if (step >= 1 && span <= 12) {
        fputs("set xtics 1\n", script->stream);
    }
}

static const char *curve_style(const struct script *script, size_t index)
{
    const struct chart *chart = script->chart;

    if (script->as_text)
        return arena_printf(chart->arena, "with points pointtype '%c'", series_letter(index));
    if (chart->kind == CHART_HISTOGRAM)
        return arena_printf(
            chart->arena, "with filledcurves y=0 linecolor '%s' fill transparent solid 0.3 border",
            colour(index));
    return arena_printf(
        chart->arena, "with linespoints linewidth 1.6 pointsize 0.6 pointtype %d linecolor '%s'",
        point_shapes[index % (sizeof point_shapes / sizeof *point_shapes)], colour(index));
}

static void write_curves(struct script *script, size_t series_count)
{
    const struct chart *chart = script->chart;
    const double step = smallest_step(chart);
    struct range x = {INFINITY, -INFINITY}, y = {0, 1};

    if (script->as_text)
        fputs("set terminal dumb nofeed size 98,22 noenhanced\n"
              "set border 3\nset tics nomirror scale 0\nunset key\n",
              script->stream);
    else
        write_frame(script, 380 + 7 * series_count, 0);

    for (size_t s = 0; s < series_count; s++) {
        const struct series *series = &chart->series[s];

        fprintf(script->stream, "$series%zu << END\n", s);
        for (size_t i = 0; i < series->point_count; i++) {
            const struct point placed = {place_x(chart, series->points[i].x),
                                         place_value(chart, series->points[i].y)};

            widen(&x, placed.x);
            widen(&y, placed.y);
            if (chart->kind == CHART_LINES)
                fprintf(script->stream, "%.15g %.15g\n", placed.x, placed.y);
        }
        if (chart->kind == CHART_HISTOGRAM)
            write_steps(script, series, step);
        fputs("END\n", script->stream);
    }

    const double margin = (y.high - y.low) / 20;
    set_x_axis(script, x, step);
    set_value_axis(
        script, 'y',
        (struct range){y.low - (chart->kind == CHART_LINES ? margin : 0), y.high + margin});
    if (!script->as_text)
        fputs("set grid ytics linestyle 99\nset key below Left reverse samplen 2\n",
              script->stream);
    for (size_t i = 0; i < series_count; i++)
        write_plot(script, i, curve_style(script, i));
}

void script_write(struct script *script)
{
    const struct chart *chart = script->chart;
    /* Only the newest series can be without points. */
    const size_t series_count =
        chart->series_count - (chart->series[chart->series_count - 1].point_count == 0);

    fputs("set encoding utf8\nset format '%.10g'\n", script->stream);
    if (chart->kind == CHART_STACKED_BARS || chart->kind == CHART_GROUPED_BARS)
        write_bars(script, series_count);
    else
        write_curves(script, series_count);
    fputc('\n', script->stream);
}
