/* The gnuplot script for histograms: one above the other, on a shared axis. Laid over each other,
 * similar series would hide one another. */
#include <math.h>

#include "chart_script.h"
#include "text.h"

#define LANE_PIXELS 84
#define LANE_GAP 0.8 /* in powers of ten */
/* A clock that ticks in steps fills few of its bins, and bars of their true width would be hairs.
 */
#define MOST_BARS_ACROSS 50

/* Where the series' zero lies. The first is on top. */
static double lane_base(const struct chart *chart, size_t series, double height)
{
    return (double)(chart->series_count - 1 - series) * (height + LANE_GAP);
}

static void write_lane(struct script *script, size_t index, double width, double height)
{
    const struct chart *chart = script->chart;
    const struct series *series = &chart->series[index];
    const double base = lane_base(chart, index, height);

    fprintf(script->stream, "$series%zu << END\n", index);
    for (const struct point *point = series->points; point < series->points + series->point_count;
         point++)
        fprintf(script->stream, "%.15g %.15g %.15g %.15g\n", point->x - width / 2,
                point->x + width / 2, base, base + chart_place(chart, fmax(point->y, 0)));
    fprintf(script->stream,
            "END\nset arrow from graph 0,first %g to graph 1,first %g nohead linecolor '#7b8696'\n",
            base, base);
    for (int place = 1; place <= height; place += 2)
        fprintf(script->stream, "set ytics add ('%s' %g)\n",
                text_number(chart->arena, pow(10, place - 1)), base + place);
}

void script_histogram(struct script *script)
{
    const struct chart *chart = script->chart;
    struct range x = {INFINITY, -INFINITY};
    double height = 1;

    for (size_t s = 0; s < chart->series_count; s++) {
        for (size_t i = 0; i < chart->series[s].point_count; i++) {
            range_widen(&x, chart->series[s].points[i].x);
            height = fmax(height, chart_place(chart, chart->series[s].points[i].y));
        }
    }

    const double step = chart_smallest_step(chart);
    const double width = fmax(0.9 * step, (x.high - x.low) / MOST_BARS_ACROSS);
    script_frame(script, LANE_PIXELS * chart->series_count, 100);
    script_x_axis(script, x, width);
    fprintf(script->stream,
            "set yrange [0:%g]\nset ytics ('' 0) font ',11'\nset grid ytics linestyle 99\n"
            "set style fill solid noborder\n",
            lane_base(chart, 0, height) + height + LANE_GAP / 2);
    for (size_t i = 0; i < chart->series_count; i++)
        write_lane(script, i, width, height);
    for (size_t i = 0; i < chart->series_count; i++)
        script_plot(script, i, script_box_style(chart, i));
}
