/* Medians for the figures, and totals for the misses. */
#include "call_sums.h"

struct event_sums *call_sums_of(const struct call_sums *sums, const struct modelled_event *event)
{
    LIST_FOR_EACH (own, sums->events) {
        if (own->event == event)
            return own;
    }
    return NULL;
}

static struct event_sums *sums_for(struct call_sums *sums, const struct modelled_event *event)
{
    struct event_sums *known = call_sums_of(sums, event);

    return known ? known : list_add(sums->events, {.event = event});
}

static void add_misses(struct event_sums *sums, const struct miss_table *misses)
{
    LIST_FOR_EACH (miss, misses->misses) {
        const uint64_t weight = (uint64_t)sums->event->weights[miss->tally];

        if (weight)
            miss_table_add(&sums->misses, &(struct audit_miss){miss->code, miss->datum,
                                                               .has_symbol = miss->has_symbol,
                                                               .seen = weight * miss->seen,
                                                               .clean = weight * miss->clean});
    }
}

static void add_count(struct event_sums *sums, const struct judged_count *count, bool is_first)
{
    median_add(&sums->of[AUDIT_REPORTED], count->reported, 0);
    median_add(&sums->of[AUDIT_TRUE], count->truth, 0);
    median_add(&sums->of[AUDIT_OVERHEAD], count->reported - count->program, 0);
    median_add(&sums->of[AUDIT_POLLUTION], count->program - count->truth, 0);
    if (count->cause)
        median_add(&sums->wrong[count->cause], count->truth, count->reported);
    sums->foreign_calls += count->is_foreign;
    sums->wrong_first_calls += count->cause && is_first;
    sums->unseen += (double)count->unseen;
}

void call_sums_add(struct call_sums *sums, const struct region_call *call, bool is_first)
{
    for (enum tally tally = 0; tally < TALLY_FIRST_OF_CACHES; tally++)
        sums->work.of[tally] +=
            call->end->call.program.of[tally] - call->begin->call.program.of[tally];
    median_add(&sums->syscalls, (int64_t)call->syscalls, 0);
    sums->traits |= call->traits;
    for (const struct judged_count *count = call->counts; count < call->counts + call->event_count;
         count++) {
        if (!count->event)
            continue;

        struct event_sums *own = sums_for(sums, count->event);
        add_count(own, count, is_first);
        if (count->event->counts_misses && !count->event->unavailable)
            add_misses(own, call->misses);
        if (count->cause == CAUSE_SET_UP && !sums->set_up)
            sums->set_up = call->set_up;
    }
}

void call_sums_merge(struct call_sums *sums, const struct call_sums *other)
{
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
        sums->work.of[tally] += other->work.of[tally];
    median_merge(&sums->syscalls, &other->syscalls);
    sums->traits |= other->traits;
    sums->set_up = sums->set_up ? sums->set_up : other->set_up;
    LIST_FOR_EACH (more, other->events) {
        struct event_sums *own = sums_for(sums, more->event);

        for (enum audit_figure figure = 0; figure < AUDIT_FIGURES; figure++)
            median_merge(&own->of[figure], &more->of[figure]);
        for (enum audit_cause cause = 0; cause < AUDIT_CAUSES; cause++)
            median_merge(&own->wrong[cause], &more->wrong[cause]);
        own->foreign_calls += more->foreign_calls;
        own->wrong_first_calls += more->wrong_first_calls;
        own->unseen += more->unseen;
        miss_table_merge(&own->misses, &more->misses);
    }
}

void call_sums_free(struct call_sums *sums)
{
    LIST_FOR_EACH (own, sums->events) {
        for (enum audit_figure figure = 0; figure < AUDIT_FIGURES; figure++)
            median_free(&own->of[figure]);
        for (enum audit_cause cause = 0; cause < AUDIT_CAUSES; cause++)
            median_free(&own->wrong[cause]);
        miss_table_free(&own->misses);
    }
    list_free(sums->events);
    median_free(&sums->syscalls);
    *sums = (struct call_sums){0};
}
