/* Pinned groups go first, and fail for good if they do not fit. The others take turns. */
#include "schedule.h"

#include "bank.h"
#include "counter.h"

#define ALL_COUNTERS ((1U << COUNTERS) - 1)
#define ROTATION_INSTRUCTIONS 100000

/* Counters while they are being handed out. */
struct plan {
    uint32_t free;
    uint32_t first_general; /* where the search starts; preemptions move it */
    bool exclusive;
    struct event *on_counter[COUNTERS];
};

struct event *schedule_next_member(const struct event *member)
{
    struct event *next = member->next;

    while (next && next->leader != member->leader)
        next = next->next;
    return next;
}

/* A fixed counter is tried first. Each suits one event only, so this greedy choice is the best. */
static int32_t take_counter(struct plan *plan, uint32_t allowed)
{
    const uint32_t usable = plan->free & allowed;
    uint32_t counter = plan->first_general;

    if (!usable)
        return NO_COUNTER;
    if (usable & ~GENERAL_MASK)
        counter = __builtin_ctz(usable & ~GENERAL_MASK);
    while (!(usable & 1U << counter))
        counter = (counter + 1) % GENERAL_COUNTERS;
    plan->free &= ~(1U << counter);
    return (int32_t)counter;
}

static bool needs_counter(const struct event *event)
{
    return event->model && (event->state > EVENT_OFF || event == event->leader);
}

static bool place_group(struct plan *plan, struct event *leader)
{
    struct plan trial = *plan;

    FOR_EACH_MEMBER (member, leader) {
        if (!needs_counter(member))
            continue;

        const int32_t counter = take_counter(&trial, member->model->counters);
        if (counter == NO_COUNTER || plan->exclusive ||
            (leader->flags & ATTR_EXCLUSIVE && plan->free != ALL_COUNTERS))
            return false;
        trial.on_counter[counter] = member;
        trial.exclusive = leader->flags & ATTR_EXCLUSIVE;
    }
    *plan = trial;
    return true;
}

bool schedule_could_fit(struct event *leader, const struct model *added)
{
    struct plan plan = {.free = ALL_COUNTERS};

    return place_group(&plan, leader) && take_counter(&plan, added->counters) != NO_COUNTER;
}

void schedule_out(struct event *event)
{
    FOR_EACH_MEMBER (member, event) {
        if (member->state == EVENT_ACTIVE)
            member->state = EVENT_INACTIVE;
        counter_stop(member);
        if (event != event->leader)
            break;
    }
}

static bool is_on_its_cpu(const struct event *event)
{
    return event->cpu < 0 || (uint32_t)event->cpu == event->task->cpu;
}

static bool is_waiting(const struct event *event)
{
    return event == event->leader && event->state == EVENT_INACTIVE && is_on_its_cpu(event);
}

static bool admit(struct plan *plan, struct event *leader)
{
    if (!place_group(plan, leader))
        return false;
    FOR_EACH_MEMBER (member, leader) {
        if (member->state == EVENT_INACTIVE)
            member->state = EVENT_ACTIVE;
    }
    return true;
}

/* The group in this state, not pinned, whose turn comes first. */
static struct event *first_in_turn(const struct task *task, enum event_state state)
{
    struct event *first = NULL;

    FOR_EACH_EVENT (event, task) {
        if (event == event->leader && event->state == state && is_on_its_cpu(event) &&
            !(event->flags & ATTR_PINNED) && (!first || event->turn < first->turn))
            first = event;
    }
    return first;
}

/* So that preemption also moves the events that prefer a fixed counter. */
static void leave_fixed_counters(struct plan *plan)
{
    for (uint32_t fixed = GENERAL_COUNTERS; fixed < COUNTERS; fixed++) {
        struct event *event = plan->on_counter[fixed];
        const int32_t general =
            event ? take_counter(plan, event->model->counters & GENERAL_MASK) : NO_COUNTER;

        if (general != NO_COUNTER) {
            plan->on_counter[general] = event;
            plan->on_counter[fixed] = NULL;
        }
    }
}

void schedule_task(struct task *task)
{
    struct plan plan = {.free = ALL_COUNTERS,
                        .first_general = task->preemptions % GENERAL_COUNTERS};

    if (machine_has_fault(FAULT_WATCHDOG))
        plan.free &= ~(1U << WATCHDOG_COUNTER);
    if (task->descheduled_until)
        plan.free = 0;
    FOR_EACH_EVENT (event, task) {
        if (event == event->leader)
            schedule_out(event);
    }
    FOR_EACH_EVENT (event, task) {
        if (is_waiting(event) && event->flags & ATTR_PINNED && !admit(&plan, event))
            event->state = EVENT_ERROR;
    }

    /* Linux stops at the first group that does not fit, even if a later one would. */
    struct event *next;
    while ((next = first_in_turn(task, EVENT_INACTIVE)) && admit(&plan, next))
        continue;

    if (task->preemptions % 2)
        leave_fixed_counters(&plan);
    for (int32_t counter = 0; counter < COUNTERS; counter++) {
        if (plan.on_counter[counter])
            counter_start(plan.on_counter[counter], counter);
    }
}

static void rotate(struct task *task)
{
    struct event *waiting = first_in_turn(task, EVENT_INACTIVE);
    struct event *active = first_in_turn(task, EVENT_ACTIVE);

    task->rotate_at = task->clock + ROTATION_INSTRUCTIONS;
    if (!waiting)
        return;
    (active ? active : waiting)->turn = ++machine.serials;
    schedule_task(task);
}

bool schedule_advance(struct task *task, const struct tallies *work)
{
    const uint64_t elapsed = work->of[TALLY_INSTRUCTIONS];
    bool counted_instructions = false;

    task->clock += elapsed;
    FOR_EACH_EVENT (event, task) {
        if (event->state > EVENT_OFF && event->leader->state > EVENT_OFF)
            event->own.enabled += elapsed;
        if (event->state == EVENT_ACTIVE)
            event->own.running += elapsed;
        if (event->counter != NO_COUNTER) {
            event->raw = (event->raw + model_count(event->model, work)) & COUNTER_MASK;
            counted_instructions |= model_is_instructions(event->model);
        }
    }
    if (task->clock >= task->rotate_at)
        rotate(task);
    return counted_instructions;
}
