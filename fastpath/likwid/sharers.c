/* Linux notes each context switch of the program's tasks in a ring for each CPU, which takes no
 * counter, and no system call to read. */
#include "sharers.h"

#include "papi_component/counters/thread.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define RING_BYTES (4 * RDPMC_PAGE_BYTES)
#define NANOSECONDS 1000000000

struct switch_record {
    struct perf_event_header header;
    uint32_t process, thread;
    uint64_t nanoseconds, cpu; /* the last makes the size divide the ring's */
};

/* It is mapped read-only, so Linux writes over the oldest records. */
struct ring {
    struct perf_event_mmap_page page;
    _Alignas(
        RDPMC_PAGE_BYTES) struct switch_record records[RING_BYTES / sizeof(struct switch_record)];
};

static struct ring *rings[MARKER_CPUS_MAX];

static void in_child(void)
{
    memset(rings, 0, sizeof rings);
}

/* The descriptor is closed at once: the mapping keeps the event. */
static int watch(uint32_t cpu)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .sample_type =
                                       PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
                                   .inherit = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1,
                                   .sample_id_all = 1,
                                   .context_switch = 1,
                                   .use_clockid = 1,
                                   .clockid = CLOCK_MONOTONIC};
    const int fd = (int)syscall(SYS_perf_event_open, &attr, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    struct ring *ring =
        fd < 0 ? MAP_FAILED : mmap(NULL, sizeof *ring, PROT_READ, MAP_SHARED, fd, 0);
    const int cause = errno;

    if (fd >= 0)
        close(fd);
    if (ring == MAP_FAILED)
        return -cause;
    rings[cpu] = ring;
    return 0;
}

int sharers_watch(struct rdpmc_error *error)
{
    static struct rdpmc_watcher watcher = {.in_child = in_child};
    int status = rdpmc_thread_watch(&watcher) ? 0 : -ENOMEM;

    for (uint32_t i = 0; !status && i < marker_plan.cpu_count; i++)
        status = watch(marker_plan.cpus[i]);
    if (!status)
        return 0;
    sharers_forget();
    return rdpmc_fail(error, status, "cannot watch context switches: %s", strerror(-status));
}

void sharers_forget(void)
{
    for (uint32_t cpu = 0; cpu < MARKER_CPUS_MAX; cpu++) {
        struct ring *ring = rings[cpu];

        if (ring) {
            rings[cpu] = NULL;
            munmap(ring, sizeof *ring);
        }
    }
}

/* It goes back in time. A task that exits leaves no record, so each turn lasts until the next. If
 * the ring does not reach back far enough, what it has stands for the whole. */
uint64_t sharers_ticks_since(uint32_t cpu, uint64_t ticks)
{
    static __thread uint32_t self;
    const uint64_t capacity = RING_BYTES / sizeof(struct switch_record);
    const double elapsed = (double)(__builtin_ia32_rdtsc() - ticks);
    struct timespec time;

    if (!rings[cpu])
        return 0;
    clock_gettime(CLOCK_MONOTONIC, &time);
    if (!self)
        self = (uint32_t)syscall(SYS_gettid);

    const uint64_t head = __atomic_load_n(&rings[cpu]->page.data_head, __ATOMIC_ACQUIRE) /
                          sizeof(struct switch_record);
    const uint64_t now = (uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_nsec;
    uint64_t span = (uint64_t)(elapsed / marker_plan.ticks_per_second * NANOSECONDS) + 1,
             later = now, shared = 0;
    for (uint64_t back = 1; back <= head && back <= capacity; back++) {
        const struct switch_record record = rings[cpu]->records[(head - back) % capacity];

        if (record.nanoseconds > later) /* it has come, or been written over, just now */
            continue;
        if (now - record.nanoseconds > span)
            break;
        if (record.thread != self && !(record.header.misc & PERF_RECORD_MISC_SWITCH_OUT))
            shared += later - record.nanoseconds;
        later = record.nanoseconds;
        if (back == capacity)
            span = now - later + 1;
    }
    return (uint64_t)(elapsed * (double)shared / (double)span);
}
