/* The table of studies, and the parts of a document that they share. */
#include "study.h"

#include "measure/document.h"
#include "measure/json_value.h"

#include <stdarg.h>

const struct study *const studies[] = {
    &study_hot_array,    &study_single_load,  &study_per_access,
    &study_flushed_line, &study_perf_vs_papi, NULL,
};

void study_conclude(json_t *document, const char *format, ...)
{
    const char *before = text_field(document, "finding");
    va_list arguments;

    va_start(arguments, format);

    json_t *sentence = json_vsprintf(format, arguments);
    va_end(arguments);
    json_object_set_new(
        document, "finding",
        json_sprintf("%s%s%s", before, *before ? " " : "", json_string_value(sentence)));
    json_decref(sentence);
}

json_t *study_add_histogram(json_t *document, const char *title, const char *unit)
{
    json_t *chart = json_pack("{ss ss s[]}", "title", title, "unit", unit, "series");

    if (!json_object_get(document, "histograms")) {
        json_object_set_new(document, "histograms", json_array());
        document_add_note(
            document, json_string("A histogram's last bin also holds all that lies beyond it."));
    }
    json_array_append_new(json_object_get(document, "histograms"), chart);
    return chart;
}

void study_add_series(json_t *chart, const char *name, const struct histogram *histogram)
{
    json_t *bins = json_array();

    for (uint32_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
        if (histogram->bins[bin])
            json_array_append_new(bins, json_pack("[II]", (json_int_t)bin * histogram->bin_width,
                                                  (json_int_t)histogram->bins[bin]));
    }
    json_array_append_new(json_object_get(chart, "series"),
                          json_pack("{ss so}", "name", name, "bins", bins));
}
