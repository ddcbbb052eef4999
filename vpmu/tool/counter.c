/* Counters count up from a negative value, and interrupt when they pass zero. */
#include "counter.h"

#include "bank.h"
#include "random.h"

#define PERIOD_MAX ((int64_t)(COUNTER_MASK >> 1))
#define OVERFLOW_PERIOD_MIN 1000
#define OVERFLOW_PERIOD_MAX 5000
#define PREEMPT_OFFSET_RANGE (UINT64_C(1) << 40)

union user_page *counter_page(const struct event *event)
{
    return &machine.pages[event - machine.events];
}

static uint32_t ecx_of(uint32_t counter)
{
    return counter < GENERAL_COUNTERS ? counter : ECX_FIXED | (counter - GENERAL_COUNTERS);
}

static uint64_t uncollected(const struct event *event)
{
    return event->counter == NO_COUNTER ? 0 : (event->raw - event->previous) & COUNTER_MASK;
}

/* An event leaves its counter while its task sleeps. Only another task can see that, so the model
 * spares a task the change in the pages that it opened itself, until another thread has run. */
static bool is_seen_asleep(const struct event *event)
{
    const struct task *task = event->task;

    return task->in_syscall && (task->gave_way || event->owner_tid != task->tid);
}

void counter_publish(const struct event *event)
{
    volatile struct perf_event_mmap_page *page = &counter_page(event)->fields;
    const bool readable = !machine_has_fault(FAULT_NO_RDPMC);
    const bool indexed = readable && event->counter != NO_COUNTER && !is_seen_asleep(event);

    if (!event->has_page)
        return;
    page->lock++;
    page->index = indexed ? ecx_of(event->counter) + 1 : 0;
    page->offset = (int64_t)(event->own.count + event->exited_children.count);
    if (indexed)
        page->offset -= event->previous;
    else if (is_seen_asleep(event))
        page->offset += (int64_t)uncollected(event);
    page->time_enabled = event->own.enabled + event->exited_children.enabled;
    page->time_running = event->own.running + event->exited_children.running;
    page->cap_bit0_is_deprecated = 1;
    page->cap_user_rdpmc = readable;
    page->pmc_width = COUNTER_BITS;
    page->lock++;
}

/* As in Linux, `previous` now loses its sign extension. A page published before the next start is
 * therefore right only modulo 2^48. */
void counter_collect(struct event *event)
{
    if (event->counter == NO_COUNTER)
        return;

    const uint64_t counted = uncollected(event);
    event->own.count += counted;
    event->period_left -= (int64_t)counted;
    event->previous = (int64_t)event->raw;
}

/* The page's offset is count + period_left. It stays below 2^47, as it does on Linux: PAPI
 * sign-extends it from the counter's width. */
static void load_period(struct event *event)
{
    uint64_t *random = &event->task->random;
    const int64_t longest = PERIOD_MAX - (int64_t)(event->own.count & PERIOD_MAX / 2);

    if (machine_has_fault(FAULT_OVERFLOW)) {
        if (event->period_left <= 0 || machine_has_fault(FAULT_PREEMPT))
            event->period_left =
                (int64_t)random_between(random, OVERFLOW_PERIOD_MIN, OVERFLOW_PERIOD_MAX);
    } else if (machine_has_fault(FAULT_PREEMPT)) {
        event->period_left = longest - (int64_t)random_between(random, 0, PREEMPT_OFFSET_RANGE);
    } else if (event->period_left <= 0) {
        event->period_left = longest;
    }
    event->previous = -event->period_left;
    event->raw = event->previous & COUNTER_MASK;
    event->interrupt_at = 0;
    counter_publish(event);
}

void counter_start(struct event *event, int32_t counter)
{
    event->counter = counter;
    event->task->on_counter[counter] = event;
    load_period(event);
    bank_overwrite(event);
}

void counter_stop(struct event *event)
{
    if (event->counter == NO_COUNTER)
        return;
    counter_collect(event);
    bank_overwrite(event);
    event->task->on_counter[event->counter] = NULL;
    event->counter = NO_COUNTER;
    counter_publish(event);
}

void counter_rewind(struct event *event)
{
    counter_collect(event);
    load_period(event);
}

int64_t counter_headroom(const struct event *event)
{
    return event->period_left - (int64_t)uncollected(event);
}

void counter_note_sleep(struct task *task, bool gave_way)
{
    task->in_syscall = true;
    task->gave_way = gave_way;
    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        if (task->on_counter[counter] && is_seen_asleep(task->on_counter[counter]))
            counter_publish(task->on_counter[counter]);
    }
}

void counter_note_waking(struct task *task)
{
    struct event *asleep[COUNTERS];
    uint32_t count = 0;

    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        struct event *event = task->on_counter[counter];

        if (event && event->has_page && is_seen_asleep(event))
            asleep[count++] = event;
    }
    task->in_syscall = task->gave_way = false;
    while (count)
        counter_rewind(asleep[--count]);
}
