/* The versions of the libraries and tools in use, asked of the programs that load them. */
#ifndef VERSIONS_H
#define VERSIONS_H

#include <jansson.h>

/* An object of versions, null for what is missing. "details" has each library's path or mode. */
json_t *versions_value(const char *const *environment);

#endif
