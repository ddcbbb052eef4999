/* The positions lie far beyond the end of the file, which is sealed against growing. */
#include "descriptor.h"

#include <linux/fcntl.h>

#define KIND_SHIFT 48
#define CPU_SHIFT 32

static uint64_t position_of(uint64_t kind, uint64_t cpu, uint64_t low)
{
    return kind << KIND_SHIFT | cpu << CPU_SHIFT | low;
}

static bool is_machine_file(int fd)
{
    static struct vki_stat own;
    struct vki_stat other;

    if (!own.st_ino)
        HOST_CALL(fstat, machine_fd, (uint64_t)&own);
    return HOST_CALL(fstat, fd, (uint64_t)&other) == 0 && other.st_ino == own.st_ino &&
           other.st_dev == own.st_dev;
}

struct descriptor descriptor_identify(int fd)
{
    const uint64_t position = is_machine_file(fd) ? HOST_CALL(lseek, fd, 0, VKI_SEEK_CUR) : 0;
    const uint32_t low = position, cpu = (uint16_t)(position >> CPU_SHIFT);

    if (position >> KIND_SHIFT == DESCRIPTOR_EVENT && low < EVENTS_MAX)
        return (struct descriptor){.kind = DESCRIPTOR_EVENT, .event = &machine.events[low]};
    if (position >> KIND_SHIFT == DESCRIPTOR_MSR && cpu < CPUS_MAX)
        return (struct descriptor){.kind = DESCRIPTOR_MSR, .cpu = cpu, .msr = low};
    return (struct descriptor){.kind = DESCRIPTOR_OTHER};
}

static int64_t reopen(uint64_t flags, uint64_t position)
{
    extern Int VG_(fd_soft_limit); /* the guest's RLIMIT_NOFILE, which only Valgrind knows */
    char path[32];

    VG_(sprintf)(path, "/proc/self/fd/%d", machine_fd);

    const int64_t fd = HOST_CALL(open, (uint64_t)path, flags);
    if (fd >= VG_(fd_soft_limit)) {
        HOST_CALL(close, fd);
        return -EMFILE;
    }
    if (fd >= 0)
        HOST_CALL(lseek, fd, position, VKI_SEEK_SET);
    return fd;
}

static struct flock lock_of(const struct event *event)
{
    return (struct flock){.l_type = F_WRLCK, .l_start = event - machine.events, .l_len = 1};
}

int64_t descriptor_open_event(const struct event *event, bool close_on_exec)
{
    const struct flock lock = lock_of(event);
    const int64_t fd = reopen(O_RDWR | (close_on_exec ? O_CLOEXEC : 0),
                              position_of(DESCRIPTOR_EVENT, 0, event - machine.events));

    if (fd >= 0 && HOST_CALL(fcntl, fd, F_OFD_SETLK, (uint64_t)&lock) < 0) {
        HOST_CALL(close, fd);
        return -ENOMEM;
    }
    return fd;
}

int64_t descriptor_open_msr(uint32_t cpu, uint64_t flags)
{
    return reopen(flags & (O_ACCMODE | O_CLOEXEC), position_of(DESCRIPTOR_MSR, cpu, 0));
}

void descriptor_seek_msr(int fd, uint32_t cpu, uint32_t msr)
{
    HOST_CALL(lseek, fd, position_of(DESCRIPTOR_MSR, cpu, msr), VKI_SEEK_SET);
}

bool descriptor_exists_for(const struct event *event)
{
    struct flock lock = lock_of(event);

    HOST_CALL(fcntl, machine_fd, F_OFD_GETLK, (uint64_t)&lock);
    return lock.l_type != F_UNLCK;
}
