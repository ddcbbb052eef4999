/* The gnuplot script for lines and histograms. */
#include <math.h>

#include "chart_script.h"
#include "text.h"

static const int point_shapes[] = {7, 5, 9, 11, 13, 6, 4, 8, 10, 12, 2, 1};

static double place_x(const struct chart *chart, double x)
{
    return chart->x_is_size ? log2(fmax(x, 1)) : x;
}

/* A histogram's bins are drawn as touching steps; a bin that is not listed is empty. */
static void write_steps(struct script *script, const struct series *series, double bin)
{
    for (size_t i = 0; i < series->point_count; i++) {
        const struct point *point = &series->points[i];
        const double y = chart_place(script->chart, point->y);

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
            series_colour(index));
    return arena_printf(
        chart->arena, "with linespoints linewidth 1.6 pointsize 0.6 pointtype %d linecolor '%s'",
        point_shapes[index % (sizeof point_shapes / sizeof *point_shapes)], series_colour(index));
}

static void write_data(struct script *script, size_t index, double step, struct range *x,
                       struct range *y)
{
    const struct chart *chart = script->chart;
    const struct series *series = &chart->series[index];

    fprintf(script->stream, "$series%zu << END\n", index);
    for (size_t i = 0; i < series->point_count; i++) {
        const struct point placed = {place_x(chart, series->points[i].x),
                                     chart_place(chart, series->points[i].y)};

        range_widen(x, placed.x);
        range_widen(y, placed.y);
        if (chart->kind == CHART_LINES)
            fprintf(script->stream, "%.15g %.15g\n", placed.x, placed.y);
    }
    if (chart->kind == CHART_HISTOGRAM)
        write_steps(script, series, step);
    fputs("END\n", script->stream);
}

void script_curves(struct script *script)
{
    const struct chart *chart = script->chart;
    const double step = smallest_step(chart);
    struct range x = {INFINITY, -INFINITY}, y = {0, 1};

    for (size_t i = 0; i < chart->series_count; i++)
        write_data(script, i, step, &x, &y);

    /* End on a tic, and keep the points at zero clear of the axis. */
    if (chart->logarithmic)
        y.high = ceil(y.high);
    if (chart->kind == CHART_LINES)
        y.low -= (y.high - y.low) / 15;

    if (script->as_text) {
        fputs("set terminal dumb nofeed size 98,22 noenhanced\n"
              "set border 3\nset tics nomirror scale 0\nunset key\n",
              script->stream);
    } else {
        script_frame(script, 270, 100);
        fputs("set grid ytics linestyle 99\n", script->stream);
    }
    set_x_axis(script, x, step);
    script_value_axis(script, 'y', y);
    for (size_t i = 0; i < chart->series_count; i++)
        script_plot(script, i, curve_style(script, i));
}
