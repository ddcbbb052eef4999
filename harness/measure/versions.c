/* The versions of the libraries and tools in use, asked of the programs that load them. */
#include "config.h"

#include "versions.h"

#include "json_value.h"
#include "machine/process.h"
#include "source.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static const struct asked {
    const char *key, *program, *option;
    bool ours;
} asked[] = {
    {"papi", "worker-component", "--library", true},
    {"papi_stock", "worker-papi", "--library", true},
    {"likwid", LIKWID_WORKER, "--library", true},
    {"perf", PERF_PROGRAM, "--version", false},
    {"valgrind", VPMU_PROGRAM, "--version", true},
};

/* pfm_get_version gives the interface's version, 4.0; only the file name tells releases apart. */
static json_t *libpfm4_version(void)
{
    char resolved[PATH_MAX];
    Dl_info library;

    if (!dladdr(dlsym(RTLD_NEXT, "pfm_get_version"), &library) ||
        !realpath(library.dli_fname, resolved))
        return json_null();

    const char *suffix = strstr(basename(resolved), ".so.");
    return text_value(suffix ? suffix + strlen(".so.") : NULL);
}

json_t *versions_value(const char *const *environment)
{
    json_t *versions =
        json_pack("{ss so}", "papi_rdpmc", PACKAGE_VERSION, "libpfm4", libpfm4_version());
    json_t *details = json_object();

    for (size_t i = 0; i < sizeof asked / sizeof asked[0]; i++) {
        const struct path ours = home_path(asked[i].program);
        const char *const argv[] = {asked[i].ours ? ours.text : asked[i].program, asked[i].option,
                                    NULL};
        char line[PATH_MAX + 32];

        if (!process_first_line(argv, environment, line, sizeof line))
            line[0] = '\0';

        char *rest = line + strcspn(line, "0123456789");
        json_object_set_new(versions, asked[i].key, text_value(strsep(&rest, " ")));
        if (rest)
            json_object_set_new(details, asked[i].key, text_value(rest));
    }
    json_object_set_new(versions, "details", details);
    return versions;
}
