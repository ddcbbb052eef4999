/* The tables of a comparison, as parts of a document that describes its own tables. */
#ifndef REPORT_SURVEY_TABLES_H
#define REPORT_SURVEY_TABLES_H

#include <jansson.h>

#include "cohort.h"

struct survey {
    struct arena arena;
    json_t *document, *tables;
};

/* Pass Jansson's status here: its functions take NULL, so one check at the end is enough. */
void survey_check(struct survey *survey, int status);

/* Adds an entry to "tables", without columns yet, for the top-level array `rows`. */
json_t *survey_add_table(struct survey *survey, const char *title, const char *rows);
void survey_add_column(struct survey *survey, json_t *table, const char *key, const char *title);

/* A section of its own: the runs side by side if they are few, else the range of each figure. */
void survey_add_cohort(struct survey *survey, const struct cohort *cohort);

#endif
