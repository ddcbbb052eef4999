/* env: the shell exports for building and running programs with the component. */
#include "command.h"

#include "machine/home.h"

#include <stdio.h>

static void print_prepend(const char *variable, const char *name)
{
    g_autofree char *folder = g_shell_quote(home_path(name).text);

    printf("export %s=%s\"${%s:+:$%s}\"\n", variable, folder, variable, variable);
}

int command_env(struct invocation *invocation, struct rdpmc_error *error)
{
    (void)invocation;
    (void)error;
    print_prepend("PKG_CONFIG_PATH", "lib/pkgconfig");
    print_prepend("CMAKE_PREFIX_PATH", "lib/cmake/papi-rdpmc");
    print_prepend("LD_LIBRARY_PATH", "lib");
    return 0;
}
