/* The output formats. Each writes to a stream in memory, whose errors the caller checks. */
#ifndef REPORT_FORMAT_H
#define REPORT_FORMAT_H

#include <jansson.h>
#include <stdio.h>

#include "page.h"
#include "rdpmc_error.h"

/* What a format is given. JSON and CSV write the document; the others, the page drawn from it. */
struct rendering {
    FILE *stream;
    json_t *document;
    struct page *page;
    bool colour;
    struct rdpmc_error *error;
};

int format_table(const struct rendering *rendering);
int format_csv(const struct rendering *rendering);
int format_json(const struct rendering *rendering);
int format_markdown(const struct rendering *rendering);
int format_html(const struct rendering *rendering);
int format_svg(const struct rendering *rendering);

#endif
