/* The gnuplot script for horizontal bars, each with its value at its end. */
#include <math.h>
#include <sys/param.h>

#include "chart_script.h"
#include "text.h"

#define BAR_THICKNESS 0.72

static void write_bar_total(struct script *script, double total, bool lower_bound, double end,
                            double y)
{
    fprintf(script->stream, "set label '%s%s' at %.15g,%.15g offset 0.5,0 front font ',12'\n",
            lower_bound ? "at least " : "", text_number(script->chart->arena, total), end, y);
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

static bool is_lower_bound(const struct chart *chart, size_t category)
{
    for (const struct series *series = chart->series; series < chart->series + chart->series_count;
         series++)
        for (size_t i = 0; i < series->point_count; i++)
            if (series->points[i].x == (double)category && series->points[i].lower_bound)
                return true;
    return false;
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
        const double end = chart_place(chart, base + point->y);

        fprintf(script->stream, "%.15g %.15g %.15g %.15g\n", chart_place(chart, base), end,
                point->x + shift, point->x + shift + thickness);
        range_widen(range, end);
    }
    fputs("END\n", script->stream);
    for (size_t i = 0; !stacked && i < series->point_count; i++)
        write_bar_total(script, series->points[i].y, series->points[i].lower_bound,
                        fmax(chart_place(chart, series->points[i].y), 0),
                        series->points[i].x + shift + thickness / 2);
}

static void write_categories(struct script *script)
{
    const struct chart *chart = script->chart;

    fprintf(script->stream, "set yrange [%g:-0.6]\nset ytics scale 0 (",
            (double)chart->category_count - 0.4);
    for (size_t i = 0; i < chart->category_count; i++) {
        fputs(i ? ", " : "", script->stream);
        script_label(script, chart->categories[i], NAME_WIDTH);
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
            write_bar_total(script, stack.low + stack.high, is_lower_bound(chart, i),
                            chart_place(chart, stack.high), (double)i);
    }
}

void script_bars(struct script *script)
{
    const struct chart *chart = script->chart;
    const size_t pitch = chart->kind == CHART_STACKED_BARS ? 26 : 8 + 18 * chart->series_count;
    struct range range = {0, 1};
    bool has_bounds = false;
    size_t widest = 0;

    for (size_t i = 0; i < chart->category_count; i++) {
        widest = MAX(widest, text_width(chart->categories[i]));
        has_bounds |= is_lower_bound(chart, i);
    }
    script_frame(script, pitch * chart->category_count + 6,
                 24 + CHARACTER_PIXELS * MIN(widest, NAME_WIDTH));
    for (size_t i = 0; i < chart->series_count; i++)
        write_bar_data(script, i, &range);
    write_categories(script);
    range.high += (has_bounds ? 0.25 : 0.12) * (range.high - range.low); /* room for the totals */
    script_value_axis(script, 'x', range);
    fputs("set grid xtics linestyle 99\nset style fill solid noborder\n", script->stream);
    for (size_t i = 0; i < chart->series_count; i++)
        script_plot(script, i, script_box_style(chart, i));
}
