/* One invocation's place of measuring. */
#include "session.h"

#include "events/term.h"
#include "machine/scratch.h"
#include "vpmu.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Clusters find libraries by LD_LIBRARY_PATH, so it stays. But after `compare env` it holds our
 * libpapi, which would then stand in for the stock one. */
static char *library_path_without_ours(const char *path)
{
    const struct path ours = home_path("lib");
    char *copy = strdup(path), *rest = copy, *kept = NULL, resolved[PATH_MAX];
    size_t size;
    FILE *out = open_memstream(&kept, &size);
    const char *separator = "=";

    fputs("LD_LIBRARY_PATH", out);
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        if (realpath(folder, resolved) && strcmp(resolved, ours.text) != 0) {
            fprintf(out, "%s%s", separator, resolved);
            separator = ":";
        }
    }
    if (*separator == '=')
        fputs(separator, out);
    fclose(out);
    free(copy);
    return kept;
}

/* Workers get a fixed environment, so that the user's locale and PAPI_, LIKWID_ and LIBPFM_
 * variables cannot change what is counted or how it is printed. */
static int make_environment(struct session *session)
{
    const char *path = getenv("PATH"), *libraries = getenv("LD_LIBRARY_PATH");
    char **variable = session->environment;

    *variable++ = strdup("LC_ALL=C");
    *variable++ = strdup("PERF_CONFIG=/dev/null");
    *variable++ = library_path_without_ours(libraries ? libraries : "");
    if (asprintf(variable++, "PATH=%s", path ? path : "/usr/bin:/bin") < 0 ||
        asprintf(variable, "TMPDIR=%s", session->scratch) < 0)
        return -ENOMEM;
    return 0;
}

static void look_natively(struct session *session)
{
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    session->core = cpu.core;
    session->caches = session->topology.caches;
    session->source.starts_virtual_pmu = false;
}

int session_open(struct session *session, const struct settings *settings,
                 struct rdpmc_error *error)
{
    *session = (struct session){.simulation = settings->simulation,
                                .timeout = settings->timeout,
                                .warnings = json_array(),
                                .remedies = calloc(method_count, sizeof *session->remedies)};
    if (!session->remedies)
        return rdpmc_fail(error, -ENOMEM, "out of memory");
    if (getenv("LIBPFM_FORCE_PMU"))
        json_array_append_new(
            session->warnings,
            json_string("LIBPFM_FORCE_PMU is set. It is ignored here, but it makes PAPI in your "
                        "own programs encode events for another CPU."));

    const int status = topology_pin(&session->topology, settings->cpu, error);
    if (status)
        return status;
    look_natively(session);
    term_load_tables(NULL);
    session->scratch = scratch_folder(error);
    if (!session->scratch)
        return -EIO;
    return make_environment(session) ? rdpmc_fail(error, -ENOMEM, "out of memory") : 0;
}

int session_choose_source(struct session *session, const struct settings *settings,
                          struct rdpmc_error *error)
{
    const int status = source_choose(&session->source, settings, error);

    if (status)
        return status;
    if (session->source.starts_virtual_pmu) {
        session->core = rdpmc_core_named(VPMU_CORE);
        session->caches = session->simulation.caches;
        term_load_tables(session->core);
    }
    if (!session->caches.l1d.bytes)
        return rdpmc_fail(error, -ENODEV,
                          "this machine does not tell its L1's size; use --source virtual");
    if (!session->source.simulated && session->topology.siblings[0])
        json_array_append_new(
            session->warnings,
            json_sprintf(
                "CPU %u shares its L1 with CPU %s (SMT); whatever runs there evicts lines too.",
                session->topology.cpu, session->topology.siblings));
    return 0;
}

struct session session_native(const struct session *session)
{
    struct session native = *session;

    look_natively(&native);
    native.source.simulated = false;
    return native;
}

void session_close(struct session *session)
{
    for (char **variable = session->environment; *variable; variable++)
        free(*variable);
    json_decref(session->warnings);
    free(session->remedies);
}
