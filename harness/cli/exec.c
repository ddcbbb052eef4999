/* exec: becomes the user's program, with our libpapi, on the virtual PMU if need be. */
#include "command.h"

#include "machine/hypervisor.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

static bool add_folder(const char *variable, const char *name, bool first)
{
    const struct path folder = home_path(name);
    const char *old = getenv(variable);
    char *joined;

    if (!old || !*old)
        return !first || setenv(variable, folder.text, 1) == 0;
    if (asprintf(&joined, "%s:%s", first ? folder.text : old, first ? old : folder.text) < 0)
        return false;

    const bool done = setenv(variable, joined, 1) == 0;
    free(joined);
    return done;
}

static int run(struct invocation *invocation, struct rdpmc_error *error)
{
    struct vpmu_command prefix = {.count = 0};
    struct source_choice source;
    const int status = source_choose(&source, &invocation->settings, error);

    if (status)
        return status;
    /* Our copies of PAPI's tools come last: they serve where the system has none. */
    if (!add_folder("LD_LIBRARY_PATH", "lib", true) ||
        !add_folder("PKG_CONFIG_PATH", "lib/pkgconfig", true) || !add_folder("PATH", "bin", false))
        return rdpmc_fail(error, -ENOMEM, "out of memory");
    if (source.starts_virtual_pmu) {
        if (invocation->settings.source == SOURCE_AUTO &&
            !invocation->settings.simulation.asked_for)
            fprintf(stderr, "pmc-compare: counts are simulated, on the virtual PMU (%.*s)\n",
                    (int)strcspn(source.reason.text, ";"), source.reason.text);
        vpmu_command_start(&prefix, &invocation->settings.simulation);
        prefix.argv[prefix.count++] = "--";
    } else if (inside_emulator() && invocation->settings.source == SOURCE_AUTO) {
        fputs("pmc-compare: counts are emulated, by QEMU\n", stderr);
    }

    const size_t operands = (size_t)invocation->operand_count;
    char **argv = calloc(prefix.count + operands + 1, sizeof *argv);
    if (!argv)
        return rdpmc_fail(error, -ENOMEM, "out of memory");
    memcpy(argv, prefix.argv, prefix.count * sizeof *argv);
    memcpy(argv + prefix.count, invocation->operands, operands * sizeof *argv);
    execvp(argv[0], argv);

    const int cause = errno;
    fprintf(stderr, "pmc-compare: cannot run %s: %s\n", argv[0], strerror(cause));
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

const struct command command_exec = {
    .name = "exec",
    .operands = "-- PROGRAM [ARG...]",
    .summary = "Run a program with the component, on the virtual PMU if need be",
    .examples = "  pmc-compare exec -- papi_component_avail\n"
                "  pmc-compare exec --source virtual --fault preempt,overflow -- ./a.out\n",
    .options = OPTIONS_SOURCE,
    .operands_min = 1,
    .operands_max = OPERANDS_ANY,
    .run = run,
};
