/* A user's kernel file: compiled if need be, and tried once before any method sees it. */
#ifndef USER_KERNEL_H
#define USER_KERNEL_H

#include "result/rows.h"
#include "session.h"

struct user_kernel {
    const char *name; /* the file's stem */
    const char *library;
    struct reason failure; /* set if it crashed or hung when tried */
};

/* -EINVAL if it does not compile or load; the compiler's message goes to standard error. */
int user_kernel_prepare(struct user_kernel *kernel, const struct session *session,
                        const struct settings *settings, uint64_t bytes, struct rdpmc_error *error);

#endif
