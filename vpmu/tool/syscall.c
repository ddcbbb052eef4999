/* The SDK lets a tool watch system calls but not answer them, so the linker wraps the core's entry
 * point. */
#include "syscall.h"

#include "core.h"

#include <linux/prctl.h>
#include <linux/sched.h>

#include "libvex_guest_amd64.h"
#include "pub_tool_machine.h"
#include "pub_tool_tooliface.h"

#include "../vpmu.h"
#include "audit.h"
#include "audit_thread.h"
#include "audit_turns.h"
#include "blame.h"
#include "cache.h"
#include "counter.h"
#include "daemon.h"
#include "mapping.h"
#include "msr_file.h"
#include "path.h"
#include "perf_file.h"
#include "perf_open.h"
#include "privilege.h"
#include "process.h"
#include "software.h"
#include "zero_page.h"

#define REGISTER(name) offsetof(VexGuestAMD64State, guest_##name)
#define RUSAGE_OF_PROCESS 0
#define RUSAGE_OF_THREAD 1

/* The clocks that Linux serves in the vDSO, by their ids: all but the CPU times and the alarms. */
#define VDSO_CLOCKS 0x8f3U

#define QUIESCE_POLL_NS 50000
#define QUIESCE_POLLS_MAX 10000
#define QUIESCE_INSTRUCTIONS_MAX 10000

struct call {
    ThreadId thread;
    uint64_t number, arguments[6];
};

static int64_t calls_made;

/* libc's syscall() passes the vDSO by, and PAPI reads its clocks that way. Symbols are not loaded,
 * so it is known by how it fetches its last argument. */
static bool is_made_by_number(const struct call *call)
{
    static const uint8_t ending[] = {0x4c, 0x8b, 0x4c, 0x24, 0x08, /* mov 8(%rsp), %r9 */
                                     0x0f, 0x05};                  /* syscall */
    uint8_t code[sizeof ending];

    return guest_read(code, VG_(get_IP)(call->thread) - sizeof code, sizeof code) &&
           VG_(memcmp)(code, ending, sizeof code) == 0;
}

/* Valgrind has no vDSO, so some calls come here that would not enter Linux. */
static bool enters_linux(const struct call *call)
{
    const uint32_t first = call->arguments[0];

    switch (call->number) {
    case __NR_clock_gettime:
    case __NR_clock_getres:
        return first >= 32 || !(VDSO_CLOCKS >> first & 1) || is_made_by_number(call);
    case __NR_gettimeofday:
    case __NR_time:
    case __NR_getcpu:
        return is_made_by_number(call);
    case __NR_prctl:
        return first != VPMU_PRCTL_BLAME && first != VPMU_PRCTL_SYSCALLS &&
               first != VPMU_PRCTL_TALLY;
    default:
        return true;
    }
}

static struct event *event_behind(int fd)
{
    struct event *event = descriptor_identify(fd).event;

    return event ? event : software_find(fd);
}

static int64_t serve_transfer(const struct call *call, struct task *caller)
{
    const uint64_t *a = call->arguments;
    const int fd = (int)a[0];
    const bool writing = call->number == __NR_write || call->number == __NR_pwrite64;
    const bool positioned = call->number == __NR_pread64 || call->number == __NR_pwrite64;
    struct descriptor descriptor = descriptor_identify(fd);

    if (descriptor.kind == DESCRIPTOR_MSR) {
        descriptor.msr = positioned ? (uint32_t)a[3] : descriptor.msr;
        return msr_transfer(caller, fd, &descriptor, a[1], a[2], writing);
    }
    if (descriptor.event && (positioned || writing))
        return positioned ? -ESPIPE : -EINVAL;
    if (call->number != __NR_read)
        return PASS_ON;

    struct event *event = descriptor.event ? descriptor.event : software_find(fd);
    return event ? perf_read(caller, event, a[1], a[2]) : PASS_ON;
}

static int64_t serve_seek(const uint64_t a[6])
{
    const struct descriptor descriptor = descriptor_identify((int)a[0]);

    if (descriptor.kind == DESCRIPTOR_MSR)
        return msr_seek((int)a[0], &descriptor, (int64_t)a[1], a[2]);
    return descriptor.event ? -ESPIPE : PASS_ON;
}

