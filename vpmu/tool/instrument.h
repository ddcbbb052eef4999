/* Adds the counting to each block that Valgrind translates. */
#ifndef VPMU_INSTRUMENT_H
#define VPMU_INSTRUMENT_H

#include "core.h"

#include "pub_tool_tooliface.h"

/* Keeps Valgrind from optimising away what must be counted. */
void instrument_init(void);

IRSB *instrument_block(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                       const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                       IRType host_word);

#endif
