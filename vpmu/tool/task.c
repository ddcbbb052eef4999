/* A task's slot outlives the thread for as long as somebody holds one of its events open. */
#include "task.h"

#include "event.h"
#include "fault.h"
#include "random.h"
#include "schedule.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name being declared. */
#define FOR_EACH_LIVE_TASK(each)                                                                   \
    for (struct task *each = machine.tasks; each < machine.tasks + machine.tasks_end; each++)      \
        if (each->serial && !each->exited)
/* NOLINTEND(bugprone-macro-parentheses) */

static struct task *free_slot(void)
{
    for (uint32_t i = 0; i < machine.tasks_end; i++) {
        if (!machine.tasks[i].serial)
            return &machine.tasks[i];
    }
    return machine.tasks_end < TASKS_MAX ? &machine.tasks[machine.tasks_end++] : NULL;
}

/* SIGKILL gives a task no chance to leave. */
static void bury_the_killed(void)
{
    FOR_EACH_LIVE_TASK (task) {
        if (task->tid && host_thread_is_dead(task->tid))
            task_exit(task);
    }
}

static bool inherit_group(struct task *child, struct event *leader)
{
    struct event *new_leader = NULL;

    FOR_EACH_MEMBER (member, leader) {
        struct event *copy = event_create(&(struct event){
            .task = child,
            .leader = new_leader,
            .parent = member->parent ? member->parent : member,
            .model = member->model,
            .flags = member->flags,
            .cpu = member->cpu,
            .state = member->state > EVENT_OFF ? EVENT_INACTIVE : EVENT_OFF,
        });

        if (!copy)
            return false;
        new_leader = copy->leader;
    }
    return true;
}

static bool is_inherited(const struct event *event, bool by_thread)
{
    return event == event->leader && event->state != EVENT_EXITED && event->flags & ATTR_INHERIT &&
           (by_thread || !(event->flags & ATTR_INHERIT_THREAD));
}

struct task *task_create(struct task *parent, bool is_thread)
{
    struct task *task = free_slot();

    if (!task) {
        bury_the_killed();
        task = free_slot();
    }
    if (!task)
        return NULL;
    *task = (struct task){.serial = ++machine.serials, .cpu = host_cpu()};
    fault_init_task(task, parent ? random_next(&parent->random) : machine.settings.seed);
    if (!parent)
        return task;
    FOR_EACH_EVENT (event, parent) {
        if (is_inherited(event, is_thread) && !inherit_group(task, event)) {
            task_exit(task);
            return NULL;
        }
    }
    schedule_task(task);
    return task;
}

static struct task *task_with(int32_t tid)
{
    FOR_EACH_LIVE_TASK (task) {
        if (task->tid == tid)
            return task;
    }
    return NULL;
}

struct task *task_find(int32_t tid)
{
    struct task *task = task_with(tid);

    return task && !host_thread_is_dead(tid) ? task : NULL;
}

void task_name(struct task *task, int32_t pid, int32_t tid)
{
    struct task *killed_namesake = task_with(tid);

    if (killed_namesake && killed_namesake != task)
        task_exit(killed_namesake);
    task->pid = pid;
    task->tid = tid;
}

static void retire_events(struct task *task, uint64_t required_flags)
{
    for (struct event *event = task->events, *next; event; event = next) {
        next = event->next;
        if ((event->flags & required_flags) == required_flags)
            event_retire(event);
    }
}

void task_exit(struct task *task)
{
    retire_events(task, 0);
    task->exited = true;
    if (!task->events)
        task->serial = 0;
}

struct task *task_finish_exec(int32_t pid)
{
    struct task *survivor = NULL;

    FOR_EACH_LIVE_TASK (task) {
        if (task->pid == pid && task->in_exec)
            survivor = task;
        else if (task->pid == pid)
            task_exit(task);
    }
    if (!survivor)
        return NULL;
    survivor->in_exec = false;
    retire_events(survivor, ATTR_REMOVE_ON_EXEC);
    FOR_EACH_EVENT (event, survivor) {
        if (event->flags & ATTR_ENABLE_ON_EXEC && event->state == EVENT_OFF)
            event->state = EVENT_INACTIVE;
        event->flags &= ~ATTR_ENABLE_ON_EXEC;
    }
    schedule_task(survivor);
    return survivor;
}
