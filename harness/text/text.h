/* Text and numbers as people read them. Text is UTF-8. The strings that these functions return are
 * interned: they last until the program ends, and equal ones share their memory. */
#ifndef TEXT_H
#define TEXT_H

#include "list.h"

#include <stdarg.h>
#include <string.h>

typedef LIST(const char *) text_list;

static inline bool text_is_empty(const char *text)
{
    return !text || !*text;
}

/* NULL equals only NULL. */
static inline bool text_equal(const char *a, const char *b)
{
    return a == b || (a && b && *a == *b && !strcmp(a, b));
}

/* The first gives NULL for NULL; the second for an empty text too. */
const char *text_intern(const char *text);
const char *text_keep(const char *text);

const char *text_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);
const char *text_vprintf(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);

/* `first`, `separator` and `second`; just one of them if the other is empty or NULL. */
const char *text_join(const char *first, const char *separator, const char *second);

/* `prefix` and `text`, or "" without a text. */
const char *text_after(const char *prefix, const char *text);

const char *text_list_join(text_list list, const char *separator);

/* "a, b, c and 4 more", with at most `most` of them. */
const char *text_list_enumerate(text_list list, size_t most);

bool text_list_has(text_list list, const char *text);

/* Drops each text that is NULL or stands earlier in the list too. */
void text_list_distinct(text_list *list);

/* So that a name cannot steer a terminal: line breaks and tabs become spaces unless they are in
 * `kept`, other unprintable characters \xNN, and invalid bytes U+FFFD. NULL gives "". */
const char *text_printable(const char *text, const char *kept);

/* In terminal columns. */
size_t text_width(const char *text);

/* With line breaks, between words where it can, so that no line is wider than `width`. */
const char *text_wrap(const char *text, size_t width);

/* Cut to `width` columns, with "..." where something is missing. */
const char *text_shorten(const char *text, size_t width);

/* As HTML and SVG take it literally. */
const char *text_markup(const char *text);

/* Quoted, if a shell would not take it as it is. */
const char *text_shell_word(const char *word);

/* 1,234.5: whole numbers and halves exactly, others to three digits. */
const char *text_number(double number);

/* 1,234.0: rounded to one decimal. */
const char *text_tenths(double number);

/* 32K, as --size takes it, or 8,000,000. */
const char *text_size(double bytes);

#endif
