/* Fits a table to the terminal format's width. */
#ifndef TERMINAL_TABLE_H
#define TERMINAL_TABLE_H

#include "page.h"

#define TERMINAL_WIDTH 100

#define STYLE_BOLD "\033[1m"
#define STYLE_FAINT "\033[2m"
#define STYLE_YELLOW "\033[33m"
#define STYLE_PLAIN "\033[0m"

const char *terminal_rule(char stroke, size_t width);

/* Without its title. */
void terminal_table_write(GString *out, const struct table *table, bool colour);

#endif
