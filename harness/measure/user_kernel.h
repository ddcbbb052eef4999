/* A user's kernel file: compiled if need be, and tried once before any method sees it. */
#ifndef USER_KERNEL_H
#define USER_KERNEL_H

#include "session.h"

struct user_kernel {
    char name[NAME_MAX + 1]; /* the file's stem */
    struct path library;
    struct rdpmc_error failure; /* set if it crashed or hung when tried */
};

/* -EINVAL if it does not compile or load; the compiler's message goes to standard error. */
int user_kernel_prepare(struct user_kernel *kernel, const struct session *session,
                        const struct settings *settings, uint64_t bytes, struct rdpmc_error *error);

#endif
