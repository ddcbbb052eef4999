/* The state that all processes of a run share: what a kernel and a PMU would hold.
 *
 * It lies at the same address in every process, so its pointers are valid in all. Apart from
 * `settings`, it is used only under the lock. */
#ifndef VPMU_MACHINE_H
#define VPMU_MACHINE_H

#include <linux/perf_event.h>

#include "../evtsel.h"
#include "../model.h"
#include "../settings.h"
#include "core.h"

#define TASKS_MAX 4096
#define EVENTS_MAX 8192
#define NO_COUNTER (-1)

/* The bit fields of perf_event_attr, some of which older headers lack. */
#define ATTR_DISABLED (UINT64_C(1) << 0)
#define ATTR_INHERIT (UINT64_C(1) << 1)
#define ATTR_PINNED (UINT64_C(1) << 2)
#define ATTR_EXCLUSIVE (UINT64_C(1) << 3)
#define ATTR_EXCLUDE_USER (UINT64_C(1) << 4)
#define ATTR_EXCLUDE_KERNEL (UINT64_C(1) << 5)
#define ATTR_ENABLE_ON_EXEC (UINT64_C(1) << 12)
#define ATTR_PRECISE_IP (UINT64_C(3) << 15)
#define ATTR_INHERIT_THREAD (UINT64_C(1) << 35)
#define ATTR_REMOVE_ON_EXEC (UINT64_C(1) << 36)
#define ATTR_RESERVED (~UINT64_C(0) << 38)
#define FORMAT_LOST (1U << 4)

/* Linux's states, in Linux's order. */
enum event_state {
    EVENT_EXITED = -3,
    EVENT_ERROR,
    EVENT_OFF,
    EVENT_INACTIVE,
    EVENT_ACTIVE
};

struct reading {
    uint64_t count, enabled, running;
};

struct event {
    struct task *task;  /* NULL in a free slot */
    struct event *next; /* of the same task, in order of opening */
    struct event *leader;
    struct event *parent;      /* the opened event that this one was inherited from */
    const struct model *model; /* NULL for a software event, which the real kernel counts */
    uint64_t id, flags, read_format;
    int32_t cpu, owner_pid, owner_tid;
    int32_t software_fd; /* where the owner last had a software event */
    enum event_state state;
    struct reading own, exited_children;
    uint64_t turn; /* among groups that are not pinned, the lowest goes first */
    bool has_page; /* it has been mapped at some time */
    bool was_read, had_rdpmc;
    uint64_t last_read; /* its count at the last of either */

    int32_t counter;
    uint64_t raw;          /* the counter's 48 bits */
    int64_t previous;      /* `raw` when own.count last took it in: Linux's prev_count */
    int64_t period_left;   /* events until the counter wraps */
    uint64_t interrupt_at; /* when a wrapped counter is serviced; 0 if it has not wrapped */
};

/* A thread. Its clock is the instructions that it has retired. */
struct task {
    uint64_t serial; /* 0 in a free slot */
    int32_t pid, tid;
    uint32_t cpu;
    bool exited, in_exec;
    bool in_syscall; /* of the real kernel, where it may sleep */
    bool gave_way;   /* and another thread of its process has run meanwhile */
    struct event *events;
    struct event *on_counter[COUNTERS];
    uint64_t preset_value[COUNTERS]; /* of the counters that --counter set up */
    uint64_t clock, rotate_at;
    uint64_t random, preempt_at, deschedule_at, descheduled_until, preemptions;
};

/* One CPU's registers, as programs set them through the msr device. */
struct bank {
    uint64_t evtsel[GENERAL_COUNTERS], fixed_control, global_control, global_status;
    uint64_t value[COUNTERS], last_read[COUNTERS];
    const struct model *counting[COUNTERS];
};

union user_page {
    struct perf_event_mmap_page fields;
    _Alignas(PAGE_BYTES) uint8_t bytes[PAGE_BYTES];
};

struct machine {
    struct settings settings;
    int32_t lock; /* the holder's pid */
    uint64_t serials;
    uint32_t tasks_end, events_end; /* no slot beyond these has been used */
    uint32_t software_events;
    uint32_t next_cpu; /* for the next thread that --audit pins */
    struct task tasks[TASKS_MAX];
    struct event events[EVENTS_MAX];
    struct bank banks[CPUS_MAX];
    union user_page pages[EVENTS_MAX];
};

extern struct machine machine;
extern int machine_fd;

/* Maps the launcher's file, and hides its descriptor from the guest. True in the first process. */
bool machine_attach(int fd);
void machine_note_fork(void);
void machine_lock(void);
void machine_unlock(void);

static inline bool machine_has_fault(uint32_t faults)
{
    return machine.settings.faults & faults;
}

/* The real CPU that the caller is on. */
uint32_t host_cpu(void);
/* The real state of a thread, as the letter that ps shows; 'X' if it is gone. */
char host_thread_state(int32_t tid);
bool host_thread_is_dead(int32_t tid);

#endif
