/* Event lists in Intel's perfmon format and in Linux's pmu-events format. */
#ifndef VENDOR_JSON_H
#define VENDOR_JSON_H

#include "vendor_table.h"

#define VENDOR_LIST_BYTES_MAX (16 << 20)
#define VENDOR_LIST_EVENTS_MAX 100000

/* Adds the events of one file's text. It may have none, as Linux's files of metrics do. `unit`,
 * which may be NULL, is that of the events that name none. */
int vendor_json_parse(struct vendor_table *table, const char *text, const char *unit,
                      struct rdpmc_error *error);

/* Reads a file, or all the .json files of a folder, and adds their names to `files`. */
int vendor_json_read(struct vendor_table *table, const char *path, text_list *files,
                     struct rdpmc_error *error);

#endif
