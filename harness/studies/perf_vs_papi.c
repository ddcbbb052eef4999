/* perf-vs-papi: walks from perf stat's number to PAPI's, changing one thing at each step. */
#include "study.h"

#include "events/event_list.h"
#include "events/meaning.h"
#include "kernels/table.h"
#include "measure/document.h"
#include "measure/json_value.h"
#include "measure/results.h"

#include <math.h>
#include <string.h>

#define PERF_EVENT "L1-dcache-load-misses"

enum {
    AS_PERF_RUNS,
    USER_MODE,
    REGION,
    DCM,
    LDM,
    LDM_PROCESS,
    STEPS
};

static const struct step {
    const char *change, *method, *event, *scope;
    const char *figure; /* for the loop, without PAPI's own share, which would blur the events' */
    enum rdpmc_domain domain;
    uint32_t from; /* the step that it differs from in that one thing */
} steps[STEPS] = {
    [AS_PERF_RUNS] = {"none", "perf-stat", PERF_EVENT, "process", "m1", RDPMC_DOMAIN_ALL, STEPS},
    [USER_MODE] = {"domain", "perf-stat", PERF_EVENT, "process", "m1", RDPMC_DOMAIN_USER,
                   AS_PERF_RUNS},
    [REGION] = {"scope", "papi", PERF_EVENT, "loop", "two_copies", RDPMC_DOMAIN_USER, USER_MODE},
    [DCM] = {"event", "papi", "PAPI_L1_DCM", "loop", "two_copies", RDPMC_DOMAIN_USER, REGION},
    [LDM] = {"event", "papi", "PAPI_L1_LDM", "loop", "two_copies", RDPMC_DOMAIN_USER, REGION},
    [LDM_PROCESS] = {"event", "perf-stat", "PAPI_L1_LDM", "process", "m1", RDPMC_DOMAIN_USER,
                     USER_MODE},
};

/* The hardware event behind a step's name. */
static json_t *real_event(const struct plan *plan)
{
    const struct listed_event *event = &plan->events.events[0];

    if (event->part_count != 1)
        return json_string(event->part_count ? "a sum of events" : "");

    const struct term *term = &plan->events.terms[event->parts[0].term];
    const struct meaning meaning = meaning_of(term, plan->session->core);
    return json_string(meaning.name[0] ? meaning.name : term->name);
}

static int take_step(json_t *rows, const struct step *step, const struct session *session,
                     struct settings settings, struct rdpmc_error *error)
{
    json_t *row =
        json_pack("{ss ss ss ss ss}", "change", step->change, "method", step->method, "event",
                  step->event, "scope", step->scope, "domain", domain_names[step->domain]);
    struct plan plan;

    json_array_append_new(rows, row);
    if (step->domain != RDPMC_DOMAIN_USER && session->source.simulated) {
        json_object_update_new(row, json_pack("{ss ss sn}", "status", "unavailable", "reason",
                                              "the virtual PMU sees no kernel code", "count"));
        return 0;
    }
    settings.methods[0] = method_named(step->method);
    settings.method_count = 1;
    settings.domain = step->domain;
    settings_choose_events(&settings, step->event);

    const int status = plan_create(&plan, session, &settings, error);
    if (!status) {
        json_t *measured = results_measure(&plan), *result = json_array_get(measured, 0);

        json_object_update_new(
            row, json_pack("{sO sO sO sO so}", "status", json_object_get(result, "status"),
                           "reason", json_object_get(result, "reason"), "count",
                           json_object_get(result, step->figure), "size",
                           json_object_get(result, "size"), "really", real_event(&plan)));
        json_object_set_new(
            row, "lower_bound",
            json_boolean(row_is_lower_bound(result) && !strcmp(step->figure, "m1")));
        json_decref(measured);
    }
    plan_free(&plan);
    return status;
}

static double count_at(const json_t *rows, size_t step)
{
    return number_field(json_array_get(rows, step), "count");
}

/* NAN for the first step, which has no row to differ from. */
static double difference_at(const json_t *rows, size_t step)
{
    return count_at(rows, step) - count_at(rows, steps[step].from);
}

static void conclude(json_t *document, const json_t *rows)
{
    if (isnan(difference_at(rows, USER_MODE)))
        study_conclude(document, "Domain: not measured (%s).",
                       text_field(json_array_get(rows, AS_PERF_RUNS), "reason"));
    else
        study_conclude(
            document,
            "Domain: perf counts the kernel too and PAPI does not, which accounts for %.0f.",
            -difference_at(rows, USER_MODE));
    if (!isnan(difference_at(rows, REGION)))
        study_conclude(document,
                       "Scope: perf stat counts %.0f for the whole process, which also loads, "
                       "fills and warms the array, "
                       "and the loop alone has %.0f; that accounts for %.0f.",
                       count_at(rows, USER_MODE), count_at(rows, REGION),
                       -difference_at(rows, REGION));
    for (size_t step = DCM; step <= LDM; step++) {
        const char *really = text_field(json_array_get(rows, step), "really");

        if (isnan(difference_at(rows, step)))
            continue;
        study_conclude(document, "Event: %s is %s, %s, and on the loop differs by %.0f.",
                       steps[step].event, really,
                       strcmp(really, text_field(json_array_get(rows, REGION), "really"))
                           ? "another event than perf's"
                           : "the same event as perf's",
                       difference_at(rows, step));
    }
    if (!isnan(difference_at(rows, LDM_PROCESS)))
        study_conclude(document,
                       "The loop only loads. On the whole process, which also stores, PAPI_L1_LDM "
                       "differs by %.0f.",
                       difference_at(rows, LDM_PROCESS));
}

static int run(json_t *document, const struct session *session, struct settings settings,
               struct rdpmc_error *error)
{
    json_t *rows = json_array();

    settings_default_kernel(&settings, KERNEL_STREAM);
    document_add_table(document,
                       "One change at each step; the counts of the loop are by two-copies",
                       "results", rows,
                       (const char *const[]){"change", "change", "method", "method", "event",
                                             "event", "scope", "scope", "domain", "domain", "count",
                                             "count", "difference", "difference", NULL});
    for (size_t step = 0; step < STEPS; step++) {
        const int status = take_step(rows, &steps[step], session, settings, error);

        if (status)
            return status;
        json_object_set_new(json_array_get(rows, step), "difference",
                            number_value(difference_at(rows, step)));
    }
    conclude(document, rows);
    return results_check_any(rows, error);
}

const struct study study_perf_vs_papi = {
    .name = "perf-vs-papi",
    .question = "Why do perf stat's L1-dcache-load-misses, PAPI_L1_DCM and PAPI_L1_LDM disagree?",
    .run = run,
};
