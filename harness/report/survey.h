/* Compares saved results. */
#ifndef REPORT_SURVEY_H
#define REPORT_SURVEY_H

#include <jansson.h>

#include "saved.h"

/* A document of the command "report", which describes its own tables; NULL without memory. */
json_t *survey_compare(const struct saved_files *files);

#endif
