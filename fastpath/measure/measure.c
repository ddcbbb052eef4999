/* papi_rdpmc_measure: from names to hardware events, and from their passes to results. */
#include "estimate.h"
#include "papi_component/events/parse.h"
#include "papi_component/papi/preset.h"
#include "papi_component/papi/status.h"
#include "pass.h"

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
    papi_rdpmc_task_t task;
    const char *const *names;
    size_t name_count, term_count;
    struct rdpmc_cpu cpu;
    struct term *terms;
    struct measure_sample *samples; /* of the present pass */
    double *sums;                   /* by name, copies and repetition */
    double *work;
    struct rdpmc_error error;
};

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
    measurement->task = *task;
    if (!task->repetitions)
        measurement->task.repetitions = DEFAULT_REPETITIONS;
    return 0;
}

static int allocate(struct measurement *measurement)
{
    const size_t repetitions = measurement->task.repetitions;

    measurement->terms = calloc(measurement->name_count, RDPMC_OPERANDS_MAX * sizeof(struct term));
    measurement->samples = calloc(repetitions, sizeof(struct measure_sample));
    measurement->sums = calloc(measurement->name_count, COPY_COUNTS * repetitions * sizeof(double));
    measurement->work = calloc(repetitions, sizeof(double));
    return measurement->terms && measurement->samples && measurement->sums && measurement->work
               ? 0
               : rdpmc_fail(&measurement->error, -ENOMEM, "out of memory");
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

static double *sums_of(const struct measurement *measurement, size_t name, uint32_t copies)
{
    return &measurement->sums[(name * COPY_COUNTS + copies) * measurement->task.repetitions];
}

/* Terms of different passes are paired by repetition. */
static void add_pass(const struct measurement *measurement, const struct measure_pass *pass,
                     const struct term *terms, papi_rdpmc_result_t *results)
{
    for (uint32_t slot = 0; slot < pass->count; slot++) {
        const struct term *term = &terms[slot];

        for (uint32_t copies = 0; copies < COPY_COUNTS; copies++) {
            double *sums = sums_of(measurement, term->name, copies);

            for (uint32_t i = 0; i < measurement->task.repetitions; i++)
                sums[i] += term->weight * (double)pass->samples[i].counts[copies][slot];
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
        struct measure_pass pass = {.events = events, .samples = measurement->samples};

        for (; pass.count < PAPI_RDPMC_EVENTS_MAX && next + pass.count < end; pass.count++)
            events[pass.count] = next[pass.count].event;
        if (measure_pass_run(&pass, &measurement->cpu, &measurement->task, error))
            return rdpmc_wrap(error, error->code, "event '%s': %s",
                              measurement->names[next[pass.count - 1].name], error->cause);
        add_pass(measurement, &pass, next, results);
        next += pass.count;
    }
    return 0;
}

static void estimate(const struct measurement *measurement, size_t name,
                     papi_rdpmc_result_t *result)
{
    const double *none = sums_of(measurement, name, 0), *one = sums_of(measurement, name, 1),
                 *two = sums_of(measurement, name, 2);

    result->samples = measurement->task.repetitions;
    result->count =
        measure_estimate(one, none, result->samples, measurement->work, &result->count_interval);
    result->steady =
        measure_estimate(two, one, result->samples, measurement->work, &result->steady_interval);
}

int papi_rdpmc_measure(const papi_rdpmc_task_t *task, const char *const *events, size_t count,
                       papi_rdpmc_result_t *results)
{
    struct measurement measurement = {.names = events, .name_count = count};

    if (!results)
        return rdpmc_papi_code(rdpmc_fail(&rdpmc_last_error, -EINVAL, "the results are NULL"));
    for (size_t i = 0; i < count; i++)
        results[i] = (papi_rdpmc_result_t){NAN, NAN, {NAN, NAN}, .steady_interval = {NAN, NAN}};

    int status = check_input(&measurement, task);
    if (!status)
        status = allocate(&measurement);
    if (!status)
        status = resolve_names_in_turn(&measurement);
    if (!status)
        status = run_passes(&measurement, results);
    for (size_t i = 0; !status && i < count; i++)
        estimate(&measurement, i, &results[i]);
    free(measurement.terms);
    free(measurement.samples);
    free(measurement.sums);
    free(measurement.work);
    if (status)
        rdpmc_last_error = measurement.error;
    return rdpmc_papi_code(status);
}
