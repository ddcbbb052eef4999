/* hot-array: the false misses on an array that fits L1, and the subtraction that removes them. */
#include "study.h"

#include "kernels/table.h"
#include "measure/document.h"
#include "measure/json_value.h"
#include "measure/results.h"

#include <math.h>

#define MISSES "L1D_LOAD_MISS"

static void conclude(json_t *document, const json_t *rows, const struct session *session)
{
    const json_t *worst = NULL;
    double left = 0;
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row) {
        if (isnan(number_field(row, "error_raw")))
            continue;
        left = fmax(left, fabs(number_field(row, "error_two_copies")));
        if (!worst || number_field(row, "error_raw") > number_field(worst, "error_raw"))
            worst = row;
    }
    if (!worst) {
        study_conclude(document,
                       "Without direct rdpmc there is no true count to set these against.");
        return;
    }

    const double false_misses = number_field(worst, "error_raw"),
                 pollution = number_field(worst, "pollution");
    study_conclude(
        document, "The array of %.0f bytes truly misses %g times, and %s counts %s%g more.",
        number_field(worst, "size"), number_field(worst, "reference"), text_field(worst, "method"),
        row_is_lower_bound(worst) ? "at least " : "", false_misses);
    if (false_misses > 0 && pollution > false_misses / 2)
        study_conclude(
            document,
            "The API's own loads miss %g times. The other %g are pollution: its data evicts lines "
            "of the "
            "array, and in a full set one eviction makes up to all %u ways miss in turn.",
            number_field(worst, "overhead"), pollution, session->caches.l1d.ways);
    else
        study_conclude(document,
                       "Of those, %g are the API's own and %g are pollution, so eviction is not "
                       "the main cause here.",
                       number_field(worst, "overhead"), pollution);
    study_conclude(document,
                   "Subtracting an empty block leaves an error of %g. Two-copies subtraction "
                   "leaves %g, and at most "
                   "%g for any method here.",
                   number_field(worst, "error_empty"), number_field(worst, "error_two_copies"),
                   left);
}

static int run(json_t *document, const struct session *session, struct settings settings,
               struct rdpmc_error *error)
{
    json_t *rows;

    settings_default_methods(&settings, (const char *const[]){"rdpmc", "papi-inline", "papi-rdpmc",
                                                              "papi", "papi-hl", "likwid", NULL});
    settings_default_kernel(&settings, KERNEL_HOT_LOADS);
    settings_choose_events(&settings, MISSES);

    const int status = results_of_settings(&rows, session, &settings, error);
    if (status)
        return status;
    document_add_table(document, MISSES " on hot-loads", "results", rows,
                       (const char *const[]){"method", "method", "m1", "counted", "overhead",
                                             "its own", "pollution", "pollution", "error_empty",
                                             "error after empty block", "error_two_copies",
                                             "after two-copies", NULL});
    conclude(document, rows, session);
    return results_check_any(rows, error);
}

const struct study study_hot_array = {
    .name = "hot-array",
    .question = "My array fits L1, so why does PAPI or LIKWID count hundreds of misses?",
    .run = run,
};
