/* From JSON to structs, by their tables of fields. For this folder only. */
#ifndef DECODE_H
#define DECODE_H

#include "result.h"

#include <jansson.h>

/* Fills a blank record. What has the wrong shape stays blank. */
void decode_record(const struct schema *schema, char *record, const json_t *json);

/* Whether the value is of the field's type, which is scalar. */
bool decode_fits(const struct field *field, const json_t *json);

/* Its "tables" with their rows, and "results" even if no table shows them. */
void decode_listings(struct result *result, const json_t *document);

#endif
