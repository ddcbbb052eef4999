/* The one reader of text files. The text has no byte-order mark, and is the caller's to g_free. An
 * error is -EINVAL, and does not name the file. */
#ifndef TEXT_FILE_H
#define TEXT_FILE_H

#include "papi_component/events/error.h"

#include <stdio.h>

int text_file_read(char **text, const char *path, size_t bytes_max, struct rdpmc_error *error);
int text_stream_read(char **text, FILE *stream, size_t bytes_max, struct rdpmc_error *error);

#endif
