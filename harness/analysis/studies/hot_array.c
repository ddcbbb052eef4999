/* hot-array: the false misses on an array that fits L1, and the subtraction that removes them. */
#include "study.h"

#include "kernels/table.h"
#include "measure/results.h"

#define MISSES "L1D_LOAD_MISS"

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
                        "Without direct rdpmc there is no true count to set these against.");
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

static int run(struct result *result, const struct session *session, struct settings settings,
               struct rdpmc_error *error)
{
    run_rows rows;

    settings_default_methods(&settings, (const char *const[]){"rdpmc", "papi-inline", "papi-rdpmc",
                                                              "papi", "papi-hl", "likwid", NULL});
    settings_default_kernel(&settings, KERNEL_HOT_LOADS);
    settings_choose_events(&settings, MISSES);

    const int status = results_of_settings(&rows, session, &settings, error);
    if (status)
        return status;
    result_add_listing(result, MISSES " on hot-loads", "results", &run_row_schema, rows, &columns);
    conclude(result, rows, session);
    return results_check_any(rows, error);
}

STUDY(.name = "hot-array",
      .question = "My array fits L1, so why does PAPI or LIKWID count hundreds of misses?",
      .run = run);
