/* A call's count has three parts. The truth is what the program's instructions count in the clean
 * caches. Pollution is what they count beyond that in the caches that the API shares. The rest of
 * the reported count was made by the API's own instructions. */
#include "region_call.h"

bool error_matters(double error, double truth)
{
    return fabs(error) > MAX(AUDIT_NEGLIGIBLE_COUNT, truth * AUDIT_NEGLIGIBLE_PERCENT / 100);
}

double error_share(double error, double truth)
{
    return fabs(error) / (fabs(truth) + AUDIT_NEGLIGIBLE_COUNT);
}

static void split_count(struct judged_count *count, const struct counter_reading *begin,
                        const struct counter_reading *end)
{
    const struct modelled_event *event = count->event;
    const int64_t api =
        modelled_event_count(event, &begin->call.before.work, &end->call.after.work);

    count->program = modelled_event_count(event, &begin->call.program, &end->call.program);
    count->truth = modelled_event_count(event, &begin->call.clean, &end->call.clean);
    count->unseen = modelled_event_count(event, &begin->uncounted, &end->uncounted);

    /* The terms of a difference are read one after the other, so it has no lower limit. */
    const int64_t overhead = count->reported - count->program;
    count->is_foreign = overhead < (event->part_count == 1 ? 0 : -api) || overhead > api;
}

struct work_span {
    const struct tallies *from, *to;
};

/* The work of the API's other calls between the two. If those include readings, it also has what a
 * high-level call or a layer does after the first reading. */
static struct work_span inner_work(const struct region_call *call)
{
    const struct audit_call *begin = &call->begin->call, *end = &call->end->call;

    if (end->before.readings - begin->before.readings > 1)
        return (struct work_span){&begin->after.work, &end->before.work};
    return (struct work_span){&begin->aside, &end->aside};
}

static int64_t evicted_by_set_up(const struct region_call *call, const struct modelled_event *event)
{
    int64_t pollution = 0;

    LIST_FOR_EACH (miss, call->misses->misses) {
        if (miss->after_set_up)
            pollution += event->weights[miss->tally] * (int64_t)(miss->seen - miss->clean);
    }
    return pollution;
}

/* Each part of the API evicts about as many lines as it brings in. */
static enum audit_cause cause_in_caches(const struct region_call *call,
                                        const struct judged_count *count)
{
    const struct audit_call *begin = &call->begin->call, *end = &call->end->call;
    const uint64_t fills =
        tallies_l1d_fills(&end->after.work) - tallies_l1d_fills(&begin->before.work);
    const struct work_span inner = inner_work(call);

    if (2 * llabs(evicted_by_set_up(call, count->event)) >= llabs(count->reported - count->truth))
        return CAUSE_SET_UP;
    if (2 * (tallies_l1d_fills(inner.to) - tallies_l1d_fills(inner.from)) > fills)
        return CAUSE_NESTED;
    return 3 * (end->after.layer_fills - begin->before.layer_fills) > fills ? CAUSE_LAYER
                                                                            : CAUSE_POLLUTION;
}

static enum audit_cause cause_of(const struct region_call *call, const struct judged_count *count,
                                 bool has_foreign)
{
    const double truth = (double)count->truth;

    if (!error_matters((double)(count->reported - count->truth), truth) ||
        (count->is_foreign && call->traits & SET_OF_OTHERS))
        return CAUSE_NONE;
    if (has_foreign && call->traits & SET_MULTIPLEXED)
        return CAUSE_MULTIPLEXED;
    if (count->is_foreign)
        return call->traits & SET_HAD_REMOVAL ? CAUSE_REMOVED_EVENT : CAUSE_UNEXPLAINED;
    if (count->event->depends_on_caches)
        return cause_in_caches(call, count);

    const struct work_span inner = inner_work(call);
    return error_matters((double)modelled_event_count(count->event, inner.from, inner.to), truth)
               ? CAUSE_NESTED
               : CAUSE_OVERHEAD;
}

static bool has_truth(const struct judged_count *count)
{
    return count->event && !count->event->unavailable;
}

void region_call_judge(struct region_call *call)
{
    struct judged_count *const end = call->counts + call->event_count;
    bool has_foreign = false;

    for (struct judged_count *count = call->counts; count < end; count++) {
        /* Two counters may hold one event. */
        for (const struct judged_count *earlier = call->counts; earlier < count; earlier++)
            count->event = earlier->event == count->event ? NULL : count->event;
        if (has_truth(count))
            split_count(count, call->begin, call->end);
        has_foreign |= count->is_foreign;
    }
    for (struct judged_count *count = call->counts; count < end; count++) {
        if (has_truth(count))
            count->cause = cause_of(call, count, has_foreign);
    }
}
