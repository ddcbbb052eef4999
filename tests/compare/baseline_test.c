/* The gate on counts from hardware, which have noise. */
#include "runner.h"

#include "analysis/analysis.h"
#include "analysis/baseline.h"

#include <errno.h>

static struct rdpmc_error verdict;

static struct result *counted(double count, double margin, double steady)
{
    struct result *result = result_new(RESULT_COUNT);
    struct count_row *row = list_add(result->counts, {0});

    result->path = "base.json";
    result->origin.source = SOURCE_HARDWARE;
    result->host.cpu = "one CPU";
    result->options.fail_above = 5;
    schema_clear(&count_row_schema, row);
    row->kernel = "k";
    row->event = "CYCLES";
    row->size = 64;
    row->counts[RUN_FIRST] = count;
    row->counts[RUN_STEADY] = steady;
    row->ci.counts[RUN_FIRST] = (struct interval){count - margin, count + margin};
    row->ci.counts[RUN_STEADY] = (struct interval){steady - margin, steady + margin};
    return result;
}

/* Frees both. */
static enum gate judged(struct result *baseline, struct result *result)
{
    verdict = (struct rdpmc_error){0};
    baseline_compare(result, baseline, &verdict);

    const enum gate gate = list_items(result->counts)->gate;
    CU_ASSERT((list_count(result->warnings) > 0) ==
              (gate == GATE_WITHIN_NOISE || gate == GATE_NOT_JUDGED));
    result_free(baseline);
    result_free(result);
    return gate;
}

static void trips_only_outside_the_noise(void)
{
    /* The baseline may be 1,020, and 5% more is 1,071. */
    CU_ASSERT(judged(counted(1000, 20, 500), counted(1050, 20, 500)) == GATE_PASSED);
    CU_ASSERT(judged(counted(1000, 20, 500), counted(1091, 20, 500)) == GATE_WITHIN_NOISE &&
              !verdict.code);
    CU_ASSERT(judged(counted(1000, 20, 500), counted(1092, 20, 500)) == GATE_GREW &&
              verdict.code == ERROR_GREW);
    CU_ASSERT(judged(counted(0, 1, 0), counted(2, 1, 0)) == GATE_WITHIN_NOISE);
    CU_ASSERT(judged(counted(0, 0, 0), counted(1, 0, 0)) == GATE_GREW);
    CU_ASSERT(judged(counted(-100, 0, 0), counted(-96, 0, 0)) == GATE_PASSED);
}

static void the_steady_state_counts_too(void)
{
    CU_ASSERT(judged(counted(1000, 0, 500), counted(1000, 0, 600)) == GATE_GREW &&
              strstr(verdict.cause, "in the steady state from 500 to 600 (+20%)"));
}

static void what_cannot_be_judged_does_not_pass(void)
{
    CU_ASSERT(judged(counted(1000, NAN, 500), counted(2000, 1, 500)) == GATE_NOT_JUDGED &&
              verdict.code == -ENODATA);
    CU_ASSERT(judged(counted(1000, 1, 500), counted(1000, 1, NAN)) == GATE_NOT_JUDGED);
}

static void another_cpu_is_refused(void)
{
    struct result *baseline = counted(1, 0, 1), *result = counted(1, 0, 1);

    CU_ASSERT(baseline_check(baseline, result, &verdict) == 0);
    result->host.cpu = "another";
    CU_ASSERT(baseline_check(baseline, result, &verdict) == -EINVAL &&
              strstr(verdict.cause, "its CPU is one CPU, not another"));
    result->origin.emulated = true;
    CU_ASSERT(baseline_check(baseline, result, &verdict) == -EINVAL &&
              strstr(verdict.cause, "its source"));
    result_free(baseline);
    result_free(result);
}

const CU_TestInfo unit_cases[] = {
    {"the gate trips only outside the noise, and says what lies within",
     trips_only_outside_the_noise},
    {"the steady state is judged too", the_steady_state_counts_too},
    {"what cannot be judged does not pass", what_cannot_be_judged_does_not_pass},
    {"a baseline from another CPU, or from an emulator, is refused", another_cpu_is_refused},
    CU_TEST_INFO_NULL,
};
