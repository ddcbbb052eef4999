/* A document's results as CSV cells. A sheet outlives its document, and is much smaller, so that
 * the rows of a thousand files can be joined under one header. */
#ifndef REPORT_SHEET_H
#define REPORT_SHEET_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

struct sheet {
    json_t *columns; /* an object, for its ordered keys */
    char *cells;     /* row after row, each cell ending in NUL */
    size_t row_count;
};

/* With a `file`, the rows also say which file and rank they are from. False without memory. */
bool sheet_fill(struct sheet *sheet, const json_t *document, const char *file);

/* The header holds every column of every sheet. False without memory. */
bool sheets_write(FILE *stream, const struct sheet *sheets, size_t count);

void sheet_free(struct sheet *sheet);

#endif
