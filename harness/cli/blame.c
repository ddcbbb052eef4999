/* blame: which functions ran inside a method's empty window, and which lines they touched. */
#include "command.h"
#include "values.h"

#include "kernels/table.h"
#include "machine/hypervisor.h"
#include "measure/document.h"
#include "measure/json_value.h"
#include "measure/results.h"
#include "measure/trace.h"

#include <errno.h>
#include <string.h>

static int choose_method(struct settings *settings, const char *name, struct rdpmc_error *error)
{
    uint32_t position;

    if (value_choice(name, method_names(), &position, error))
        return rdpmc_fail(error, -EINVAL, "the method %s", error->text);
    settings->methods[0] = &method_catalog[position];
    settings->method_count = 1;
    return 0;
}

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

static int trace_window(json_t *document, const struct plan *plan, struct rdpmc_error *error)
{
    const struct listed_event *event = event_list_find(&plan->events, RDPMC_INSTRUCTIONS);

    if (!event)
        return rdpmc_fail(error, -EINVAL, "blame needs INSTRUCTIONS among the events");

    json_t *rows = results_measure(plan);
    const json_t *row = row_find(rows, NULL, NULL, event->label);
    FILE *traces = fopen(plan->session->blame_file, "re");
    int status;

    json_object_set(document, "method", json_object_get(row, "method"));
    json_object_set(document, "m0", json_object_get(row, "m0"));
    if (!row_is_ok(row))
        status =
            rdpmc_fail(error, -EIO, "nothing could be measured: %s", text_field(row, "reason"));
    else if (!traces)
        status = rdpmc_fail(error, -EIO, "the virtual PMU left no trace: %s", strerror(errno));
    else
        status = trace_summarise(document, traces, (uint64_t)number_field(row, "m0"), error);
    if (traces)
        fclose(traces);
    json_decref(rows);
    return status;
}

static int run(struct invocation *invocation, struct rdpmc_error *error)
{
    struct settings *settings = &invocation->settings;
    struct session *session = &invocation->session;
    static struct path traces;
    struct plan plan;
    int status = choose_method(settings, invocation->operands[0], error);

    if (!status)
        status = check_settings(settings, error);
    if (!status)
        status = session_choose_source(session, settings, error);
    if (status)
        return status;
    rdpmc_error_format(&session->source.reason,
                       "only the virtual PMU can follow single instructions");
    status = plan_create(&plan, session, settings, error);
    if (!status) {
        snprintf(traces.text, sizeof traces.text, "%s/traces", session->scratch);
        session->blame_file = traces.text;
        document_describe_session(invocation->document, session);
        document_describe_plan(invocation->document, &plan);
        status = trace_window(invocation->document, &plan, error);
    }
    plan_free(&plan);
    return status;
}

const struct command command_blame = {
    .name = "blame",
    .operands = "METHOD",
    .summary = "Name the functions that run inside a method's window",
    .examples = "  pmc-compare blame papi-hl\n"
                "  pmc-compare blame likwid --events INSTRUCTIONS\n",
    .options = OPTIONS_OF_RUN,
    .operands_min = 1,
    .operands_max = 1,
    .run = run,
};
