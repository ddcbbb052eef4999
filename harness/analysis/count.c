/* count: what the user's kernels count, beside each other or against a baseline. */
#include "analysis.h"

#include "baseline.h"
#include "kernels/table.h"
#include "measure/counts.h"
#include "measure/describe.h"
#include "measure/reference.h"
#include "measure/results.h"
#include "measure/worker_run.h"

#include <errno.h>

#define KERNELS_MAX 100

struct own_kernel {
    struct kernel_source source;
    struct user_kernel built;
};

typedef LIST(struct own_kernel) own_kernels;

/* Files that share a stem go by their paths. */
static int name_kernels(own_kernels *own, struct rdpmc_error *error)
{
    text_list names LIST_AUTO = {0};

    LIST_FOR_EACH (kernel, *own) {
        const char *name = user_kernel_name(&kernel->source);
        bool shared = false;

        LIST_FOR_EACH (other, *own)
            shared |= other != kernel && text_equal(name, user_kernel_name(&other->source));
        kernel->built.name = shared && !kernel->source.is_snippet ? kernel->source.text : name;
        if (text_list_has(names, kernel->built.name))
            return rdpmc_fail(error, -EINVAL, "the kernel %.200s is given twice",
                              kernel->built.name);
        list_add(names, kernel->built.name);
    }
    return 0;
}

static int list_own_kernels(own_kernels *own, const struct request *request,
                            struct rdpmc_error *error)
{
    for (size_t i = 0; i < request->operand_count; i++)
        list_add(*own, {.source = {request->operands[i], false}});
    LIST_FOR_EACH (source, request->kernel_sources)
        list_add(*own, {.source = *source});
    if (list_count(*own) > KERNELS_MAX)
        return rdpmc_fail(error, -EINVAL, "count takes at most %d kernels", KERNELS_MAX);
    if (!list_count(*own) && !request->settings.kernel_count)
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "there is nothing to count"),
                            "name a kernel file, or give --asm 'CODE'");
    return name_kernels(own, error);
}

static int check_request(const struct request *request, struct rdpmc_error *error)
{
    const struct settings *settings = &request->settings;

    if (settings->method_count > 1 ||
        (settings->method_count && settings->methods[0] != method_reference()))
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "count reads by direct rdpmc only"),
                            "use 'run' to compare methods");
    if (request->limits && !request->baseline)
        return rdpmc_fail(error, -EINVAL, "--fail-above needs --baseline");
    return 0;
}

/* Without intervals, noise cannot be told from growth. */
static int check_intervals(const struct result *result, const struct result *baseline,
                           struct rdpmc_error *error)
{
    const double reps = fmin(result->options.reps, baseline->options.reps);

    if (!result->options.limits || result->origin.simulated || isnan(reps) ||
        measure_interval_rank((uint32_t)CLAMP(reps, 0, REPS_MAX)))
        return 0;
    return rdpmc_advise(
        rdpmc_error_set(error, -EINVAL, "%g repetitions give no interval to judge noise by", reps),
        "on hardware, --fail-above needs --reps 6 or more, in the baseline too");
}

/* The plan has the events, and takes the user's kernels in turn. */
static int plan_events(struct plan *plan, const struct request *request, size_t own_count,
                       struct rdpmc_error *error)
{
    struct settings settings = request->settings;

    settings.kernel_file = NULL;
    settings_choose_method(&settings, method_reference());
    settings_default_kernel(&settings, KERNEL_EMPTY);
    if (plan_create(plan, &request->session, &settings, error))
        return error->code;
    plan->kernel_count = request->settings.kernel_count;

    const size_t rows = (own_count + plan->kernel_count) * list_count(plan->events.events);
    return rows > RESULT_ROWS_MAX
               ? rdpmc_fail(error, -EINVAL, "that makes %zu rows, and the limit is %d", rows,
                            RESULT_ROWS_MAX)
               : 0;
}

static int measure(struct result *result, const struct plan *plan, own_kernels own,
                   struct rdpmc_error *error)
{
    struct plan one = *plan;

    /* All are built before any is measured, so that a mistake shows at once. */
    LIST_FOR_EACH (kernel, own) {
        if (user_kernel_prepare(&kernel->built, plan->session, &kernel->source,
                                plan->settings.cflags, NULL, error))
            return error->code;
    }
    one.kernels[0] = job_kernel_for(plan->session, &plan->settings, KERNEL_USER);
    one.kernel_count = 1;
    LIST_FOR_EACH (kernel, own) {
        one.user_kernel = kernel->built;
        counts_measure(&result->counts, &one,
                       kernel->source.is_snippet ? NULL : kernel->source.text);
    }
    counts_measure(&result->counts, plan, NULL);
    reference_check_plan(plan);

    list_free(result->options.kernels);
    LIST_FOR_EACH (row, result->counts)
        list_add(result->options.kernels, row->kernel);
    text_list_distinct(&result->options.kernels);
    LIST_FOR_EACH (row, result->counts) {
        if (row->status == STATUS_OK)
            return 0;
    }
    return results_refuse(list_items(result->counts)->reason, error);
}

static void divide_by_first_kernel(count_rows rows, size_t events)
{
    for (size_t event = 0; event < events; event++) {
        for (size_t i = event; i < list_count(rows); i += events)
            count_row_divide(&list_items(rows)[i], &list_items(rows)[event]);
    }
}

static int load_baseline(struct result **baseline, limit_list *limits, struct result *result,
                         struct rdpmc_error *error)
{
    struct options *options = &result->options;

    return baseline_parse_limits(limits, options, result, error) ||
                   result_load(baseline, options->baseline, false, error) ||
                   baseline_check(*baseline, result, error) ||
                   check_intervals(result, *baseline, error)
               ? error->code
               : 0;
}

static int count(struct result *result, struct request *request, own_kernels own,
                 struct rdpmc_error *error)
{
    limit_list limits LIST_AUTO = {0};
    struct result *baseline = NULL;
    struct plan plan;
    int status = plan_events(&plan, request, list_count(own), error);

    if (!status) {
        describe_plan(result, &plan);
        result->options.baseline = request->baseline;
        result->options.limits = request->limits;
        status = request->baseline ? load_baseline(&baseline, &limits, result, error) : 0;
    }
    if (!status)
        status = measure(result, &plan, own, error);
    if (!status && baseline)
        baseline_compare(result, baseline,
                         (struct gated_rows){result->counts, baseline->counts, count_places},
                         limits, &request->verdict);
    else if (!status)
        divide_by_first_kernel(result->counts, list_count(plan.events.events));
    result_free(baseline);
    plan_free(&plan);
    return status;
}

int analyse_count(struct result *result, struct request *request, struct rdpmc_error *error)
{
    struct simulation *simulation = &request->settings.simulation;
    own_kernels own LIST_AUTO = {0};

    /* A baseline must hold on any host. */
    simulation->usual_caches = simulation->usual_caches ? simulation->usual_caches : CACHES_FIXED;
    return check_request(request, error) || list_own_kernels(&own, request, error) ||
                   session_choose_source(&request->session, &request->settings, error)
               ? error->code
               : count(result, request, own, error);
}
