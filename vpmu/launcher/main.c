/* pmc-vpmu: runs a program on the virtual PMU. */
#include <cpuid.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../vpmu.h"
#include "guest.h"
#include "options.h"
#include "overlay.h"

static bool is_on_virtual_pmu(void)
{
    uint32_t highest, signature[3];

    __cpuid(VPMU_CPUID_LEAF, highest, signature[0], signature[1], signature[2]);
    (void)highest;
    return !memcmp(signature, VPMU_SIGNATURE, sizeof signature);
}

/* The guest may change its folder, so the tool gets an absolute path. */
static void prepare_output(const char *option, const char *path, char absolute[SETTINGS_PATH_BYTES])
{
    if (!path)
        return;

    const int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    char *folder = path[0] == '/' ? strdup("") : get_current_dir_name();
    if (fd < 0 || !folder)
        errx(EXIT_USAGE, "--%s: cannot write '%s': %s; name a file in a writable folder", option,
             path, strerror(errno));
    if (snprintf(absolute, SETTINGS_PATH_BYTES, "%s%s%s", folder, *folder ? "/" : "", path) >=
        SETTINGS_PATH_BYTES)
        errx(EXIT_USAGE, "--%s: the path of '%s' is too long; use a shorter one", option, path);
    free(folder);
    close(fd);
}

int main(int argc, char **argv)
{
    static struct options options;
    struct settings *settings = &options.settings;

    options_parse(&options, argc, argv);
    if (options.check_only)
        return EXIT_SUCCESS;
    if (is_on_virtual_pmu())
        errx(EXIT_USAGE,
             "already on the virtual PMU, which cannot run on itself; run '%s' directly",
             options.command[0]);
    guest_require_program(options.command[0]);
    prepare_output("audit", options.audit, settings->audit);
    prepare_output("blame", options.blame, settings->blame);
    prepare_output("summary", options.summary, settings->summary);

    guest_hold_signals();
    if (!overlay_create(settings))
        return EXIT_FAILURE;

    const int status = guest_run(settings, options.command);
    overlay_remove(settings);
    guest_exit_like(status);
}
