/* Values for a result document, and reading them back. */
#ifndef JSON_VALUE_H
#define JSON_VALUE_H

#include <jansson.h>
#include <stdbool.h>

/* An integer if it is whole; null for NAN. */
json_t *number_value(double number);

/* Null for NULL or empty. Bytes that are not UTF-8, as in a file's name, become question marks. */
json_t *text_value(const char *text);

/* NAN if the field is missing or null. */
double number_field(const json_t *object, const char *key);

/* "" if the field is missing or null. */
const char *text_field(const json_t *object, const char *key);

bool row_is_ok(const json_t *row);

/* The first result row with these names; NULL matches any. NULL if there is none. */
json_t *row_find(const json_t *rows, const char *method, const char *kernel, const char *event);

bool row_is_lower_bound(const json_t *row);

#endif
