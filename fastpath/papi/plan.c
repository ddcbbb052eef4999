/* Decides whether the front can serve a set. A set of the perf_event component gets a group of its
 * own, with the events that PAPI would open; one of the rdpmc component lends its own. */
#include "plan.h"

#include "drop_in.h"
#include "encoding.h"
#include "papi_component/events/formula.h"
#include "parking.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* PAPI keeps its own descriptors, so the front takes at most this part of the process's limit. */
#define DESCRIPTORS_DIVISOR 8

#define decline(error, cause) rdpmc_fail(error, -EOPNOTSUPP, cause)

/* Its first members are the same from PAPI 5.6 on, and later versions have added kilobytes. */
union roomy_info {
    PAPI_event_info_t known;
    char room[128 << 10];
};

struct planner {
    int set;
    struct served_set *served;
    struct rdpmc_cpu cpu;
    struct rdpmc_event events[RDPMC_GROUP_MAX]; /* of the set's own counters */
    union roomy_info info;
    struct rdpmc_error *error;
};

static uint64_t own_descriptors;

enum hot_kind plan_kind_of_component(int component)
{
    const PAPI_component_info_t *info = behind()->get_component_info(component);

    if (info && !strcmp(info->name, "perf_event"))
        return HOT_PERF_EVENT;
    return info && !strcmp(info->name, "rdpmc") ? HOT_RDPMC : HOT_OTHER_KIND;
}

static int check_options(int set, const struct hot_set *hot, struct rdpmc_error *error)
{
    PAPI_option_t inherit = {.inherit.eventset = set}, granularity = {.granularity.eventset = set};
    int state = 0;

    behind()->state(set, &state);
    if (state & PAPI_MULTIPLEXING)
        return decline(error, "it is multiplexed");
    if (state & (PAPI_OVERFLOWING | PAPI_PROFILING))
        return decline(error, "it samples");
    if (behind()->num_events(set) > RDPMC_GROUP_MAX)
        return decline(error, "it has more than 16 events");
    if (state != PAPI_STOPPED || behind()->get_opt(PAPI_GRANUL, &granularity) != PAPI_OK ||
        (hot->kind == HOT_PERF_EVENT && granularity.granularity.granularity != PAPI_GRN_THR))
        return decline(error, "it is attached to another task or to a CPU");
    if (behind()->get_opt(PAPI_INHERIT, &inherit) != PAPI_OK || inherit.inherit.inherit)
        return decline(error, "it is inherited by children");
    if (hot->kind == HOT_PERF_EVENT && hot->filled_by != papi_rdpmc_thread())
        return decline(error, "it counts the thread that added its events, and another started it");
    return 0;
}

/* Names that mean the same share a counter. */
static int add_own_term(struct planner *planner, const char *name, int32_t weight, uint32_t value)
{
    struct served_set *served = planner->served;
    struct rdpmc_set *counters = served->counters;
    struct rdpmc_event event;
    uint32_t counter = 0;

    if (encoding_parse(&event, name, counters->domain, &planner->cpu, planner->error))
        return planner->error->code;
    while (counter < counters->count && !rdpmc_event_equals(&event, &planner->events[counter]))
        counter++;
    if (counter == RDPMC_GROUP_MAX)
        return decline(planner->error, "it has more than 16 events");
    if (counter == counters->count) {
        planner->events[counter] = event;
        counters->names[counter] = served->names[counter] = strdup(name);
        if (!served->names[counters->count++])
            return decline(planner->error, "out of memory");
    }
    return rdpmc_sums_add_term(&served->sums, value, counter, weight)
               ? 0
               : decline(planner->error, "one of its derived events has too large a weight");
}

static int add_term(struct planner *planner, int native, const char *name, int32_t weight,
                    uint32_t value)
{
    struct served_set *served = planner->served;

    if (served->counters == &served->own_counters)
        return add_own_term(planner, name, weight, value);
    return behind_component_terms(planner->set, native, weight, value, &served->sums)
               ? 0
               : decline(planner->error, "the component does not have one of its events");
}

