/* The one command that brings back the methods that could not run. */
#include "config.h"

#include "analysis.h"

#include "machine/home.h"

static const char *run_again_as_root(text_list argv)
{
    const char *command = text_after("sudo ", text_shell_word(home_path("pmc-compare").text));

    for (size_t i = 1; i < list_count(argv); i++)
        command = text_join(command, " ", text_shell_word(list_items(argv)[i]));
    return command;
}

static const char *compose(uint32_t remedies, text_list argv)
{
    const char *const likwid = LIKWID_PACKAGES, *const perf = PERF_PACKAGES;
    const char *packages =
        text_join(remedies & REMEDY_LIKWID ? likwid : "", " ", remedies & REMEDY_PERF ? perf : "");
    const char *settings =
        text_join(remedies & REMEDY_PARANOID ? "kernel.perf_event_paranoid=2" : "", " ",
                  remedies & REMEDY_WATCHDOG ? "kernel.nmi_watchdog=0" : "");
    text_list steps LIST_AUTO = {0};
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    list_add(steps, text_after("sudo " PACKAGE_MANAGER " install ", packages));
    list_add(steps, text_after("sudo sysctl ", settings));
    if (remedies & REMEDY_RDPMC)
        list_add(steps,
                 text_printf("echo 1 | sudo tee " RDPMC_PMU_DIRECTORY "/%s/rdpmc", cpu.pmu.name));
    if (remedies & REMEDY_MSR_DRIVER)
        list_add(steps, "sudo modprobe msr");
    if (remedies & REMEDY_ROOT)
        list_add(steps, run_again_as_root(argv));
    return text_list_join(steps, " && ");
}

void missing_methods_describe(struct result *result, const struct session *session)
{
    /* A simulated fault is not fixed on the real machine. */
    const uint32_t useful =
        (session->source.starts_virtual_pmu ? REMEDY_LIKWID | REMEDY_PERF : ~0U) &
        ~(*LIKWID_PACKAGES ? 0 : REMEDY_LIKWID) & ~(*PERF_PACKAGES ? 0 : REMEDY_PERF);
    uint32_t remedies = 0;

    for (size_t i = 0; session->remedies && i < method_count; i++) {
        if (session->remedies[i] & useful)
            list_add(result->remedy.methods, method_table[i].name);
        remedies |= session->remedies[i] & useful;
    }
    if (remedies)
        result->remedy.command = compose(remedies, result->argv);
}
