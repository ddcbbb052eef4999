/* A text file as editors save it, read into UTF-8. */
#ifndef TEXT_H
#define TEXT_H

#include "rdpmc_error.h"

#include <stddef.h>

/* UTF-16 is known by its byte-order mark. The result has no mark, ends with a NUL and is the
 * caller's to free; NULL on error. */
char *text_decode(const char *bytes, size_t size, struct rdpmc_error *error);
char *text_read(const char *path, size_t size_max, struct rdpmc_error *error);

#endif
