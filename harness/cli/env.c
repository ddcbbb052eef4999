/* env: the shell exports for programs that use the component, or for drop-in mode. */
#include "command.h"

#include "machine/home.h"
#include "machine/library_path.h"

#include <stdio.h>

static void print_prepend(const char *variable, const char *item)
{
    g_autofree char *quoted = g_shell_quote(item);

    printf("export %s=%s\"${%s:+:$%s}\"\n", variable, quoted, variable, variable);
}

int command_env(struct invocation *invocation, struct rdpmc_error *error)
{
    (void)error;
    if (!invocation->drop_in) {
        print_prepend("PKG_CONFIG_PATH", home_path("lib/pkgconfig").text);
        print_prepend("CMAKE_PREFIX_PATH", home_path("lib/cmake/papi-rdpmc").text);
        print_prepend("LD_LIBRARY_PATH", home_path("lib").text);
        return 0;
    }

    const struct drop_in_library library = drop_in_library();
    if (*library.folder)
        print_prepend("LD_LIBRARY_PATH", library.folder);

    g_autofree char *preload = g_shell_quote(library.preload);
    printf("export LD_PRELOAD=\"${LD_PRELOAD:+$LD_PRELOAD:}\"%s\n", preload);
    puts("export " DROP_IN_VARIABLE "=1");
    return 0;
}
