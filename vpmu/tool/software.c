/* Under a software leader the real events form a real group. Under a virtual one each stands
 * alone. */
#include "software.h"

#include "event.h"
#include "schedule.h"

#define READ_WORDS_MAX 2048 /* Linux limits a group's read to 16 KiB */

/* 0 if it is no real perf descriptor. Only those are sent an ioctl. */
static uint64_t id_behind(int fd)
{
    char path[32], target[sizeof PERF_LINK + 1] = "";
    uint64_t id = 0;

    VG_(sprintf)(path, "/proc/self/fd/%d", fd);
    VG_(readlink)(path, target, sizeof target - 1);
    if (!VG_(strcmp)(target, PERF_LINK))
        HOST_CALL(ioctl, fd, PERF_EVENT_IOC_ID, (uint64_t)&id);
    return id;
}

struct event *software_find(int fd)
{
    const uint64_t id = machine.software_events ? id_behind(fd) : 0;

    if (!id)
        return NULL;
    FOR_EACH_SLOT (event) {
        if (event->task && !event->model && event->id == id)
            return event;
    }
    return NULL;
}

static int search_descriptors(uint64_t id)
{
    const int folder = VG_(fd_open)("/proc/self/fd", VKI_O_RDONLY, 0);
    _Alignas(struct vki_dirent64) char entries[1024];
    int found = -1, bytes;

    while (found < 0 &&
           (bytes = VG_(getdents64)(folder, (struct vki_dirent64 *)entries, sizeof entries)) > 0) {
        for (int at = 0; at < bytes;) {
            const struct vki_dirent64 *entry = (const struct vki_dirent64 *)&entries[at];
            const int fd = (int)VG_(strtoll10)(entry->d_name, NULL);

            if (id_behind(fd) == id)
                found = fd;
            at += entry->d_reclen;
        }
    }
    VG_(close)(folder);
    return found;
}

int software_descriptor(struct event *event)
{
    if (id_behind(event->software_fd) == event->id)
        return event->software_fd;

    const int fd = search_descriptors(event->id);
    if (fd >= 0)
        event->software_fd = fd;
    return fd;
}

/* The record lasts as long as the process that opened the event holds it. */
bool software_is_closed(struct event *event)
{
    if (event->owner_pid == VG_(getpid)())
        return software_descriptor(event) < 0;
    return HOST_CALL(kill, event->owner_pid, 0) == -ESRCH;
}

bool software_is_whole_group(struct event *leader)
{
    FOR_EACH_MEMBER (member, leader) {
        if (member->model)
            return false;
    }
    return true;
}

uint64_t software_count(struct event *event)
{
    static uint64_t words[READ_WORDS_MAX];
    const uint64_t format = event->read_format;
    size_t at = 0;

    if (format & PERF_FORMAT_GROUP) {
        const size_t stride = 1 + !!(format & PERF_FORMAT_ID) + !!(format & FORMAT_LOST);

        at = 1 + !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
             !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
        FOR_EACH_MEMBER (member, event->leader) {
            if (member == event || event->leader->model)
                break;
            at += member->model ? 0 : stride;
        }
    }

    const int64_t bytes =
        HOST_CALL(read, software_descriptor(event), (uint64_t)words, sizeof words);
    /* A process that lacks the descriptor gets the value that was last seen. */
    if (bytes > (int64_t)(at * sizeof *words))
        event->own.count = words[at];
    return event->own.count;
}

void software_follow_group(struct event *leader)
{
    FOR_EACH_MEMBER (member, leader) {
        const bool on = member->state > EVENT_OFF && leader->state > EVENT_OFF;

        if (!member->model)
            HOST_CALL(ioctl, software_descriptor(member),
                      on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    }
}
