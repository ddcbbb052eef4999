/* Counts the loads and stores of an empty window of direct rdpmc, and times the instruction. */
#include "reference.h"

#include "collect.h"
#include "kernels/table.h"
#include "machine/counter_use.h"
#include "statistics.h"
#include "timing/tsc.h"

#include <inttypes.h>

/* The last two fill the group, so that the window is the one that four events get. */
#define CHECK_EVENTS "LOADS,STORES,INSTRUCTIONS,BRANCHES"
#define CHECK_REPS 7

#define TIMED_READS 200
/* A CPU takes some tens of cycles; the way to a hypervisor and back takes a thousand or more. */
#define TRAP_TICKS_MIN 400

/* The median m0 of an alias; or NAN, and the reason. */
static double count_in_empty_window(const struct plan *plan, const struct collected *all,
                                    enum rdpmc_alias alias, struct reason *reason)
{
    const struct listed_event *event = event_list_find(&plan->events, alias);
    double counts[CHECK_REPS];
    uint32_t count = 0;

    *reason = event ? plan_refusal(plan, event)
                    : reason_in_words(
                          text_printf("this core has no event for %s", rdpmc_aliases[alias].name));
    if (!event || reason->message)
        return NAN;

    const uint32_t term = event->parts[0].term;
    const struct collected *collected = &all[plan->placements[term].pass];
    *reason = collected->unavailable;
    LIST_FOR_EACH (sample, collected->samples)
        counts[count++] = (double)sample->counts[0][plan_slot(plan, term)];
    return count ? statistics_median(counts, count) : NAN;
}

static void measure(struct reference_check *check, const struct plan *plan)
{
    struct collected *all = collect_method(plan, method_reference());
    const double loads = count_in_empty_window(plan, all, RDPMC_LOADS, &check->finding);
    const double stores =
        isnan(loads) ? NAN : count_in_empty_window(plan, all, RDPMC_STORES, &check->finding);

    if (!isnan(stores)) {
        check->state = loads || stores ? REFERENCE_TOUCHES_MEMORY : REFERENCE_CLEAN;
        check->finding = reason_in_words(
            text_printf("an empty rdpmc window counts %g loads and %g stores", loads, stores));
    }
    collect_free(plan, all);
}

static void warn(const struct session *session, const char *cause)
{
    warning_add(session->warnings,
                text_printf("The reference is disturbed: %s. The rdpmc rows, and the errors "
                            "taken against them, may hold false misses.",
                            cause));
}

const struct reference_check *reference_check(const struct session *session,
                                              const struct settings *settings)
{
    static struct reference_check check;
    struct settings empty = default_settings;
    struct rdpmc_error error;
    struct plan plan;

    if (check.finding.message)
        return &check;
    settings_choose_method(&empty, method_reference());
    empty.group = settings->group;
    empty.reps = CHECK_REPS;
    /* Without a fence, a real CPU counts accesses from around the window. */
    if (settings->fence != PAPI_RDPMC_FENCE_NONE)
        empty.fence = settings->fence;
    settings_default_kernel(&empty, KERNEL_EMPTY);
    settings_choose_events(&empty, CHECK_EVENTS);
    if (plan_create(&plan, session, &empty, &error) == 0)
        measure(&check, &plan);
    else
        check.finding = reason_of(&error);
    plan_free(&plan);
    if (check.state == REFERENCE_TOUCHES_MEMORY)
        warn(session, text_printf("%s, where there should be none", check.finding.message));
    return &check;
}

/* The least of many tries, since an interrupt only adds. */
static uint64_t time_rdpmc(void)
{
    uint64_t with = UINT64_MAX, without = UINT64_MAX;

    for (uint32_t i = 0; i < TIMED_READS; i++) {
        const uint64_t start = tsc_read(), middle = tsc_read();

        papi_rdpmc_raw(0);

        const uint64_t end = tsc_read();
        without = middle - start < without ? middle - start : without;
        with = end - middle < with ? end - middle : with;
    }
    return with > without ? with - without : 0;
}

const struct rdpmc_cost *reference_check_trap(const struct session *session)
{
    static struct rdpmc_cost cost;
    struct rdpmc_group group;
    struct rdpmc_cpu cpu;

    if (cost.measured || session->source.simulated)
        return &cost;
    rdpmc_cpu_detect(&cpu);
    if (!counter_use_permit_rdpmc(&group, &cpu))
        return &cost;

    const uint64_t ticks = time_rdpmc();
    rdpmc_group_close(&group);
    cost = (struct rdpmc_cost){true, ticks >= TRAP_TICKS_MIN, ticks};
    if (cost.traps)
        warn(session, text_printf("rdpmc takes %" PRIu64 " TSC ticks, so it traps to a hypervisor, "
                                  "whose code runs through the same L1",
                                  ticks));
    return &cost;
}

/* Counting would overwrite a bare counter, and add windows to a trace. */
void reference_check_plan(const struct plan *plan)
{
    reference_check_trap(plan->session);
    LIST_FOR_EACH (term, plan->events.terms) {
        if (term->event.kind == RDPMC_EVENT_BARE)
            return;
    }
    if (!plan->session->blame_file)
        reference_check(plan->session, &plan->settings);
}
