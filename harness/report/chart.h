/* Has gnuplot draw a chart. */
#ifndef CHART_H
#define CHART_H

#include "page.h"
#include "papi_component/events/error.h"

enum chart_medium {
    CHART_AS_SVG,
    CHART_AS_TEXT,
};

/* Lines read well as text. Bars would only repeat their table. */
bool chart_suits_text(const struct chart *chart);

/* The title with the source. An SVG drawing holds both; a text drawing does not. */
const char *chart_caption(const struct chart *chart);

/* Appends an <svg> element or lines of text; after an error, nothing. The chart is not empty. */
int chart_draw(GString *out, const struct chart *chart, enum chart_medium medium,
               struct rdpmc_error *error);

/* The sentence that stands in for the charts. */
const char *chart_failure(const struct rdpmc_error *error);

#endif
