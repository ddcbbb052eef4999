/* Fresh small pages, either each with memory of its own or all on the kernel's zero page. */
#ifndef PAGES_H
#define PAGES_H

#include <stddef.h>

#include "machine/cache.h"

#define PAGE_LINES 64

/* Both return NULL when there is no memory. */
char *pages_map_written(size_t pages);
char *pages_map_unwritten(size_t pages);

/* Takes NULL too. */
void pages_unmap(char *start, size_t pages);

#endif
