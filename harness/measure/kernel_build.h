/* From a user's source, in any of its languages, to a shared object. */
#ifndef KERNEL_BUILD_H
#define KERNEL_BUILD_H

#include "result/rows.h"
#include "settings.h"

/* What a snippet's function does besides: it saves and restores the registers of its caller. */
#define SNIPPET_COST "17 instructions, 2 branches, 7 loads and 7 stores"

struct user_kernel {
    const char *name;                        /* the first file's stem, or the snippet's code */
    const char *library;                     /* a full path */
    const char *compiler, *compiler_version; /* NULL for a library that came built */
    struct reason failure; /* set if it crashed, hung or started threads when tried */
};

/* Those that the text joins with commas, unless the whole names a file. The caller frees them. */
text_list kernel_files(const char *text);

/* Sets the library: a new file in `folder`, or the source if that is one already. -EINVAL if it
 * does not compile or link; the compiler's message goes to standard error. */
int kernel_build(struct user_kernel *kernel, const struct kernel_source *source, const char *cflags,
                 const char *folder, struct rdpmc_error *error);

#endif
