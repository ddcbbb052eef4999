/* Event files. A line is an expression, then optionally the label of its rows, as in nanoBench's
 * files; or the file is a group of LIKWID's. # starts a comment. */
#ifndef EVENT_FILE_H
#define EVENT_FILE_H

#include "event_list.h"

#define EVENT_FILE_BYTES_MAX (16 << 20)

/* `text` is UTF-8, and is overwritten. An error starts with "line N". */
int event_file_parse(struct event_list *list, char *text, struct rdpmc_error *error);

int event_file_read(struct event_list *list, const char *path, struct rdpmc_error *error);

#endif
