/* Records are not buffered in the process, so a crash or SIGKILL loses none. */
#include "audit_ring.h"

#include <linux/futex.h>

#include "machine.h"

#define FULL_POLL_NS 100000

struct audit_ring audit_ring;

static uint64_t own_process, own_thread;

void audit_ring_attach(const char *path)
{
    const int fd = VG_(fd_open)(path, VKI_O_RDWR, 0);
    struct vg_stat status;

    /* A process that outlives the audit finds no file, and keeps its records to itself. */
    if (fd < 0)
        return;
    if (VG_(fstat)(fd, &status) || status.size != sizeof audit_ring ||
        HOST_CALL(mmap, (uint64_t)&audit_ring, sizeof audit_ring, VKI_PROT_READ | VKI_PROT_WRITE,
                  VKI_MAP_SHARED | VKI_MAP_FIXED, fd, 0) < 0) {
        COMPLAIN("--audit: %s was not made by 'pmc-compare audit'", path);
        VG_(exit)(1);
    }
    VG_(close)(fd);
}

void audit_ring_sign(uint64_t process, uint64_t thread)
{
    own_process = process;
    own_thread = thread;
}

static uint32_t waiting(void)
{
    return audit_ring.written - __atomic_load_n(&audit_ring.taken, __ATOMIC_ACQUIRE);
}

struct audit_record *audit_ring_claim(enum audit_kind kind, const char *text)
{
    const struct vki_timespec pause = {0, FULL_POLL_NS};

    machine_lock();
    while (audit_ring.reader && waiting() >= AUDIT_SLOTS) {
        HOST_CALL(futex, (uint64_t)&audit_ring.written, FUTEX_WAKE, 1);
        HOST_CALL(nanosleep, (uint64_t)&pause);
        if (HOST_CALL(kill, audit_ring.reader, 0) == -ESRCH)
            audit_ring.reader = 0;
    }

    struct audit_record *record = &audit_ring.slots[audit_ring.written % AUDIT_SLOTS];
    size_t length = 0;
    record->kind = kind;
    record->process = own_process;
    record->thread = own_thread;
    for (; text[length] && length < sizeof record->text - 1; length++)
        record->text[length] = text[length];
    record->text[length] = '\0';
    return record;
}

void audit_ring_publish(void)
{
    /* Orders the record before the count that shows it. */
    __atomic_store_n(&audit_ring.written, audit_ring.written + 1, __ATOMIC_RELEASE);
    if (audit_ring.written % (AUDIT_SLOTS / 4) == 0)
        HOST_CALL(futex, (uint64_t)&audit_ring.written, FUTEX_WAKE, 1);
    machine_unlock();
}

void audit_ring_tell(enum audit_kind kind, const char *text, uint64_t number)
{
    audit_ring_claim(kind, text)->number = number;
    audit_ring_publish();
}
