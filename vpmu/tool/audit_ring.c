/* Records are not buffered in the process, so a crash or SIGKILL loses none. */
#include "audit_ring.h"

#include <linux/futex.h>

#include "machine.h"

#define FULL_POLL_NS 100000

/* The file is mapped over this variable. */
static struct audit_ring ring;

void audit_ring_attach(const char *path)
{
    const int fd = VG_(fd_open)(path, VKI_O_RDWR, 0);
    struct vg_stat status;

    /* A process that outlives the audit finds no file, and keeps its records to itself. */
    if (fd < 0)
        return;
    if (VG_(fstat)(fd, &status) || status.size != sizeof ring ||
        HOST_CALL(mmap, (uint64_t)&ring, sizeof ring, VKI_PROT_READ | VKI_PROT_WRITE,
                  VKI_MAP_SHARED | VKI_MAP_FIXED, fd, 0) < 0) {
        COMPLAIN("--audit: %s was not made by 'pmc-compare audit'", path);
        VG_(exit)(1);
    }
    VG_(close)(fd);
}

static uint32_t waiting(void)
{
    return ring.written - __atomic_load_n(&ring.taken, __ATOMIC_ACQUIRE);
}

struct audit_record *audit_ring_claim(enum audit_kind kind)
{
    const struct vki_timespec pause = {0, FULL_POLL_NS};

    machine_lock();
    while (ring.reader && waiting() >= AUDIT_SLOTS) {
        HOST_CALL(futex, (uint64_t)&ring.written, FUTEX_WAKE, 1);
        HOST_CALL(nanosleep, (uint64_t)&pause);
        if (HOST_CALL(kill, ring.reader, 0) == -ESRCH)
            ring.reader = 0;
    }

    struct audit_record *record = &ring.slots[ring.written % AUDIT_SLOTS];
    record->kind = kind;
    return record;
}

void audit_ring_publish(void)
{
    /* Orders the record before the count that shows it. */
    __atomic_store_n(&ring.written, ring.written + 1, __ATOMIC_RELEASE);
    if (ring.written % (AUDIT_SLOTS / 4) == 0)
        HOST_CALL(futex, (uint64_t)&ring.written, FUTEX_WAKE, 1);
    machine_unlock();
}
