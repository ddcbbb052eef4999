/* Work gathers in `totals`, and is settled at system calls, rdpmc, thread switches and deadlines.
 */
#include "process.h"

#include "pub_tool_threadstate.h"

#include "bank.h"
#include "blame.h"
#include "cache.h"
#include "counter.h"
#include "fault.h"
#include "mapping.h"
#include "privilege.h"
#include "schedule.h"
#include "summary.h"
#include "task.h"

/* So that multiplexing goes on, and other processes see a busy one's counts grow. */
#define SETTLE_INSTRUCTIONS 100000

static struct task **tasks; /* by Valgrind's thread id */
static struct task *current;
static struct tallies settled;
static uint64_t deadline; /* in totals.of[TALLY_INSTRUCTIONS] */
static uint64_t preemptions_of_the_exited;
static bool blaming;

/* The task that a clone under way will become. */
static struct {
    struct task *task;
    uint64_t serial;
    bool is_thread;
} offspring;

static void follow_to_cpu(struct task *task, uint32_t cpu)
{
    if (task->cpu == cpu)
        return;
    task->cpu = cpu;
    FOR_EACH_EVENT (event, task) {
        if (event->cpu >= 0) {
            schedule_task(task);
            return;
        }
    }
}

static void settle(struct task *task)
{
    struct tallies work;

    for (uint32_t i = 0; i < TALLY_COUNT; i++) {
        work.of[i] = totals.of[i] - settled.of[i];
        settled.of[i] = totals.of[i];
    }

    const bool by_msr = bank_advance(task, &work);
    const bool by_perf = schedule_advance(task, &work);
    if (blaming)
        blame_settle(task, by_msr || by_perf);
    fault_strike_if_due(task);
}

struct task *process_enter(void)
{
    machine_lock();
    if (current) {
        /* The host thread that is here may be another than the one that did the work. */
        if (current == tasks[VG_(get_running_tid)()])
            follow_to_cpu(current, host_cpu());
        settle(current);
    }
    return current;
}

void process_leave(void)
{
    if (current) {
        const uint64_t next = fault_next_time(current);
        const uint64_t gap = next > current->clock ? next - current->clock : 0;

        deadline =
            totals.of[TALLY_INSTRUCTIONS] + (gap < SETTLE_INSTRUCTIONS ? gap : SETTLE_INSTRUCTIONS);
    }
    machine_unlock();
}

const struct task *process_task(void)
{
    return current;
}

void process_settle_if_due(void)
{
    if (UNLIKELY(totals.of[TALLY_INSTRUCTIONS] >= deadline)) {
        process_enter();
        process_leave();
    }
}

bool process_needs_steps(void)
{
    return blaming || machine_has_fault(TIMED_FAULTS);
}

void process_step(uint64_t address)
{
    process_settle_if_due();
    totals.of[TALLY_INSTRUCTIONS]++;
    if (blaming)
        blame_instruction(address);
}

uint64_t process_rdpmc(uint64_t ecx, uint64_t address)
{
    const bool fixed = ecx & ECX_FIXED;
    const uint32_t number = (uint32_t)ecx & ~ECX_FIXED;
    const struct model *counted;

    if (!privilege_permits_rdpmc((uint32_t)ecx, address))
        return RDPMC_FAULT;

    struct task *task = process_enter();
    fault_near_rdpmc(task);

    const uint64_t value = bank_rdpmc(task, fixed ? GENERAL_COUNTERS + number : number, &counted);
    if (model_is_instructions(counted))
        blame_observe(task);
    process_leave();
    return value;
}

void process_switch_thread(ThreadId thread)
{
    if (tasks[thread] == current && !(current && current->in_syscall))
        return;
    process_enter();
    if (current && current != tasks[thread] && current->in_syscall)
        counter_note_sleep(current, true);
    current = tasks[thread];
    if (current)
        counter_note_waking(current);
    process_leave();
}

void process_create_thread(ThreadId child)
{
    tasks[child] = offspring.task;
}

void process_end_thread(ThreadId thread)
{
    if (!tasks[thread])
        return;
    process_enter();
    preemptions_of_the_exited += tasks[thread]->preemptions;
    task_exit(tasks[thread]);
    if (current == tasks[thread])
        current = NULL;
    tasks[thread] = NULL;
    process_leave();
}

void process_init(void)
{
    const int32_t pid = VG_(getpid)();

    blaming = machine.settings.blame[0];
    tasks = VG_(calloc)("vpmu.tasks", VG_N_THREADS, sizeof(struct task *));
    machine_lock();
    current = task_finish_exec(pid);
    if (!current)
        current = task_create(NULL, false);
    tl_assert(current);
    task_name(current, pid, pid);
    tasks[MAIN_THREAD] = current;
    process_leave();
}

/* The child is made before the real call, so that it inherits the events as they are now. */
int64_t process_before_clone(bool is_thread)
{
    offspring.task = task_create(process_enter(), is_thread);
    offspring.serial = offspring.task ? offspring.task->serial : 0;
    offspring.is_thread = is_thread;
    process_leave();
    return offspring.task ? PASS_ON : -EAGAIN;
}

static void become_child(ThreadId thread)
{
    privilege_note_fork();
    for (ThreadId other = 0; other < VG_N_THREADS; other++) {
        if (other != thread)
            cache_end_thread(other);
    }
    VG_(memset)(tasks, 0, VG_N_THREADS * sizeof(struct task *));
    current = tasks[thread] = offspring.task;
    totals = settled = (struct tallies){{0}};
    preemptions_of_the_exited = 0;
    mapping_forget_all();
    blame_forget();
}

/* Parent and child both name the new task, since either may need it first. */
void process_after_clone(ThreadId thread, int64_t result)
{
    struct task *task = offspring.task;

    if (result == 0)
        become_child(thread);
    process_enter();
    if (task->serial == offspring.serial && !task->exited && !task->tid) {
        const int32_t tid = result ? (int32_t)result : VG_(getpid)();

        if (result < 0)
            task_exit(task);
        else
            task_name(task, offspring.is_thread ? VG_(getpid)() : tid, tid);
    }
    process_leave();
}

void process_before_exec(void)
{
    process_enter()->in_exec = true;
    process_leave();
    blame_finish();
    summary_write();
}

void process_after_failed_exec(ThreadId thread)
{
    process_enter();
    tasks[thread]->in_exec = false;
    process_leave();
}

void process_exit(void)
{
    privilege_explain();
    blame_finish();
    summary_write();
}

uint64_t process_preemptions(bool whole_process)
{
    uint64_t count = process_enter()->preemptions;

    if (whole_process) {
        count = preemptions_of_the_exited;
        for (ThreadId thread = 0; thread < VG_N_THREADS; thread++)
            count += tasks[thread] ? tasks[thread]->preemptions : 0;
    }
    process_leave();
    return count;
}
