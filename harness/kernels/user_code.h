/* The functions of a user's kernel, from its shared object. */
#ifndef USER_CODE_H
#define USER_CODE_H

#include "papi_component/events/error.h"

#include <stdbool.h>
#include <stddef.h>

typedef void user_function(void *buffer, size_t bytes);

enum user_role {
    USER_KERNEL,
    USER_PREPARE,
    USER_SETUP,
    USER_EMPTY, /* the kernel's way in and out, with nothing between */
    USER_ROLES
};

static const char *const user_role_names[USER_ROLES] = {"kernel", "kernel_prepare", "kernel_setup",
                                                        "kernel_empty"};

/* Where the code is, and the folder that its relative paths mean. */
struct user_code {
    const char *library, *folder;
};

struct user_functions {
    user_function *of[USER_ROLES]; /* all but the kernel may be NULL */
    bool by_reference;             /* they take the size's address, as plain Fortran does */
};

/* Also enters the code's folder. An error is -EINVAL. */
int user_code_load(struct user_functions *functions, const struct user_code *code,
                   struct rdpmc_error *error);

/* Goes back to the folder that the process had, where the libraries keep their files. */
void user_code_leave(void);

#endif
