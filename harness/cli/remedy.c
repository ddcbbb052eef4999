/* The one command that brings back the methods that could not run. */
#include "config.h"

#include "remedy.h"

#include "report/text.h"

static const char *run_again_as_root(struct arena *arena, const json_t *argv)
{
    const struct path program = home_path("pmc-compare");
    const char *command = arena_printf(arena, "sudo %s", text_shell_word(arena, program.text));

    for (size_t i = 1; i < json_array_size(argv); i++)
        command = arena_join(arena, command, " ",
                             text_shell_word(arena, json_string_value(json_array_get(argv, i))));
    return command;
}

static const char *compose(struct arena *arena, uint32_t remedies, const json_t *argv)
{
    const char *settings =
        arena_join(arena, remedies & REMEDY_PARANOID ? "kernel.perf_event_paranoid=2" : "", " ",
                   remedies & REMEDY_WATCHDOG ? "kernel.nmi_watchdog=0" : "");
    const char *const likwid = LIKWID_PACKAGES, *const perf = PERF_PACKAGES;
    const char *packages = arena_join(arena, remedies & REMEDY_LIKWID ? likwid : "", " ",
                                      remedies & REMEDY_PERF ? perf : "");
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);

    const char *const steps[] = {
        *packages ? arena_printf(arena, "sudo " PACKAGE_MANAGER " install %s", packages) : "",
        *settings ? arena_printf(arena, "sudo sysctl %s", settings) : "",
        remedies & REMEDY_RDPMC
            ? arena_printf(arena, "echo 1 | sudo tee " RDPMC_PMU_DIRECTORY "/%s/rdpmc",
                           cpu.pmu.name)
            : "",
        remedies & REMEDY_MSR_DRIVER ? "sudo modprobe msr" : "",
        remedies & REMEDY_ROOT ? run_again_as_root(arena, argv) : "",
    };
    const char *command = "";
    for (size_t i = 0; i < sizeof steps / sizeof steps[0]; i++)
        command = arena_join(arena, command, " && ", steps[i]);
    return command;
}

void remedy_describe(json_t *document, const struct session *session)
{
    /* A simulated fault is not mended on the real machine. */
    const uint32_t useful =
        (session->source.starts_virtual_pmu ? REMEDY_LIKWID | REMEDY_PERF : ~0U) &
        ~(*LIKWID_PACKAGES ? 0 : REMEDY_LIKWID) & ~(*PERF_PACKAGES ? 0 : REMEDY_PERF);
    json_t *methods = json_array();
    struct arena arena = {0};
    uint32_t remedies = 0;

    for (size_t i = 0; session->remedies && i < method_count; i++) {
        if (session->remedies[i] & useful)
            json_array_append_new(methods, json_string(method_catalog[i].name));
        remedies |= session->remedies[i] & useful;
    }
    if (remedies)
        json_object_set_new(
            document, "remedy",
            json_pack("{sO ss}", "methods", methods, "command",
                      compose(&arena, remedies, json_object_get(document, "argv"))));
    json_decref(methods);
    arena_free(&arena);
}
