/* perf-vs-papi: walks from perf stat's number to PAPI's, changing one thing at each step. */
#include "study.h"

#include "events/event_list.h"
#include "events/meaning.h"
#include "kernels/table.h"
#include "measure/results.h"

#define PERF_EVENT "L1-dcache-load-misses"
/* Beyond any L1 and within any last level, so that the levels' events differ. */
#define ARRAY_BYTES (1 << 20)

enum {
    AS_PERF_RUNS,
    USER_MODE,
    REGION,
    DCM,
    LDM,
    LDM_PROCESS,
    CACHE_MISSES,
    STEPS
};

static const struct step {
    const char *change, *method, *event, *scope;
    enum quantity figure; /* for the loop, without PAPI's own share, which would blur the events' */
    enum rdpmc_domain domain;
    uint32_t from; /* the step that it differs from in that one thing */
} steps[STEPS] = {
    [AS_PERF_RUNS] = {"none", "perf-stat", PERF_EVENT, "process", QUANTITY_M1, RDPMC_DOMAIN_ALL,
                      STEPS},
    [USER_MODE] = {"domain", "perf-stat", PERF_EVENT, "process", QUANTITY_M1, RDPMC_DOMAIN_USER,
                   AS_PERF_RUNS},
    [REGION] = {"scope", "papi", PERF_EVENT, "loop", QUANTITY_TWO_COPIES, RDPMC_DOMAIN_USER,
                USER_MODE},
    [DCM] = {"event", "papi", "PAPI_L1_DCM", "loop", QUANTITY_TWO_COPIES, RDPMC_DOMAIN_USER,
             REGION},
    [LDM] = {"event", "papi", "PAPI_L1_LDM", "loop", QUANTITY_TWO_COPIES, RDPMC_DOMAIN_USER,
             REGION},
    [LDM_PROCESS] = {"event", "perf-stat", "PAPI_L1_LDM", "process", QUANTITY_M1, RDPMC_DOMAIN_USER,
                     USER_MODE},
    [CACHE_MISSES] = {"event", "papi", "cache-misses", "loop", QUANTITY_TWO_COPIES,
                      RDPMC_DOMAIN_USER, REGION},
};

struct step_row {
    const char *change, *method, *event, *scope, *domain, *reason, *really;
    double count, size, difference;
    enum status status;
    bool lower_bound;
};

/* clang-format off */
static const struct schema step_row_schema = SCHEMA(step_row,
    FIELD(step_row, change, .title = "change"),
    FIELD(step_row, method, .title = "method"),
    FIELD(step_row, event, .title = "event"),
    FIELD(step_row, scope, .title = "scope"),
    FIELD(step_row, domain, .title = "domain"),
    FIELD(step_row, status, .names = status_names),
    FIELD(step_row, reason),
    FIELD(step_row, count, .title = "count", .bounded = true),
    FIELD(step_row, difference, .title = "difference"),
    FIELD(step_row, size),
    FIELD(step_row, really),
    FIELD(step_row, lower_bound));
/* clang-format on */

/* The hardware event behind a step's name. */
static const char *real_event(const struct plan *plan)
{
    const struct listed_event *event = list_items(plan->events.events);

    if (event->part_count != 1)
        return event->part_count ? "a sum of events" : "";

    const struct term *term = event_term(&plan->events, event, 0);
    const struct meaning meaning = meaning_of(term, plan->session->core);
    return text_keep(meaning.name[0] ? meaning.name : term->name);
}

static int take_step(struct step_row *row, const struct step *step, const struct session *session,
                     struct settings settings, struct rdpmc_error *error)
{
    struct plan plan;

    *row = (struct step_row){step->change,
                             step->method,
                             step->event,
                             step->scope,
                             domain_names[step->domain],
                             .status = STATUS_UNAVAILABLE,
                             .count = NAN,
                             .size = NAN};
    if (step->domain != RDPMC_DOMAIN_USER && session->source.simulated) {
        row->reason = "the virtual PMU sees no kernel code";
        return 0;
    }
    settings_choose_method(&settings, method_named(step->method));
    settings_choose_events(&settings, step->event);
    settings.domain = step->domain;

