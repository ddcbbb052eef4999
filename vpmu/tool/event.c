/* The rules are those of Linux's kernel/events/core.c. */
#include "event.h"

#include "counter.h"
#include "schedule.h"

#define FOR_EACH_COPY(copy, original)                                                              \
    FOR_EACH_SLOT (copy)                                                                           \
        if ((copy)->task && ((copy) == (original) || (copy)->parent == (original)))

struct event *event_create(const struct event *description)
{
    struct event *event = machine.events;

    while (event < machine.events + machine.events_end && event->task)
        event++;
    if (event == machine.events + EVENTS_MAX)
        return NULL;
    if (event == machine.events + machine.events_end)
        machine.events_end++;

    *event = *description;
    event->leader = event->leader ? event->leader : event;
    event->turn = ++machine.serials;
    event->counter = NO_COUNTER;
    machine.software_events += !event->model && !event->parent;

    struct event **link = &event->task->events;
    while (*link)
        link = &(*link)->next;
    *link = event;
    return event;
}

static void release(struct event *event)
{
    struct task *task = event->task;
    struct event **link = &task->events;

    schedule_out(event);
    while (*link != event)
        link = &(*link)->next;
    *link = event->next;

    /* The members of a closed leader go on as groups of one. */
    FOR_EACH_EVENT (other, task) {
        if (other->leader == event)
            other->leader = other;
    }
    machine.software_events -= !event->model && !event->parent;
    event->task = NULL;
    if (task->exited && !task->events)
        task->serial = 0;
}

void event_destroy(struct event *event)
{
    FOR_EACH_COPY (copy, event)
        release(copy);
}

void event_enable(struct event *event)
{
    FOR_EACH_COPY (copy, event) {
        if (copy->state != EVENT_OFF && copy->state != EVENT_ERROR)
            continue;
        copy->state = EVENT_INACTIVE;
        if (copy->leader->state > EVENT_OFF)
            schedule_task(copy->task);
    }
}

void event_disable(struct event *event)
{
    FOR_EACH_COPY (copy, event) {
        if (copy->state <= EVENT_OFF)
            continue;
        schedule_out(copy);
        copy->state = EVENT_OFF;
    }
}

/* Neither the times nor the counts of children that have exited are reset. */
void event_reset(struct event *event)
{
    FOR_EACH_COPY (copy, event) {
        counter_collect(copy);
        copy->own.count = 0;
        counter_publish(copy);
    }
}

static void add(struct reading *sum, const struct reading *part)
{
    sum->count += part->count;
    sum->enabled += part->enabled;
    sum->running += part->running;
}

struct reading event_read(struct event *event)
{
    struct reading sum = event->exited_children;

    FOR_EACH_COPY (copy, event) {
        counter_collect(copy);
        add(&sum, &copy->own);
    }
    return sum;
}

void event_retire(struct event *event)
{
    schedule_out(event);
    event->state = EVENT_EXITED;
    if (event->parent) {
        add(&event->parent->exited_children, &event->own);
        release(event);
    }
}
