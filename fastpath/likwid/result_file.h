/* The file that likwid-perfctr -m reads when the program has ended. */
#ifndef LIKWID_RESULT_FILE_H
#define LIKWID_RESULT_FILE_H

#include "fastpath/interpose.h"

/* The number of regions in it, or a negative errno. A failure gets a line on
 * standard error. */
HIDDEN int32_t result_file_write(const char *path);

#endif
