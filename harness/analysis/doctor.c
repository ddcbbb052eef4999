/* doctor: checks the machine, tries each method, and ends with a known-answer count. */
#include "analysis.h"

#include "kernels/table.h"
#include "machine_checks.h"
#include "measure/describe.h"
#include "measure/results.h"

#include <errno.h>

#define TRIAL_EVENT "INSTRUCTIONS" /* the one event that is exact on every CPU */
#define TRIAL_REPS 3

struct readiness {
    const char *method, *status, *detail, *remedy;
};

struct known_answer {
    const char *method, *kernel, *event, *verdict;
    double expected, counted;
    enum source source;
};

/* clang-format off */
static const struct schema check_schema = SCHEMA(check,
    FIELD_AS("check", check, name, .title = "check"),
    FIELD(check, status, .names = check_status_names, .title = "status"),
    FIELD(check, detail, .title = "detail"),
    FIELD(check, remedy, .title = "remedy", .is_command = true));

static const struct schema readiness_schema = SCHEMA(readiness,
    FIELD(readiness, method, .title = "method"),
    FIELD(readiness, status, .title = "status"),
    FIELD(readiness, detail, .title = "detail"),
    FIELD(readiness, remedy, .title = "remedy", .is_command = true));

static const struct schema known_answer_schema = SCHEMA(known_answer,
    FIELD(known_answer, method, .title = "method"),
    FIELD(known_answer, kernel, .title = "kernel"),
    FIELD(known_answer, event, .title = "event"),
    FIELD(known_answer, expected, .title = "expected"),
    FIELD(known_answer, counted, .title = "counted"),
    FIELD(known_answer, verdict, .title = "verdict"),
    FIELD(known_answer, source, .names = source_names, .title = "source"));
/* clang-format on */

static void add_known_answer(struct result *result, const struct run_row *row)
{
    LIST(struct known_answer) rows = {0};

    list_add(rows, {row->method, row->kernel, row->event,
                    row->figures[QUANTITY_ERROR_TWO_COPIES] == 0 ? "exact" : "differs",
                    row->figures[QUANTITY_EXPECTED], row->figures[QUANTITY_TWO_COPIES],
                    result->origin.source});
    result_add_listing(result, "Known-answer count", "known_answer", &known_answer_schema, rows,
                       &known_answer_schema);
}

/* Without rows, `failure` holds for every method. Returns how many are ready. */
static uint32_t add_methods(struct result *result, const struct settings *settings, run_rows rows,
                            struct reason failure)
{
    const char *where = result->origin.simulated  ? "on the virtual PMU"
                        : result->origin.emulated ? "on an emulated PMU"
                                                  : "on the hardware";
    LIST(struct readiness) methods = {0};
    const struct run_row *example = NULL;
    uint32_t ready = 0;

    for (uint32_t i = 0; i < settings->method_count; i++) {
        const struct run_row *row = list_count(rows) ? &list_items(rows)[i] : NULL;
        const struct reason reason = row ? row->reason : failure;

        list_add(methods,
                 {settings->methods[i]->name, reason.message ? "not ready" : "ready",
                  reason.message ? reason.detail : where, reason.message ? reason.command : ""});
        if (!reason.message && ready++ == 0)
            example = row;
    }
    result_add_listing(result, "Methods", "methods", &readiness_schema, methods, &readiness_schema);
    if (example)
        add_known_answer(result, example);
    return ready;
}

static void conclude(struct result *result, check_list checks, uint32_t ready, uint32_t tried)
{
    const char *problems = "";

    LIST_FOR_EACH (check, checks) {
        if (check->status == CHECK_PROBLEM)
            problems = text_join(problems, ", ", check->name);
    }
    result_conclude(result, "%u of %u methods are ready%s. %s%s.", ready, tried,
                    result->origin.simulated  ? ", with simulated counts"
                    : result->origin.emulated ? ", with emulated counts"
                                              : "",
                    *problems ? "Problems: " : "No check found a problem", problems);
}

int analyse_doctor(struct result *result, struct request *request, struct rdpmc_error *error)
{
    struct settings *settings = &request->settings;
    struct session *session = &request->session;
    check_list checks = {0};
    run_rows rows = {0};

    settings_default_methods(settings, NULL);
    settings_default_kernel(settings, KERNEL_HOT_LOADS);
    settings_choose_events(settings, TRIAL_EVENT);
    settings->reps = TRIAL_REPS;
    result->title = "Can this machine count?";
    describe_session(result, session, settings);
    check_machine(&checks, session, &result->versions);

    int status = session_choose_source(session, settings, error);
    describe_source(result, session);
    if (!status) {
        check_reference_window(&checks, session, settings);
        status = results_of_settings(&rows, session, settings, error);
    }
    result_add_listing(result, "Checks", "results", &check_schema, checks, &check_schema);
    if (status == -EINVAL)
        return status;

    const uint32_t ready = add_methods(result, settings, rows, reason_of(error));
    conclude(result, checks, ready, settings->method_count);
    run_rows_free(&rows);
    return ready ? 0 : rdpmc_fail(error, -ENODATA, "no method is ready");
}
