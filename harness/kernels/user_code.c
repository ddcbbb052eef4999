/* Loads a user's kernel, and finds its functions under the names that each language gives them. */
#include "user_code.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int own_folder = -1;

static user_function *find(void *handle, const char *name, bool by_reference)
{
    char symbol[32];
    void *found = by_reference ? NULL : dlsym(handle, name);

    if (by_reference)
        snprintf(symbol, sizeof symbol, "%s_", name);
    else /* in C++: void NAME(void *, size_t) */
        snprintf(symbol, sizeof symbol, "_Z%zu%sPvm", strlen(name), name);
    return (user_function *)(found ? found : dlsym(handle, symbol));
}

/* Some of the workers have libm and some do not. A library that was built without -lm must not work
 * in only those that do. */
static void *open_library(const char *library)
{
    void *handle = dlopen(library, RTLD_NOW);

    if (handle)
        return handle;
    dlopen(LIBM_SO, RTLD_NOW | RTLD_GLOBAL);
    return dlopen(library, RTLD_NOW);
}

int user_code_load(struct user_functions *functions, const struct user_code *code,
                   struct rdpmc_error *error)
{
    if (own_folder < 0)
        own_folder = open(".", O_PATH | O_CLOEXEC);
    if (own_folder < 0 || chdir(code->folder))
        return rdpmc_fail(error, -EINVAL, "cannot run it in %s: %s", code->folder, strerror(errno));

    void *handle = open_library(code->library);
    if (!handle)
        return rdpmc_fail(error, -EINVAL, "cannot load it: %s", dlerror());
    functions->by_reference = !find(handle, user_role_names[USER_KERNEL], false);
    for (enum user_role role = 0; role < USER_ROLES; role++)
        functions->of[role] = find(handle, user_role_names[role], functions->by_reference);
    if (functions->of[USER_KERNEL])
        return 0;
    rdpmc_error_set(error, -EINVAL, "it does not export 'void kernel(void *buffer, size_t bytes)'");
    return rdpmc_advise(error, "it must not be static; in C++ it needs just those parameters or "
                               "extern \"C\", in a Fortran module bind(C), and in assembly .globl");
}

void user_code_leave(void)
{
    if (own_folder >= 0 && fchdir(own_folder))
        _exit(1); /* the libraries' files would land among the user's */
}
