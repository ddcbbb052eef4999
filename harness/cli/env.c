/* env: the shell exports for building and running programs with the component. */
#include "command.h"

#include <stdio.h>

/* In single quotes, where the shell expands nothing. */
static void print_prepend(const char *variable, const char *name)
{
    const struct path folder = home_path(name);

    printf("export %s='", variable);
    for (const char *at = folder.text; *at; at++) {
        if (*at == '\'')
            fputs("'\\''", stdout);
        else
            putchar(*at);
    }
    printf("'\"${%s:+:$%s}\"\n", variable, variable);
}

static int run(struct invocation *invocation, struct rdpmc_error *error)
{
    (void)invocation;
    (void)error;
    print_prepend("PKG_CONFIG_PATH", "lib/pkgconfig");
    print_prepend("CMAKE_PREFIX_PATH", "lib/cmake/papi-rdpmc");
    print_prepend("LD_LIBRARY_PATH", "lib");
    return 0;
}

const struct command command_env = {
    .name = "env",
    .summary = "Print the shell exports for building against the component",
    .examples = "  eval \"$(pmc-compare env)\"\n"
                "  cc mine.c $(pkg-config --cflags --libs papi-rdpmc)\n",
    .run = run,
};