/* Presets and user-defined events both have the bit of presets. */
static int add_event(struct planner *planner, int code, uint32_t value)
{
    PAPI_event_info_t *info = &planner->info.known;
    int32_t weights[RDPMC_OPERANDS_MAX];

    if (behind()->get_event_info(code, info) != PAPI_OK)
        return decline(planner->error, "PAPI does not describe one of its events");
    if (!(code & PAPI_PRESET_MASK))
        return add_term(planner, code, info->symbol, 1, value);
    if (info->count > RDPMC_OPERANDS_MAX ||
        !rdpmc_formula_weights(info->derived, info->postfix, weights))
        return decline(planner->error, "one of its derived events is not a sum");
    for (uint32_t i = 0; i < info->count; i++) {
        if (weights[i] && add_term(planner, (int)info->code[i], info->name[i], weights[i], value))
            return planner->error->code;
    }
    return 0;
}

static int prepare_own_counters(struct planner *planner)
{
    struct rdpmc_set *counters = planner->served->counters = &planner->served->own_counters;
    PAPI_option_t option = {.domain.eventset = planner->set};

    rdpmc_set_init(counters, encoding_parse);
    rdpmc_cpu_detect(&planner->cpu);
    behind()->get_opt(PAPI_DOMAIN, &option);
    counters->domain = (option.domain.domain & PAPI_DOM_USER ? RDPMC_DOMAIN_USER : 0) |
                       (option.domain.domain & PAPI_DOM_KERNEL ? RDPMC_DOMAIN_KERNEL : 0);
    return rdpmc_cpu_check_one_kind(&planner->cpu, planner->error);
}

static int add_events(struct planner *planner, struct hot_set *hot)
{
    int codes[RDPMC_GROUP_MAX], count = RDPMC_GROUP_MAX;
    int status = planner->served->counters ? 0 : prepare_own_counters(planner);

    if (behind()->list_events(planner->set, codes, &count) != PAPI_OK)
        return decline(planner->error, "PAPI does not list its events");
    hot->event_count = (uint8_t)count;
    for (int i = 0; !status && i < count; i++)
        status = add_event(planner, codes[i], (uint32_t)i);
    return status || planner->served->counters->count
               ? status
               : decline(planner->error, "it needs no counter");
}

/* plan_drop gives them back, whatever the answer. */
static bool claim_descriptors(uint32_t count)
{
    const uint64_t claimed = __atomic_add_fetch(&own_descriptors, count, __ATOMIC_RELAXED);
    struct rlimit limit;

    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && claimed <= limit.rlim_cur / DESCRIPTORS_DIVISOR;
}

static int make(int set, struct hot_set *hot, struct rdpmc_error *error)
{
    struct rdpmc_set *lent = behind_component_counters(set);

    if (!lent && (hot->kind != HOT_PERF_EVENT || !drop_in_is_on()))
        return decline(error, "it belongs to another component than perf_event");
    if (check_options(set, hot, error))
        return error->code;

    struct planner *planner = calloc(1, sizeof *planner);
    hot->served = planner ? aligned_alloc(LINE_BYTES, sizeof *hot->served) : NULL;
    if (!hot->served) {
        free(planner);
        return decline(error, "out of memory");
    }
    *hot->served = (struct served_set){.counters = lent};
    planner->set = set;
    planner->served = hot->served;
    planner->error = error;

    const int status = add_events(planner, hot);
    free(planner);
    rdpmc_set_move_reader(hot->served->counters, &hot->reader);
    if (!lent && !claim_descriptors(hot->served->counters->count) && !status)
        return decline(error, "its events would take too many file descriptors; raise 'ulimit -n'");
    return status;
}

void plan_make(int set, struct hot_set *hot, struct rdpmc_error *error)
{
    const int status = make(set, hot, error);

    if (status)
        plan_drop(hot);
    hot->mode = status ? HOT_PASSED_ON : HOT_STOPPED;
}

void plan_drop(struct hot_set *hot)
{
    struct served_set *served = hot->served;

    parking_release(hot);
    hot->mode = HOT_UNKNOWN;
    hot->served = NULL;
    if (!served)
        return;
    if (served->counters == &served->own_counters) {
        __atomic_sub_fetch(&own_descriptors, served->counters->count, __ATOMIC_RELAXED);
        rdpmc_set_release(served->counters);
    } else if (served->counters->state != RDPMC_STOPPED) {
        rdpmc_set_stop(served->counters);
    }
    rdpmc_set_move_reader(served->counters, NULL);
    for (uint32_t i = 0; i < RDPMC_GROUP_MAX; i++)
        free(served->names[i]);
    free(served);
}
