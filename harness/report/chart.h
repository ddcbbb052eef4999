/* Has gnuplot draw a chart. */
#ifndef REPORT_CHART_H
#define REPORT_CHART_H

#include "page.h"
#include "rdpmc_error.h"

enum chart_medium {
    CHART_AS_SVG,
    CHART_AS_TEXT,
};

/* Lines read well as text. Bars would only repeat their table. */
bool chart_suits_text(const struct chart *chart);

/* The title with the source. An SVG drawing holds both; a text drawing does not. */
const char *chart_caption(const struct chart *chart);

/* An <svg> element or lines of text, in the chart's arena; or NULL. The chart is not empty. */
const char *chart_draw(const struct chart *chart, enum chart_medium medium,
                       struct rdpmc_error *error);

#endif
