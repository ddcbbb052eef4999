/* From a user's source, in any of its languages, to a shared object. */
#ifndef KERNEL_BUILD_H
#define KERNEL_BUILD_H

#include "settings.h"

#include "papi_component/events/error.h"

/* What a snippet's function does besides: it saves and restores the registers of its caller. */
#define SNIPPET_COST "17 instructions, 2 branches, 7 loads and 7 stores"

/* Sets the library's full path: a new file in `folder`, or the source if that is one already.
 * -EINVAL if it does not compile or link; the compiler's message goes to standard error. */
int kernel_build(const char **library, const struct kernel_source *source, const char *cflags,
                 const char *folder, struct rdpmc_error *error);

#endif
