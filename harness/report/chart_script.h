/* Writes the gnuplot script for a chart.
 *
 * gnuplot's language can run shell commands, and its SVG driver escapes only some text. So no text
 * goes through it: the script holds a placeholder of the same width for each label, such as $3$$$$,
 * and the labels are put into the finished drawing. */
#ifndef REPORT_CHART_SCRIPT_H
#define REPORT_CHART_SCRIPT_H

#include <stdio.h>

#include "page.h"

#define PLACEHOLDER '$'

struct script {
    FILE *stream;
    const struct chart *chart;
    bool as_text;
    const char **labels; /* by the number in the placeholder */
    size_t label_count;
};

void script_write(struct script *script);

/* What marks a series' points in a text chart. */
char series_letter(size_t index);

#endif
