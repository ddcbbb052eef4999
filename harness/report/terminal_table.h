/* Fits a table to the terminal format's width. */
#ifndef REPORT_TERMINAL_TABLE_H
#define REPORT_TERMINAL_TABLE_H

#include <stdio.h>

#include "page.h"

#define TERMINAL_WIDTH 100

#define STYLE_BOLD "\033[1m"
#define STYLE_FAINT "\033[2m"
#define STYLE_YELLOW "\033[33m"
#define STYLE_PLAIN "\033[0m"

/* Without its title. False without memory. */
bool terminal_table_write(FILE *stream, const struct table *table, bool colour);

#endif
