/* Reads a result document. Any part of one may be missing, so every function takes NULL. */
#ifndef REPORT_DOCUMENT_H
#define REPORT_DOCUMENT_H

#include <jansson.h>
#include <stdbool.h>

#include "arena.h"

/* "" if missing. */
const char *field_text(const json_t *object, const char *key);
/* NAN if missing: not measured. */
double field_number(const json_t *object, const char *key);
bool field_flag(const json_t *object, const char *key);
bool field_equals(const json_t *object, const char *key, const char *text);

/* Any value in words: arrays as lists, booleans as yes or no. "" for null and objects. */
const char *value_text(struct arena *arena, const json_t *value);

/* How far the farther end of a [low, high] interval lies from `estimate`; 0 without one. */
double interval_margin(const json_t *interval, double estimate);

/* A row's number, or NAN if the row is unavailable, whatever the field holds. */
double row_number(const json_t *row, const char *key);

/* The "command", or what the rows show it to have been. */
const char *document_command(const json_t *document);

/* `row` may name a source of its own, and may be NULL. */
const char *document_source(const json_t *document, const json_t *row);
bool document_is_simulated(const json_t *document, const json_t *row);

bool source_is_known(const char *source);

/* Measured under an emulator's kernel and PMU, or by its clock. */
bool document_is_emulated(const json_t *document, const json_t *row);

/* Whether the row's figure under `key` lacks the share of the system calls in its window. */
bool row_is_bounded(const json_t *row, const char *key);

#endif
