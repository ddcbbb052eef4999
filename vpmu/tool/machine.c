/* Maps and locks the shared state. */
#include "machine.h"

#include <linux/fcntl.h>

/* Linux keeps the CPU's number in the limit of this segment, for the vDSO. */
#define CPU_NUMBER_SELECTOR 0x7b
#define SPINS_PER_LIVENESS_CHECK 256
#define LINKS_WITH_ONE_TASK 3

/* The tool is linked at a fixed address, and the file is mapped over this variable. */
struct machine machine;
int machine_fd = -1;

static int32_t own_pid;

bool machine_attach(int fd)
{
    struct vg_stat status;
    uint64_t magic = 0;

    HOST_CALL(pread64, fd, (uint64_t)&magic, sizeof magic, 0);
    if (magic != SETTINGS_MAGIC || VG_(fstat)(fd, &status)) {
        COMPLAIN("the tool has no machine to run on; start it through pmc-vpmu");
        VG_(exit)(1);
    }

    const bool first = status.size < (Long)sizeof machine;
    if (first) {
        HOST_CALL(ftruncate, fd, sizeof machine);
        HOST_CALL(fcntl, fd, F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK);
    }
    if (VG_(fstat)(fd, &status) || status.size != sizeof machine ||
        HOST_CALL(mmap, (uint64_t)&machine, sizeof machine, VKI_PROT_READ | VKI_PROT_WRITE,
                  VKI_MAP_SHARED | VKI_MAP_FIXED, fd, 0) < 0) {
        COMPLAIN("cannot map %lu bytes of shared memory; check ulimit -f and -v", sizeof machine);
        VG_(exit)(1);
    }
    machine_fd = VG_(safe_fd)(fd);
    HOST_CALL(fcntl, machine_fd, F_SETFD, 0);
    own_pid = VG_(getpid)();
    return first;
}

void machine_note_fork(void)
{
    own_pid = VG_(getpid)();
}

/* A process whose first thread has left shows as a zombie too, but has more than one task. */
static bool is_process_dead(int32_t pid)
{
    struct vg_stat tasks;
    char path[32];

    VG_(sprintf)(path, "/proc/%d/task", pid);
    return host_thread_is_dead(pid) &&
           (sr_isError(VG_(stat)(path, &tasks)) || tasks.nlink <= LINKS_WITH_ONE_TASK);
}

/* Valgrind runs one thread of a process at a time, and holds signals back meanwhile. So only
 * SIGKILL can leave the lock taken. */
void machine_lock(void)
{
    for (uint32_t spins = 1;; spins++) {
        const int32_t holder = __sync_val_compare_and_swap(&machine.lock, 0, own_pid);

        if (!holder)
            return;
        if (spins % SPINS_PER_LIVENESS_CHECK == 0 && is_process_dead(holder) &&
            __sync_bool_compare_and_swap(&machine.lock, holder, own_pid))
            return;
        HOST_CALL(sched_yield, 0);
    }
}

void machine_unlock(void)
{
    __sync_lock_release(&machine.lock);
}

uint32_t host_cpu(void)
{
    uint32_t cpu = 0;
    bool valid;

    __asm__ volatile("lsl %2, %0" : "+r"(cpu), "=@ccz"(valid) : "r"(CPU_NUMBER_SELECTOR));
    if (!valid)
        HOST_CALL(getcpu, (uint64_t)&cpu);
    return cpu % CPUS_MAX;
}

char host_thread_state(int32_t tid)
{
    char path[32], text[64] = "";

    VG_(sprintf)(path, "/proc/%d/stat", tid);
    const int fd = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    if (fd < 0)
        return HOST_CALL(kill, tid, 0) == -ESRCH ? 'X' : '?';
    VG_(read)(fd, text, sizeof text - 1);
    VG_(close)(fd);

    const char *name_end = VG_(strrchr)(text, ')');
    if (!name_end)
        return 'X';
    return name_end[2];
}

bool host_thread_is_dead(int32_t tid)
{
    const char state = host_thread_state(tid);

    return state == 'X' || state == 'Z';
}
