/* A user's kernel: built if need be, and tried once before any method sees it. */
#ifndef USER_KERNEL_H
#define USER_KERNEL_H

#include "kernel_build.h"
#include "session.h"

/* It is built and loaded, and with `sized` also run. -EINVAL if it does not compile or load; the
 * compiler's message goes to standard error. */
int user_kernel_prepare(struct user_kernel *kernel, const struct session *session,
                        const struct kernel_source *source, const char *cflags,
                        const struct job_kernel *sized, struct rdpmc_error *error);

/* The name that it gets, unless the caller changes it. That is never a built-in kernel's. */
const char *user_kernel_name(const struct kernel_source *source);

void user_kernel_fill_job(const struct user_kernel *kernel, struct job *job);

#endif
