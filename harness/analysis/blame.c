/* blame: which functions ran inside a method's empty window, and which lines they touched. */
#include "analysis.h"

#include "kernels/table.h"
#include "machine/hypervisor.h"
#include "measure/describe.h"
#include "measure/results.h"
#include "trace.h"

#include <errno.h>

static int check_settings(struct settings *settings, struct rdpmc_error *error)
{
    if (settings->source == SOURCE_HARDWARE || inside_virtual_pmu())
        return rdpmc_fail(
            error, -EINVAL,
            "blame follows single instructions, so it must start the virtual PMU itself");
    settings->source = SOURCE_VIRTUAL;
    settings_default_kernel(settings, KERNEL_EMPTY);
    if (settings->kernel_count + (settings->kernel_file != NULL) > 1)
        return rdpmc_fail(error, -EINVAL, "blame takes one kernel");
    /* Only then is the median one of the samples. */
    if (settings->reps && settings->reps % 2 == 0)
        settings->reps++;
    return 0;
}

static int trace_window(struct result *result, const struct plan *plan, struct rdpmc_error *error)
{
    const struct listed_event *event = event_list_find(&plan->events, RDPMC_INSTRUCTIONS);

    if (!event)
        return rdpmc_fail(error, -EINVAL, "blame needs INSTRUCTIONS among the events");

    run_rows rows = results_measure(plan);
    const struct run_row *row = &list_items(rows)[event - list_items(plan->events.events)];
    result->method = row->method;
    result->m0 = row->figures[QUANTITY_M0];

    const int status = row->status == STATUS_OK
                           ? trace_sum(result, plan->session->blame_file, error)
                           : results_refuse(row->reason, error);
    run_rows_free(&rows);
    return status;
}

int analyse_blame(struct result *result, struct request *request, struct rdpmc_error *error)
{
    struct session *session = &request->session;
    struct plan plan;

    if (check_settings(&request->settings, error) ||
        session_choose_source(session, &request->settings, error))
        return error->code;
    rdpmc_error_set(&session->source.reason, 0,
                    "only the virtual PMU can follow single instructions");

    int status = plan_create(&plan, session, &request->settings, error);
    if (!status) {
        session->blame_file = text_printf("%s/traces", session->scratch);
        describe_plan(result, &plan);
        status = trace_window(result, &plan, error);
    }
    plan_free(&plan);
    return status;
}
