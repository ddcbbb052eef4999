/* run: every kernel through every method, with the error tables. */
#include "command.h"

#include "measure/call_timing.h"
#include "measure/document.h"
#include "measure/results.h"

/* A simulation cannot see the kernel, which on some machines does most of the damage. */
static void add_real_figures(json_t *document, const struct plan *plan)
{
    json_t *timing = json_object();
    struct rdpmc_error error;

    if (call_timing_measure(timing, plan->session, &plan->settings, true, &error) == 0)
        json_object_set(document, "timing", timing);
    else
        document_add_note(document, json_string(error.text));
    json_decref(timing);
}

static bool is_default_run_without_pmu(const struct invocation *invocation)
{
    const struct settings *settings = &invocation->settings;
    struct rdpmc_error ignored;

    return invocation->session.source.starts_virtual_pmu && !settings->method_count &&
           !settings->kernel_count && !settings->kernel_file &&
           source_probe_hardware(&ignored) > RDPMC_ACCESS_NO_RDPMC;
}

static int run(struct invocation *invocation, struct rdpmc_error *error)
{
    int status = session_choose_source(&invocation->session, &invocation->settings, error);
    json_t *document = invocation->document;
    struct plan plan;

    if (status)
        return status;
    status = plan_create(&plan, &invocation->session, &invocation->settings, error);
    if (!status) {
        json_t *rows = results_measure(&plan);

        document_describe_session(document, &invocation->session);
        document_describe_plan(document, &plan);
        json_object_set_new(document, "results", rows);
        status = results_check_any(rows, error);
    }
    if (!status && is_default_run_without_pmu(invocation))
        add_real_figures(document, &plan);
    plan_free(&plan);
    return status;
}

const struct command command_run = {
    .name = "run",
    .summary = "Show how wrong each way of reading counters is, and why",
    .examples = "  pmc-compare\n"
                "  pmc-compare --methods rdpmc,papi,likwid --kernels hot-loads --size 16K\n"
                "  pmc-compare --kernel-file mine.c --events 'LOADS,LOADS - L1D_LOAD_HIT'\n"
                "  pmc-compare --output report.html\n",
    .options = OPTIONS_OF_RUN,
    .run = run,
};
