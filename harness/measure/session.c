/* One invocation's place of measuring. */
#include "session.h"

#include "events/tables.h"
#include "machine/library_path.h"
#include "machine/scratch.h"
#include "progress.h"
#include "vpmu.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Workers get a fixed environment, so that the user's locale and PAPI_, LIKWID_ and LIBPFM_
 * variables cannot change what is counted or how it is printed. */
static void make_environment(struct session *session, struct drop_in_library front)
{
    const char *path = getenv("PATH"), **variable = session->environment;

    *variable++ = "LC_ALL=C";
    *variable++ = "PERF_CONFIG=/dev/null";
    *variable++ = text_printf("LD_LIBRARY_PATH=%s",
                              text_join(front.folder, ":", library_path_without_ours()));
    *variable++ = text_printf("PATH=%s", path ? path : "/usr/bin:/bin");
    *variable++ = text_printf("TMPDIR=%s", session->scratch);
    if (front.preload) {
        *variable++ = DROP_IN_VARIABLE "=1";
        *variable = text_after("LD_PRELOAD=", front.preload);
    }
}

struct session session_in_drop_in_mode(const struct session *session)
{
    struct session changed = *session;

    make_environment(&changed, drop_in_library());
    return changed;
}

static void look_natively(struct session *session)
{
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    session->core = cpu.core;
    session->caches = session->topology.caches;
    session->source.starts_virtual_pmu = false;
}

int session_check_parameter(const struct settings *settings, const char *parameter,
                            struct rdpmc_error *error)
{
    const int length = (int)strcspn(parameter, "=");

    if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*=", parameter, G_REGEX_RAW, 0))
        return rdpmc_fail(error, -EINVAL, "'%.100s' is not NAME=VALUE", parameter);
    if (g_regex_match_simple(
            "^((LC_ALL|PATH|TMPDIR)=|(LD|PAPI|LIKWID|LIBPFM|HWLOC|PERF|VALGRIND|VPMU)_)", parameter,
            G_REGEX_RAW, 0))
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL,
                            "%.*s would also affect the programs that do the counting", length,
                            parameter),
            "choose another name");
    LIST_FOR_EACH (earlier, settings->parameters) {
        if (!strncmp(*earlier, parameter, (size_t)length + 1))
            return rdpmc_fail(error, -EINVAL, "%.*s is given twice", length, parameter);
    }
    return 0;
}

int session_open(struct session *session, const struct settings *settings, text_list *warnings,
                 struct rdpmc_error *error)
{
    *session = (struct session){.timeout = settings->timeout,
                                .parameters = settings->parameters,
                                .warnings = warnings,
                                .remedies = g_new0(uint32_t, method_count)};
    if (getenv("LIBPFM_FORCE_PMU"))
        list_add(*warnings, "LIBPFM_FORCE_PMU is set. It is ignored here, but it makes PAPI in "
                            "your own programs encode events for another CPU.");

    int status = scratch_create(&session->scratch, error);
    if (!status)
        status = topology_pin(&session->topology, settings->cpu, error);
    if (status)
        return status;
    look_natively(session);
    make_environment(session, (struct drop_in_library){NULL, ""});
    return 0;
}

struct cpu_model session_virtual_cpu(void)
{
    struct rdpmc_error none;
    struct cpu_model cpu;

    cpu_model_named(&cpu, VPMU_CORE, &none);
    return cpu;
}

int session_choose_source(struct session *session, const struct settings *settings,
                          struct rdpmc_error *error)
{
    const int status = source_choose(&session->source, settings, error);

    if (status)
        return status;

    const struct cpu_model cpu =
        session->source.starts_virtual_pmu ? session_virtual_cpu() : cpu_model_here();
    tables_select(&cpu);
    session->core = cpu.core;
    if (session->source.starts_virtual_pmu) {
        session->simulation = settings->simulation;
        simulation_choose_caches(&session->simulation, &session->topology.caches);
        session->caches = session->simulation.caches;
        if (simulation_check(&session->simulation, error))
            return error->code;
    }
    if (!session->caches.l1d.bytes)
        return rdpmc_advise(
            rdpmc_error_set(error, -ENODEV, "this machine does not tell its L1's size"),
            "use --source virtual");
    if (!session->source.simulated && session->topology.siblings[0])
        list_add(
            *session->warnings,
            text_printf(
                "CPU %u shares its L1 with CPU %s (SMT); whatever runs there evicts lines too.",
                session->topology.cpu, session->topology.siblings));
    return 0;
}

void warning_add(text_list *warnings, const char *warning)
{
    progress_clear();
    fprintf(stderr, "pmc-compare: %s\n", text_printable(warning, ""));
    list_add(*warnings, warning);
}

void warning_add_once(text_list *warnings, const char *warning)
{
    if (warning && !text_list_has(*warnings, warning))
        warning_add(warnings, warning);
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
    g_free(session->remedies);
}