    const int status = plan_create(&plan, session, &settings, error);
    if (!status) {
        run_rows rows = results_measure(&plan);
        const struct run_row *measured = list_items(rows);

        row->status = measured->status;
        row->reason = measured->reason.message;
        row->count = measured->figures[step->figure];
        row->size = measured->size;
        row->really = real_event(&plan);
        row->lower_bound = run_row_is_bounded(measured, step->figure);
        run_rows_free(&rows);
    }
    plan_free(&plan);
    return status;
}

static const char *count_of(const struct step_row *row)
{
    return text_after(row->lower_bound ? "at least " : "", text_number(row->count));
}

/* The answer: the gap between the two tools' figures, and its largest part. */
static void conclude_on_gap(struct result *result, const struct step_row *rows)
{
    static const char *const causes[] = {
        [USER_MODE] = "perf stat counts the kernel too, and PAPI only user mode",
        [REGION] = "perf stat counts the whole process, and PAPI only the code between its calls",
        [DCM] = "the two names stand for different hardware events"};
    const struct step_row *perf = &rows[isnan(rows[AS_PERF_RUNS].count) ? USER_MODE : AS_PERF_RUNS];
    text_list parts LIST_AUTO = {0};
    uint32_t largest = REGION;

    if (isnan(rows[REGION].difference)) {
        result_conclude(result, "The two tools cannot be compared here: %s.",
                        rows[rows[USER_MODE].reason ? USER_MODE : REGION].reason);
        return;
    }
    for (uint32_t step = USER_MODE; step <= DCM; step++) {
        if (fabs(rows[step].difference) > fabs(rows[largest].difference))
            largest = step;
        if (!isnan(rows[step].difference))
            list_add(parts, text_printf("%s for the %s", text_number(0 - rows[step].difference),
                                        rows[step].change));
    }

    const struct step_row *papi = &rows[isnan(rows[DCM].count) ? REGION : DCM];
    result_conclude(result, "Mostly because %s.", causes[largest]);
    result_conclude(result,
                    "Around one loop, perf stat gives %s for " PERF_EVENT
                    " and PAPI gives %s for %s; the gap is %s.",
                    count_of(perf), count_of(papi), papi->event, text_list_join(parts, ", "));
}

static void conclude(struct result *result, const struct step_row *rows)
{
    const struct step_row *loads = &rows[LDM], *deepest = &rows[CACHE_MISSES];

    conclude_on_gap(result, rows);
    if (!isnan(deepest->difference))
        result_conclude(result,
                        "cache-misses is not an L1 event: it is %s, and gives %s on the same loop.",
                        deepest->really, count_of(deepest));
    if (!isnan(loads->difference) && !isnan(rows[LDM_PROCESS].difference))
        result_conclude(result,
                        "PAPI_L1_LDM is %s, %s perf's %s: it differs by %s on the loop, which only "
                        "loads, and by %s on the process, which also stores.",
                        loads->really,
                        text_equal(loads->really, rows[REGION].really) ? "the same as" : "not",
                        rows[REGION].really, text_number(loads->difference),
                        text_number(rows[LDM_PROCESS].difference));
    if (isnan(rows[AS_PERF_RUNS].count) && !isnan(rows[USER_MODE].count))
        result_conclude(result,
                        "By default perf stat also counts the kernel, which was not measured: %s.",
                        rows[AS_PERF_RUNS].reason);
}

static int run(struct result *result, const struct session *session, struct settings settings,
               struct rdpmc_error *error)
{
    LIST(struct step_row) listed = {0};
    struct step_row rows[STEPS];
    bool any = false;

    settings_default_kernel(&settings, KERNEL_STREAM);
    if (!settings.size)
        settings.size = ARRAY_BYTES;
    for (size_t i = 0; i < STEPS; i++) {
        if (take_step(&rows[i], &steps[i], session, settings, error))
            return error->code;
        rows[i].difference = i == AS_PERF_RUNS ? NAN : rows[i].count - rows[steps[i].from].count;
        any |= rows[i].status == STATUS_OK;
    }
    for (size_t i = 0; i < STEPS; i++)
        list_add(listed, rows[i]);
    result_add_listing(result, "One change at each step; the counts of the loop are by two-copies",
                       "results", &step_row_schema, listed, &step_row_schema);
    conclude(result, rows);
    return any ? 0 : results_refuse(reason_in_words(rows[USER_MODE].reason), error);
}

STUDY(.name = "perf-vs-papi",
      .question = "Why do perf stat's L1-dcache-load-misses and cache-misses, PAPI_L1_DCM and "
                  "PAPI_L1_LDM disagree?",
      .run = run);
