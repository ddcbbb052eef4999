/* Writes the gnuplot script for a chart: what bars and curves have in common.
 *
 * gnuplot's language can run shell commands, and its SVG driver escapes only some text. So no text
 * goes through it: the script holds a placeholder of the same width for each label, such as $3$$$$,
 * and the labels are put into the finished drawing. */
#ifndef REPORT_CHART_SCRIPT_H
#define REPORT_CHART_SCRIPT_H

#include <stdio.h>

#include "page.h"

#define PLACEHOLDER '$'
#define NAME_WIDTH 36      /* a longer name of a series or category is cut */
#define CHARACTER_PIXELS 7 /* on average */

struct script {
    FILE *stream;
    const struct chart *chart;
    bool as_text;
    const char **labels; /* by the number in the placeholder */
    size_t label_count;
};

struct range {
    double low, high;
};

void range_widen(struct range *range, double value);

const char *series_colour(size_t index);
/* What marks a series' points in a text chart. */
char series_letter(size_t index);

/* Where a value lies along the values' axis. */
double chart_place(const struct chart *chart, double value);

/* Writes a quoted placeholder. */
void script_label(struct script *script, const char *text, size_t widest);

/* The SVG terminal, the titles and the key, around a plot of this height and left margin. */
void script_frame(struct script *script, size_t plot_height, size_t left_margin);

/* `axis` is 'x' or 'y'; `range` is in places. */
void script_value_axis(struct script *script, char axis, struct range range);

/* Adds the data block $seriesN to the plot command. */
void script_plot(struct script *script, size_t index, const char *style);

/* The whole script, for each family of charts. */
void script_bars(struct script *script);
void script_curves(struct script *script);

#endif
