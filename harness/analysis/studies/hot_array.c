/* hot-array: the false misses on an array that fits L1, and what removes them. */
#include "study.h"

#include "kernels/table.h"
#include "machine/home.h"
#include "measure/results.h"

#define MISSES "L1D_LOAD_MISS"
#define STOCK_PAPI_WORKER "worker-papi"

/* clang-format off */
static const struct schema columns = SCHEMA(run_row,
    FIELD(run_row, method, .title = "method"),
    FIGURE("m1", M1, .title = "counted", .bounded = true),
    FIGURE("overhead", OVERHEAD, .title = "its own", .bounded = true),
    FIGURE("pollution", POLLUTION, .title = "pollution", .bounded = true),
    FIGURE("error_empty", ERROR_EMPTY, .title = "error after empty block", .bounded = true),
    FIGURE("error_two_copies", ERROR_TWO_COPIES, .title = "after two-copies"));
/* clang-format on */

static void conclude(struct result *result, run_rows rows, const struct session *session)
{
    const struct run_row *worst = NULL;
    double left = 0;

    LIST_FOR_EACH (row, rows) {
        if (isnan(row->figures[QUANTITY_ERROR_RAW]))
            continue;
        left = fmax(left, fabs(row->figures[QUANTITY_ERROR_TWO_COPIES]));
        if (!worst || row->figures[QUANTITY_ERROR_RAW] > worst->figures[QUANTITY_ERROR_RAW])
            worst = row;
    }
    if (!worst) {
        result_conclude(result,
                        "Without direct rdpmc there is no true count to compare these with.");
        return;
    }

    const double false_misses = worst->figures[QUANTITY_ERROR_RAW],
                 pollution = worst->figures[QUANTITY_POLLUTION];
    result_conclude(result,
                    "The array of %.0f bytes truly misses %g times, and %s counts %s%g more.",
                    worst->size, worst->figures[QUANTITY_REFERENCE], worst->method,
                    worst->lower_bound ? "at least " : "", false_misses);
    if (false_misses > 0 && pollution > false_misses / 2)
        result_conclude(
            result,
            "The API's own loads miss %g times. The other %g are pollution: its data evicts lines "
            "of the array, and in a full set one eviction makes up to all %u ways miss in turn.",
            worst->figures[QUANTITY_OVERHEAD], pollution, session->caches.l1d.ways);
    else
        result_conclude(result,
                        "Of those, %g are the API's own and %g are pollution, so eviction is not "
                        "the main cause here.",
                        worst->figures[QUANTITY_OVERHEAD], pollution);
    result_conclude(result,
                    "Subtracting an empty block leaves an error of %g. Two-copies subtraction "
                    "leaves %g, and at most %g for any method here.",
                    worst->figures[QUANTITY_ERROR_EMPTY], worst->figures[QUANTITY_ERROR_TWO_COPIES],
                    left);
}

/* The same binary that gave the rows of stock PAPI, with the front preloaded. */
static int measure_drop_in(run_rows *cured, run_rows rows, const struct session *session,
                           struct settings settings, struct rdpmc_error *error)
{
    const struct session changed = session_in_drop_in_mode(session);

    settings.method_count = 0;
    LIST_FOR_EACH (row, rows) {
        const struct method_entry *method = method_named(row->method);

        if (row->status == STATUS_OK && text_equal(method->worker, STOCK_PAPI_WORKER))
            settings.methods[settings.method_count++] = method;
    }
    return settings.method_count ? results_of_settings(cured, &changed, &settings, error) : 0;
}

/* NULL unless its error was measured. */
static const struct run_row *row_of(run_rows rows, const char *method)
{
    LIST_FOR_EACH (row, rows) {
        if (text_equal(row->method, method) && !isnan(row->figures[QUANTITY_ERROR_RAW]))
            return row;
    }
    return NULL;
}

static const char *false_misses_of(const struct run_row *row)
{
    return text_printf("%s%g", row->lower_bound ? "at least " : "",
                       row->figures[QUANTITY_ERROR_RAW]);
}

static void conclude_on_cure(struct result *result, run_rows rows, run_rows cured)
{
    const struct run_row *inlined = row_of(rows, "papi-inline");
    text_list changes LIST_AUTO = {0};

    LIST_FOR_EACH (row, rows) {
        const struct run_row *after = row_of(cured, row->method);

        if (after)
            list_add(changes, text_printf("%s from %s to %s", row->method, false_misses_of(row),
                                          false_misses_of(after)));
    }
    if (list_count(changes))
        result_conclude(
            result, "With no change to the program, 'exec --drop-in' takes the false misses of %s.",
            text_list_join(changes, ", "));
    if (inlined)
        result_conclude(result, "The inline reader of papi_rdpmc.h leaves %s.",
                        false_misses_of(inlined));
}

static int run(struct result *result, const struct session *session, struct settings settings,
               struct rdpmc_error *error)
{
    run_rows rows, cured = {0};

    settings_default_methods(&settings,
                             (const char *const[]){"rdpmc", "papi-inline", "papi-rdpmc", "papi",
                                                   "papi-accum", "papi-hl", "likwid", NULL});
    settings_default_kernel(&settings, KERNEL_HOT_LOADS);
    settings_choose_events(&settings, MISSES);

    int status = results_of_settings(&rows, session, &settings, error);
    if (status)
        return status;
    result_add_listing(result, MISSES " on hot-loads", "results", &run_row_schema, rows, &columns);
    status = measure_drop_in(&cured, rows, session, settings, error);
    if (status)
        return status;
    if (list_count(cured))
        result_add_listing(result, "The same program in drop-in mode", "drop_in", &run_row_schema,
                           cured, &columns);
    conclude(result, rows, session);
    conclude_on_cure(result, rows, cured);
    return results_check_any(rows, error);
}

STUDY(.name = "hot-array",
      .question = "My array fits L1, so why does PAPI or LIKWID count hundreds of misses?",
      .run = run);
