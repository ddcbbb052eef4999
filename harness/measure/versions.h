/* The versions of the libraries and tools in use, asked of the programs that load them. */
#ifndef VERSIONS_H
#define VERSIONS_H

#include "result/setup.h"

struct versions versions_find(const char *const *environment);

/* The program beside ours that tells a library's version; NULL if none does. */
const char *versions_program(enum library library);

#endif
