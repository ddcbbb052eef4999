/* Times are instructions on the task's own clock, so a seed repeats them exactly. */
#include "fault.h"

#include "counter.h"
#include "random.h"
#include "schedule.h"

#define PREEMPT_MEAN_GAP 20000
#define RDPMCS_PER_PREEMPTION 64
#define AFTER_RDPMC_MAX 4
#define DESCHEDULE_MEAN_GAP 300000
#define DESCHEDULE_MEAN_LENGTH 20000
#define SKID_MAX 400
#define RDPMCS_PER_EARLY_INTERRUPT 8
/* A rare event may stay just short of wrapping for long; it is looked at no more often than this.
 */
#define OVERFLOW_POLL_MIN 32

static uint64_t after_gap(struct task *task, uint64_t mean)
{
    return task->clock + random_between(&task->random, 1, 2 * mean);
}

void fault_init_task(struct task *task, uint64_t seed)
{
    task->random = seed;
    task->preempt_at =
        machine_has_fault(FAULT_PREEMPT) ? after_gap(task, PREEMPT_MEAN_GAP) : UINT64_MAX;
    task->deschedule_at =
        machine_has_fault(FAULT_DESCHEDULE) ? after_gap(task, DESCHEDULE_MEAN_GAP) : UINT64_MAX;
}

static void preempt(struct task *task)
{
    task->preemptions++;
    task->preempt_at = after_gap(task, PREEMPT_MEAN_GAP);
    schedule_task(task);
}

/* As if somebody pinned events of their own to every counter of the CPU, and later left. */
static void toggle_deschedule(struct task *task)
{
    if (task->descheduled_until) {
        task->descheduled_until = 0;
        task->deschedule_at = after_gap(task, DESCHEDULE_MEAN_GAP);
    } else {
        task->preemptions++;
        task->descheduled_until = task->deschedule_at =
            task->clock + random_between(&task->random, DESCHEDULE_MEAN_LENGTH / 2,
                                         DESCHEDULE_MEAN_LENGTH * 3 / 2);
    }
    schedule_task(task);
}

/* The interrupt comes some instructions late; until then rdpmc shows a small positive value. */
static void serve_overflow(struct event *event)
{
    struct task *task = event->task;

    if (!event->interrupt_at && counter_headroom(event) <= 0)
        event->interrupt_at = task->clock + random_between(&task->random, 1, SKID_MAX);
    if (event->interrupt_at && task->clock >= event->interrupt_at)
        counter_rewind(event);
}

void fault_strike_if_due(struct task *task)
{
    if (task->clock >= task->preempt_at)
        preempt(task);
    if (task->clock >= task->deschedule_at)
        toggle_deschedule(task);
    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        if (task->on_counter[counter])
            serve_overflow(task->on_counter[counter]);
    }
}

static uint64_t earlier(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

uint64_t fault_next_time(const struct task *task)
{
    uint64_t next = earlier(task->preempt_at, task->deschedule_at);

    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        const struct event *event = task->on_counter[counter];

        if (!event)
            continue;

        /* Few instructions cause more than one event each. */
        const int64_t headroom = counter_headroom(event);
        const uint64_t gap = headroom > OVERFLOW_POLL_MIN ? headroom : OVERFLOW_POLL_MIN;
        next = earlier(next, event->interrupt_at ? event->interrupt_at : task->clock + gap);
    }
    return next;
}

void fault_near_rdpmc(struct task *task)
{
    for (uint32_t counter = 0; counter < COUNTERS; counter++) {
        struct event *event = task->on_counter[counter];

        if (event && event->interrupt_at &&
            random_next(&task->random) % RDPMCS_PER_EARLY_INTERRUPT == 0)
            counter_rewind(event);
    }
    if (!machine_has_fault(FAULT_PREEMPT))
        return;

    const uint64_t lot = random_between(&task->random, 0, 2 * RDPMCS_PER_PREEMPTION - 1);
    if (lot == 0)
        preempt(task);
    else if (lot == 1)
        task->preempt_at = task->clock + random_between(&task->random, 1, AFTER_RDPMC_MAX);
}
