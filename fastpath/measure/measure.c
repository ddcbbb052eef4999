/* papi_rdpmc_measure: from names to hardware events, and from their passes to results. */
#include "papi_component/events/parse.h"
#include "papi_component/papi/preset.h"
#include "papi_component/papi/status.h"
#include "pass.h"
#include "threads.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "rdpmc:::"
#define DEFAULT_REPETITIONS 31

_Static_assert(sizeof(papi_rdpmc_task_t) == 64 && sizeof(papi_rdpmc_result_t) == 128,
               "a new member takes the place of a reserved one");

/* A preset is a weighted sum of hardware events; any other name is one. */
struct term {
    struct rdpmc_event event;
    size_t name; /* its position among the caller's */
    int32_t weight;
};

struct measurement {
    struct measure_task task;
    uint32_t repetitions;
    const char *const *names;
    size_t name_count, term_count;
    struct rdpmc_cpu cpu;
    struct term *terms;
    struct measure_sample *samples; /* of the present pass */
    struct measure_series *sums;    /* for each name, and then one for a term */
    double (*runs)[MEASURE_RUNS];   /* of all of them */
    double *work;
    struct rdpmc_error error;
};

/* It ignores the second argument, which is in a register. */
static measure_function *as_function(void (*function)(void *))
{
    return (measure_function *)(void (*)(void))function;
}

static int check_input(struct measurement *measurement, const papi_rdpmc_task_t *task)
{
    static const papi_rdpmc_task_t blank;
    struct rdpmc_error *error = &measurement->error;

    if (!task || !task->run)
        return rdpmc_fail(error, -EINVAL, "%s is NULL", task ? "the task's run" : "the task");
    if (task->repetitions > PAPI_RDPMC_REPETITIONS_MAX)
        return rdpmc_fail(error, -EINVAL, "the task has %u repetitions; the limit is %d",
                          task->repetitions, PAPI_RDPMC_REPETITIONS_MAX);
    if (memcmp(task->reserved, blank.reserved, sizeof blank.reserved) != 0)
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL, "the task's reserved members are not 0"),
            "give it an initialiser, or use the libpapi that the program was built for");
    if (!measurement->names || !measurement->name_count)
        return rdpmc_fail(error, -EINVAL, "there are no events");
    for (size_t i = 0; i < measurement->name_count; i++) {
        if (!measurement->names[i])
            return rdpmc_fail(error, -EINVAL, "event %zu of %zu is NULL", i + 1,
                              measurement->name_count);
    }
    measurement->task =
        (struct measure_task){task->prepare ? as_function(task->prepare) : measure_nothing,
                              as_function(task->run), measure_nothing, .argument = task->argument};
    measurement->repetitions = task->repetitions ? task->repetitions : DEFAULT_REPETITIONS;
    return 0;
}

static int allocate(struct measurement *measurement)
{
    const size_t repetitions = measurement->repetitions, series = measurement->name_count + 1;

    measurement->terms = calloc(measurement->name_count, RDPMC_OPERANDS_MAX * sizeof(struct term));
    measurement->samples = calloc(repetitions, sizeof *measurement->samples);
    measurement->sums = calloc(series, sizeof *measurement->sums);
    measurement->runs = calloc(series, repetitions * sizeof *measurement->runs);
    measurement->work = calloc(repetitions, sizeof *measurement->work);
    if (!measurement->terms || !measurement->samples || !measurement->sums || !measurement->runs ||
        !measurement->work)
        return rdpmc_fail(&measurement->error, -ENOMEM, "out of memory");
    for (size_t i = 0; i < series; i++)
        measurement->sums[i] =
            (struct measure_series){&measurement->runs[i * repetitions], measurement->repetitions,
                                    .is_exact = true, .work = measurement->work};
    return 0;
}

static int add_terms(struct measurement *measurement, size_t position)
{
    const char *name = measurement->names[position];
    struct rdpmc_error *error = &measurement->error;
    struct rdpmc_operands sum;

    if (!strncmp(name, PREFIX, strlen(PREFIX)))
        name += strlen(PREFIX);
    if (rdpmc_preset_expand(&sum, name, error))
        return error->code;
    for (uint32_t i = 0; i < sum.count; i++) {
        struct term *term = &measurement->terms[measurement->term_count++];

        *term = (struct term){.name = position, .weight = sum.weights[i]};
        if (rdpmc_event_parse(&term->event, sum.names[i], measurement->cpu.core, error))
            return error->code;
        if (term->event.kind == RDPMC_EVENT_SOFTWARE || term->event.kind == RDPMC_EVENT_BARE)
            return rdpmc_advise(
                rdpmc_error_set(error, -EOPNOTSUPP, "event '%s' is %s", name,
                                term->event.kind == RDPMC_EVENT_BARE
                                    ? "a bare counter, which other tasks add to without notice"
                                    : "a software event, which rdpmc cannot read"),
                "use an event set");
    }
    return 0;
}

/* PAPI has the presets and starts libpfm4. The component may be disabled by a bad setting that does
 * not matter here, so the counters are tried anew. */
