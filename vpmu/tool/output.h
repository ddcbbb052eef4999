/* Text that is gathered, then appended to a file in one write: processes share the files. */
#ifndef VPMU_OUTPUT_H
#define VPMU_OUTPUT_H

#include "core.h"

#include "pub_tool_xarray.h"

/* An array of characters, for VG_(xaprintf). */
XArray *output_begin(void);

/* Frees the text. A failure is reported on standard error. */
void output_append(XArray *text, const char *path);

#endif
