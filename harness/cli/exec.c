/* exec: becomes the user's program, with our libpapi, on the virtual PMU if need be. */
#include "command.h"

#include "exec_counters.h"
#include "exec_library.h"

#include "machine/home.h"
#include "machine/hypervisor.h"
#include "machine/process.h"
#include "machine/scratch.h"
#include "vpmu.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define VPMU_DESCRIPTORS 13 /* Valgrind keeps 12 for itself, and the loader needs one */

static int choose_library(const struct invocation *invocation, struct rdpmc_error *error)
{
    if (invocation->drop_in && invocation->stock)
        return rdpmc_fail(error, -EINVAL, "give --drop-in or --stock, not both");
    if (invocation->drop_in)
        exec_library_drop_in(invocation->request.operands[0]);
    else if (invocation->stock)
        exec_library_keep_stock();
    else
        exec_library_offer_ours();
    return 0;
}

/* With a `reason` for it, it is announced. */
static int start_simulation(text_list *argv, const struct invocation *invocation,
                            const char *reason, struct rdpmc_error *error)
{
    struct simulation simulation = invocation->request.settings.simulation;
    const struct caches host = topology_caches(), *caches = &simulation.caches;

    simulation_choose_caches(&simulation, &host);
    if (process_check_descriptors(VPMU_DESCRIPTORS, error) || simulation_check(&simulation, error))
        return error->code;
    if (reason)
        fprintf(stderr,
                "pmc-compare: counts are simulated, on the virtual PMU (%s), with an L1D of %s, an "
                "L2 of %s and an LLC of %s\n",
                reason, text_size((double)caches->l1d.bytes), text_size((double)caches->l2.bytes),
                text_size((double)caches->llc.bytes));
    if (!g_getenv("PAPI_CSV_EVENT_FILE"))
        g_setenv(VPMU_PRESETS_VARIABLE,
                 home_path(invocation->nominal_cycles ? "share/nominal_events.csv"
                                                      : "share/simulated_events.csv")
                     .text,
                 true);
    vpmu_command_start(argv, &simulation);
    list_add(*argv, "--explain");
    if (invocation->nominal_cycles)
        list_add(*argv, "--nominal-cycles");
    if (list_count(invocation->counters) &&
        exec_counters_simulate(invocation->counters, argv, error))
        return error->code;
    list_add(*argv, "--");
    return 0;
}

int command_exec(struct invocation *invocation, struct rdpmc_error *error)
{
    const struct request *request = &invocation->request;
    const struct settings *settings = &request->settings;
    const bool is_chosen = settings->source || settings->simulation.asked_for;
    const bool has_counters = list_count(invocation->counters);
    struct source_choice source;
    text_list argv = {0};

    if (source_choose(&source, settings, error) || choose_library(invocation, error))
        return error->code;
    /* Our copies of PAPI's tools come last: they serve where the system has none. */
    if (!invocation->stock && !text_is_empty(g_getenv("PATH")))
        g_setenv("PATH", text_join(g_getenv("PATH"), ":", home_path("bin").text), true);

    if (source.starts_virtual_pmu) {
        if (start_simulation(&argv, invocation, is_chosen ? NULL : source.reason.cause, error))
            return error->code;
    } else if (has_counters && exec_counters_check(invocation->counters, error)) {
        return error->code;
    } else if (inside_emulator() && !is_chosen) {
        fputs("pmc-compare: counts are emulated, by QEMU\n", stderr);
    }
    for (size_t i = 0; i < request->operand_count; i++)
        list_add(argv, request->operands[i]);
    list_add(argv, NULL);
    scratch_remove();
    execvp(*list_items(argv), (char **)list_items(argv));

    const int status = process_explain(errno, *list_items(argv), error);
    command_complain(error);
    _exit(status == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}
