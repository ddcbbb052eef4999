/* Text and numbers as people read them. Text is UTF-8, and needs the locale that output.c sets. */
#ifndef REPORT_TEXT_H
#define REPORT_TEXT_H

#include <stdio.h>

#include "arena.h"

/* One printable line: line breaks and tabs become spaces; other control characters and invalid
 * bytes become \xNN, so that a name cannot steer a terminal. NULL gives "". */
const char *text_clean(struct arena *arena, const char *text);

/* In terminal columns. */
size_t text_width(const char *text);

/* The bytes of the first line when `text` is wrapped between words. `*rest` starts the next. */
size_t text_wrap(const char *text, size_t width, const char **rest);

/* Cut to `width` columns, with "..." where something is missing. */
const char *text_shorten(struct arena *arena, const char *text, size_t width);

/* Writes text that HTML and SVG take literally. */
void text_write_xml(FILE *stream, const char *text);

/* 1,234.5: whole numbers and halves exactly, others to three digits. */
const char *text_number(struct arena *arena, double number);

/* 1,234.0: rounded to one decimal. */
const char *text_tenths(struct arena *arena, double number);

/* 32K, as --size takes it, or 8,000,000. */
const char *text_size(struct arena *arena, double bytes);

/* "s", unless there is one. */
const char *text_plural(size_t count);

/* Quoted, if a shell would not take it as it is. */
const char *text_shell_word(struct arena *arena, const char *word);

#endif
