/* doctor: checks the machine, tries each method, and ends with a known-answer count. */
#include "command.h"

#include "kernels/table.h"
#include "machine/hypervisor.h"
#include "measure/checkup.h"
#include "measure/document.h"
#include "measure/json_value.h"
#include "measure/results.h"

#include <errno.h>
#include <string.h>

#define TRIAL_EVENT "INSTRUCTIONS" /* the one event that is exact on every CPU */
#define TRIAL_REPS 3

static json_t *method_row(const char *method, const json_t *result, const char *failure,
                          bool simulated)
{
    const bool ready = result && row_is_ok(result);
    json_t *row = json_pack("{ss ss}", "method", method, "status", ready ? "ready" : "not ready");
    const char *where = simulated           ? "on the virtual PMU"
                        : inside_emulator() ? "on an emulated PMU"
                                            : "on the hardware";

    checkup_set_cause(row, ready ? where : result ? text_field(result, "reason") : failure);
    return row;
}

static json_t *known_answer_row(const json_t *result, bool simulated)
{
    const double error = number_field(result, "error_two_copies");

    return json_pack(
        "{sO sO sO sO sO ss ss}", "method", json_object_get(result, "method"), "kernel",
        json_object_get(result, "kernel"), "event", json_object_get(result, "event"), "expected",
        json_object_get(result, "expected"), "counted", json_object_get(result, "two_copies"),
        "verdict", error == 0 ? "exact" : "differs", "source", simulated ? "virtual" : "hardware");
}

static json_t *conclude(const json_t *checks, uint32_t ready, uint32_t tried, bool simulated)
{
    struct rdpmc_error problems = {""};
    json_t *row;
    size_t i;

    json_array_foreach (checks, i, row) {
        if (!strcmp(text_field(row, "status"), "problem"))
            rdpmc_error_format(&problems, "%s%s%s", problems.text, problems.text[0] ? ", " : "",
                               text_field(row, "check"));
    }
    return json_sprintf("%u of %u methods are ready%s. %s%s.", ready, tried,
                        simulated           ? ", with simulated counts"
                        : inside_emulator() ? ", with emulated counts"
                                            : "",
                        problems.text[0] ? "Problems: " : "No check found a problem",
                        problems.text);
}

static int report_methods(json_t *document, const struct settings *settings, const json_t *results,
                          const char *failure, bool simulated)
{
    json_t *methods = json_array(), *known = json_array();
    uint32_t ready = 0;

    for (uint32_t i = 0; i < settings->method_count; i++) {
        const json_t *result = json_array_get(results, i);

        json_array_append_new(methods,
                              method_row(settings->methods[i]->name, result, failure, simulated));
        if (result && row_is_ok(result) && ready++ == 0)
            json_array_append_new(known, known_answer_row(result, simulated));
    }
    json_object_set_new(
        document, "finding",
        conclude(json_object_get(document, "results"), ready, settings->method_count, simulated));
    document_add_table(document, "Methods", "methods", methods,
                       (const char *const[]){"method", "method", "status", "status", "detail",
                                             "detail", "remedy", "remedy", NULL});
    if (ready)
        document_add_table(document, "Known-answer count", "known_answer", json_incref(known),
                           (const char *const[]){"method", "method", "kernel", "kernel", "event",
                                                 "event", "expected", "expected", "counted",
                                                 "counted", "verdict", "verdict", "source",
                                                 "source", NULL});
    json_decref(known);
    return ready ? 0 : -ENODATA;
}

static int run(struct invocation *invocation, struct rdpmc_error *error)
{
    struct settings *settings = &invocation->settings;
    struct session *session = &invocation->session;
    json_t *document = invocation->document, *checks = json_array(), *results = NULL;

    settings_default_methods(settings, NULL);
    settings_default_kernel(settings, KERNEL_HOT_LOADS);
    settings_choose_events(settings, TRIAL_EVENT);
    settings->reps = TRIAL_REPS;
    json_object_set_new(document, "title", json_string("Can this machine count?"));
    document_describe_session(document, session);
    document_describe_settings(document, settings);
    checkup_machine(checks, session, json_object_get(document, "versions"));
    document_add_table(document, "Checks", "results", checks,
                       (const char *const[]){"check", "check", "status", "status", "detail",
                                             "detail", "remedy", "remedy", NULL});

    int status = session_choose_source(session, settings, error);
    document_describe_source(document, session);
    if (!status) {
        checkup_reference(checks, session, settings);
        status = results_of_settings(&results, session, settings, error);
    }
    if (status != -EINVAL)
        status =
            report_methods(document, settings, results, error->text, session->source.simulated);
    json_decref(results);
    return status == -ENODATA ? rdpmc_fail(error, status, "no method is ready") : status;
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = "Check what works on this machine, and say how to mend the rest",
    .examples = "  pmc-compare doctor\n"
                "  sudo pmc-compare doctor --source hardware\n",
    .options = OPTIONS_OUTPUT | OPTIONS_WORKERS | OPTIONS_SOURCE,
    .run = run,
};