static int64_t serve_mmap(const struct call *call)
{
    const uint64_t *a = call->arguments;

    if (a[3] & VKI_MAP_ANONYMOUS)
        return PASS_ON;
    if (descriptor_identify((int)a[4]).kind == DESCRIPTOR_MSR)
        return -ENODEV;

    struct event *event = event_behind((int)a[4]);
    return event ? mapping_create(call->thread, event, a) : PASS_ON;
}

/* A process that asks another to switch its events (perf stat --control) runs on for a few
 * instructions before it waits for the answer. Letting it get there makes the counts repeatable.
 * The machine is unlocked meanwhile. */
static void let_target_block(const struct task *caller, const struct task *target)
{
    const struct vki_timespec pause = {0, QUIESCE_POLL_NS};
    const uint64_t busy_at = target->clock + QUIESCE_INSTRUCTIONS_MAX;

    if (target->pid == caller->pid)
        return;
    for (uint32_t i = 0; i < QUIESCE_POLLS_MAX && !target->exited && target->clock < busy_at; i++) {
        const char state = host_thread_state(target->tid);

        if (state != 'R' && state != 'D')
            return;
        process_leave();
        HOST_CALL(nanosleep, (uint64_t)&pause);
        process_enter();
    }
}

static int64_t serve_ioctl(const uint64_t a[6], const struct task *caller)
{
    const uint32_t request = a[1];
    struct event *event = _IOC_TYPE(request) == PERF_IOCTL_TYPE ? event_behind((int)a[0]) : NULL;

    if (!event)
        return PASS_ON;
    if (event->model && request != PERF_EVENT_IOC_ID)
        let_target_block(caller, event->task);
    return perf_ioctl(caller, event, request, a[2]);
}

static int64_t serve_prctl(const uint64_t a[6], const struct task *caller)
{
    const uint32_t option = a[0];

    if (option == PR_TASK_PERF_EVENTS_ENABLE || option == PR_TASK_PERF_EVENTS_DISABLE)
        perf_switch_owned(caller, option == PR_TASK_PERF_EVENTS_ENABLE);
    if (option == VPMU_PRCTL_SYSCALLS)
        return calls_made;
    if (option == VPMU_PRCTL_TALLY)
        return (uint32_t)a[1] < TALLY_COUNT ? (int64_t)totals.of[(uint32_t)a[1]] : -EINVAL;
    if (option != VPMU_PRCTL_BLAME)
        return PASS_ON;
    if ((uint32_t)a[1])
        blame_open_window(caller);
    else
        blame_close_window();
    return 0;
}

/* The host's preemptions disturb no simulated count, so only the simulated ones are reported. */
static int64_t serve_getrusage(int32_t who, uint64_t address)
{
    struct vki_rusage usage;

    if (who != RUSAGE_OF_PROCESS && who != RUSAGE_OF_THREAD)
        return PASS_ON;
    HOST_CALL(getrusage, who, (uint64_t)&usage);
    usage.ru_nivcsw = (long)process_preemptions(who == RUSAGE_OF_PROCESS);
    return guest_write(address, &usage, sizeof usage) ? 0 : -EFAULT;
}

static int64_t serve_locked(const struct call *call, struct task *caller)
{
    const uint64_t *a = call->arguments;

    switch (call->number) {
    case __NR_perf_event_open:
        return perf_open(caller, a[0], (int32_t)a[1], (int32_t)a[2], (int)a[3], a[4]);
    case __NR_read:
    case __NR_write:
    case __NR_pread64:
    case __NR_pwrite64:
        return serve_transfer(call, caller);
    case __NR_lseek:
        return serve_seek(a);
    case __NR_mmap:
        return serve_mmap(call);
    case __NR_ioctl:
        return serve_ioctl(a, caller);
    case __NR_prctl:
        return serve_prctl(a, caller);
    default:
        return PASS_ON;
    }
}

