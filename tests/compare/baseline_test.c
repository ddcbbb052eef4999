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
static enum gate judged_by(const char *limit, struct result *baseline, struct result *result)
{
    limit_list limits LIST_AUTO = {0};

    verdict = (struct rdpmc_error){0};
    list_add(result->events, {.name = "CYCLES"});
    CU_ASSERT(limits_parse(&limits, limit, result, &verdict) == 0);
    result->options.limits = limit;
    baseline_compare(result, baseline,
                     (struct gated_rows){result->counts, baseline->counts, count_places}, limits,
                     &verdict);

    const enum gate gate = list_items(result->counts)->gate;
    CU_ASSERT((list_count(result->warnings) > 0) ==
              (gate == GATE_WITHIN_NOISE || gate == GATE_NOT_JUDGED));
    result_free(baseline);
    result_free(result);
    return gate;
}

static enum gate judged(struct result *baseline, struct result *result)
{
    return judged_by("5%", baseline, result);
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

static void floors_and_absolute_limits(void)
{
    /* The baseline may be 980, and 5% less is 931. */
    CU_ASSERT(judged_by("CYCLES=-5%", counted(1000, 20, 500), counted(5000, 20, 500)) ==
              GATE_PASSED);
    CU_ASSERT(judged_by("CYCLES=-5%", counted(1000, 20, 500), counted(911, 20, 500)) ==
              GATE_WITHIN_NOISE);
    CU_ASSERT(judged_by("CYCLES=-5%", counted(1000, 20, 500), counted(910, 20, 500)) == GATE_FELL &&
              verdict.code == ERROR_GREW && strstr(verdict.cause, "from 1,000 to 910 (-9%)"));
    CU_ASSERT(judged_by("0%,CYCLES=100", counted(0, 5, 0), counted(110, 5, 0)) ==
              GATE_WITHIN_NOISE);
    CU_ASSERT(judged_by("0%,CYCLES=100", counted(0, 5, 0), counted(111, 5, 0)) == GATE_GREW);
}

/* Of 24 repetitions of an event that counts `usual`, but `slow` in every `period`th run. */
static struct result *with_slow_runs(enum rdpmc_alias alias, int64_t usual, int64_t slow,
                                     uint32_t period)
{
    enum {
        COUNT = 24
    };
    const struct rdpmc_core *core = rdpmc_core_named("skylake");
    struct measure_sample samples[COUNT];
    double runs[COUNT][MEASURE_RUNS], work[COUNT];
    struct measure_series series = {runs, COUNT, .work = work};

    for (uint32_t call = 0; call < COUNT * MEASURE_RUNS; call++)
        samples[call / MEASURE_RUNS].counts[call % MEASURE_RUNS][0] =
            call % period == 1 ? slow : usual;
    measure_settle(&series, samples, 0,
                   &(struct rdpmc_event){.config = core->aliases[alias].config}, core);

    const struct measure_figures figures = measure_figures_of(&series);
    struct result *result = counted(figures.first.value, 0, figures.steady.value);
    struct count_row *row = list_items(result->counts);
    row->counts[RUN_MEAN] = figures.mean.value;
    row->ci.counts[RUN_MEAN] =
        (struct interval){figures.mean.interval.low, figures.mean.interval.high};
    return result;
}

static void slow_calls_and_interrupts(void)
{
    const enum rdpmc_alias exact = RDPMC_INSTRUCTIONS, misses = RDPMC_L1D_LOAD_MISS;

    /* No interrupt adds a million instructions, so one such call in 72 is enough. */
    CU_ASSERT(judged(with_slow_runs(exact, 2000, 2000, 72),
                     with_slow_runs(exact, 2000, 1002000, 72)) == GATE_GREW &&
              strstr(verdict.cause, "in the mean from 2,000 to 15,889"));
    /* The same kernel may meet one slow call more. */
    CU_ASSERT(judged(with_slow_runs(exact, 2000, 1002000, 11),
                     with_slow_runs(exact, 2000, 1002000, 10)) == GATE_WITHIN_NOISE);
    CU_ASSERT(judged(with_slow_runs(misses, 0, 0, 72), with_slow_runs(misses, 0, 400, 72)) ==
              GATE_WITHIN_NOISE);
    CU_ASSERT(judged(with_slow_runs(misses, 0, 0, 8), with_slow_runs(misses, 0, 400, 8)) ==
                  GATE_GREW &&
              strstr(verdict.cause, "in the mean from 0 to 50"));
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
    {"a count that must not fall, and an absolute limit, allow for noise too",
     floors_and_absolute_limits},
    {"rare slow calls trip the gate by the mean, and an interrupt does not",
     slow_calls_and_interrupts},
    {"what cannot be judged does not pass", what_cannot_be_judged_does_not_pass},
    {"a baseline from another CPU, or from an emulator, is refused", another_cpu_is_refused},
    CU_TEST_INFO_NULL,
};