static int resolve_names(struct measurement *measurement)
{
    struct rdpmc_error *error = &measurement->error;

    rdpmc_cpu_detect(&measurement->cpu);
    if (rdpmc_access_probe(&measurement->cpu, error) != RDPMC_ACCESS_READY)
        return error->code == -ENODEV ? rdpmc_wrap(error, -EOPNOTSUPP, "%s", error->cause)
                                      : error->code;
    if (rdpmc_cpu_check_one_kind(&measurement->cpu, error))
        return error->code;

    const int code = PAPI_is_initialized() ? PAPI_OK : PAPI_library_init(PAPI_VER_CURRENT);
    if (code < 0)
        return rdpmc_fail(error, -EIO, "PAPI_library_init failed with code %d", code);
    for (size_t i = 0; i < measurement->name_count; i++) {
        if (add_terms(measurement, i))
            return error->code;
    }
    return 0;
}

/* Neither PAPI's start nor libpfm4 promises to be safe in two threads at once. */
static int resolve_names_in_turn(struct measurement *measurement)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&mutex);

    const int status = resolve_names(measurement);
    pthread_mutex_unlock(&mutex);
    return status;
}

/* Terms of different passes are paired by repetition. */
static void add_pass(const struct measurement *measurement, const struct measure_pass *pass,
                     const struct term *terms, papi_rdpmc_result_t *results)
{
    struct measure_series *series = &measurement->sums[measurement->name_count];

    for (uint32_t slot = 0; slot < pass->count; slot++) {
        const struct term *term = &terms[slot];
        struct measure_series *sum = &measurement->sums[term->name];

        measure_settle(series, pass->samples, slot, &term->event, measurement->cpu.core);
        sum->is_exact &= series->is_exact;
        sum->varies |= series->varies;
        for (uint32_t i = 0; i < sum->count; i++) {
            for (enum measure_run run = 0; run < MEASURE_RUNS; run++)
                sum->runs[i][run] += term->weight * series->runs[i][run];
        }
        if (slot == 0 || term->name != term[-1].name)
            results[term->name].discarded += pass->discarded;
        results[term->name].locked |= pass->locked;
    }
}

static int run_passes(struct measurement *measurement, papi_rdpmc_result_t *results)
{
    const struct term *next = measurement->terms, *const end = next + measurement->term_count;
    struct rdpmc_error *error = &measurement->error;

    while (next < end) {
        struct rdpmc_event events[PAPI_RDPMC_EVENTS_MAX];
        struct measure_pass pass = {&measurement->task,
                                    &measurement->cpu,
                                    events,
                                    .fence = PAPI_RDPMC_FENCE_LFENCE,
                                    .repetitions = measurement->repetitions,
                                    .samples = measurement->samples};

        for (; pass.count < PAPI_RDPMC_EVENTS_MAX && next + pass.count < end; pass.count++)
            events[pass.count] = next[pass.count].event;
        measure_pass_fit(&pass);
        if (measure_pass_run(&pass, error) == -EBUSY)
            rdpmc_error_advise(error, "a running event set of this thread holds counters too");
        if (pass.done < pass.repetitions)
            return rdpmc_wrap(error, error->code, "event '%s': %s",
                              measurement->names[next[pass.count - 1].name], error->cause);
        add_pass(measurement, &pass, next, results);
        next += pass.count;
    }
    return 0;
}

static int run_alone(struct measurement *measurement, papi_rdpmc_result_t *results)
{
    struct measure_threads threads = {.task = &measurement->task};

    measure_threads_watch(&threads);

    const int status = run_passes(measurement, results);
    if (measure_threads_check(&threads, status, &measurement->error) && !status)
        return rdpmc_advise(&measurement->error,
                            "keep the task to one thread, as with OMP_NUM_THREADS=1");
    return status;
}

static void estimate(const struct measure_series *sum, const char *name,
                     papi_rdpmc_result_t *result)
{
    struct measure_figures figures = measure_figures_of(sum);

    measure_refuse_negative(&figures);
    if (isnan(figures.first.value + figures.steady.value + figures.mean.value))
        rdpmc_error_set(&rdpmc_last_error, -ERANGE, "event '%s': %s", name, MEASURE_NEGATIVE);
    result->count = figures.first.value;
    result->steady = figures.steady.value;
    result->count_interval = figures.first.interval;
    result->steady_interval = figures.steady.interval;
    result->samples = sum->count;
    result->mean = figures.mean.value;
    result->max = figures.max;
    result->varies = sum->varies;
}

int papi_rdpmc_measure(const papi_rdpmc_task_t *task, const char *const *events, size_t count,
                       papi_rdpmc_result_t *results)
{
    struct measurement measurement = {.names = events, .name_count = count};

    if (!results)
        return rdpmc_papi_code(rdpmc_fail(&rdpmc_last_error, -EINVAL, "the results are NULL"));
    for (size_t i = 0; i < count; i++)
        results[i] =
            (papi_rdpmc_result_t){NAN, NAN, {NAN, NAN}, {NAN, NAN}, .mean = NAN, .max = NAN};

    int status = check_input(&measurement, task);
    if (!status)
        status = allocate(&measurement);
    if (!status)
        status = resolve_names_in_turn(&measurement);
    if (!status)
        status = run_alone(&measurement, results);
    for (size_t i = 0; !status && i < count; i++)
        estimate(&measurement.sums[i], events[i], &results[i]);
    free(measurement.terms);
    free(measurement.samples);
    free(measurement.sums);
    free(measurement.runs);
    free(measurement.work);
    if (status)
        rdpmc_last_error = measurement.error;
    return rdpmc_papi_code(status);
}