static int64_t serve(const struct call *call)
{
    const uint64_t *a = call->arguments;
    struct task *caller = process_enter();
    int64_t result = serve_locked(call, caller);
    const bool is_real = enters_linux(call);

    calls_made += is_real;
    if (is_real && result == PASS_ON)
        counter_note_sleep(caller, false);
    process_leave();
    if (is_real)
        audit_before_syscall(call->number);
    if (result == PASS_ON)
        result = audit_serve_syscall(call->number, a);
    if (result != PASS_ON)
        return result;
    switch (call->number) {
    case __NR_clone:
        return process_before_clone(a[0] & CLONE_THREAD);
    case __NR_fork:
    case __NR_vfork:
        return process_before_clone(false);
    /* glibc then falls back on clone. */
    case __NR_clone3:
    /* Its callers fall back on openat, which the overlay covers. */
    case __NR_openat2:
        return -ENOSYS;
    case __NR_execve:
    case __NR_execveat:
        process_before_exec();
        return PASS_ON;
    case __NR_exit_group:
        privilege_note_exit((uint8_t)a[0]);
        return PASS_ON;
    case __NR_connect:
        daemon_await(a[1], a[2]);
        return PASS_ON;
    case __NR_futex:
        return turns_serve_futex(call->thread, a);
    case __NR_getrusage:
        return serve_getrusage((int32_t)a[0], a[1]);
    default:
        return path_serve(call->number, a);
    }
}

static uint64_t get_register(ThreadId thread, size_t offset)
{
    uint64_t value;

    VG_(get_shadow_regs_area)(thread, (UChar *)&value, 0, (PtrdiffT)offset, sizeof value);
    return value;
}

void __real_vgPlain_client_syscall(ThreadId thread, UInt cause);
void __wrap_vgPlain_client_syscall(ThreadId thread, UInt cause);

void __wrap_vgPlain_client_syscall(ThreadId thread, UInt cause)
{
    static const size_t argument_registers[] = {REGISTER(RDI), REGISTER(RSI), REGISTER(RDX),
                                                REGISTER(R10), REGISTER(R8),  REGISTER(R9)};
    struct call call = {.thread = thread, .number = get_register(thread, REGISTER(RAX))};

    for (size_t i = 0; i < LENGTH(argument_registers); i++)
        call.arguments[i] = get_register(thread, argument_registers[i]);

    const int64_t result = serve(&call);
    if (result == PASS_ON)
        __real_vgPlain_client_syscall(thread, cause);
    else
        VG_(set_shadow_regs_area)(thread, 0, REGISTER(RAX), sizeof result, (const UChar *)&result);
}

static void before_real_call(ThreadId thread, UInt number, UWord *arguments, UInt count)
{
    (void)thread, (void)number, (void)arguments, (void)count;
}

static void after_real_call(ThreadId thread, UInt number, UWord *arguments, UInt count,
                            SysRes result)
{
    (void)count;
    if (!sr_isError(result)) {
        zero_page_note_call(number, arguments, sr_Res(result));
        audit_after_syscall(thread, number, arguments, sr_Res(result));
    }
    switch (number) {
    case __NR_clone:
    case __NR_fork:
    case __NR_vfork:
        if (!core_result(result)) {
            machine_note_fork();
            audit_thread_note_fork(thread);
            turns_note_fork();
        } else if (number == __NR_clone && (arguments[0] & CLONE_THREAD) && !sr_isError(result)) {
            turns_note_thread((int32_t)sr_Res(result));
        }
        process_after_clone(thread, core_result(result));
        break;
    case __NR_execve:
    case __NR_execveat:
        process_after_failed_exec(thread);
        break;
    /* Each may have let go of an event's last descriptor or mapping. */
    case __NR_close:
    case __NR_close_range:
    case __NR_dup2:
    case __NR_dup3:
    case __NR_munmap:
    case __NR_wait4:
    case __NR_waitid:
        process_enter();
        perf_release_closed();
        process_leave();
        break;
    default:
        break;
    }
}

void syscall_init(void)
{
    VG_(needs_syscall_wrapper)(before_real_call, after_real_call);
}
