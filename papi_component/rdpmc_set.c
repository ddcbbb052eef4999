/* An event set: its life from open to close, and the reads that the fast path cannot serve. */
#include "rdpmc_set.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

_Static_assert(offsetof(struct rdpmc_set, slots[1]) == RDPMC_LINE_BYTES, "one event, one line");

/* An unlimited main stack is reported down to the next mapping, and others may be mapped there. */
#define STACK_BYTES_MAX (UINT32_C(64) << 20)

#define LOST_COUNTER                                                                               \
    "counts were missed: Linux took a counter away, or the thread moved to another kind of core"
#define LOST_BARE                                                                                  \
    "the thread left its bare counter's CPU, or someone wrote to the counter or stopped it"
#define LOST_AT_FORK "the counters stayed with the parent at fork"
#define LOST_WITH_THREAD "the thread that started the set has exited"

/* The sets from their first open to their release, kept so that a forked child and PAPI_shutdown
 * can find them. */
static struct rdpmc_set *open_sets;
static pthread_mutex_t open_sets_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_handlers_once = PTHREAD_ONCE_INIT;

static void set_state(struct rdpmc_set *set, enum rdpmc_state state)
{
    bool fast =
        state == RDPMC_RUNNING && set->fence == PAPI_RDPMC_FENCE_LFENCE && set->group.bare_cpu < 0;

    for (uint32_t i = 0; i < set->group.count; i++)
        fast = fast && !set->group.counters[i].needs_syscall;
    set->state = state;
    set->fast_bytes = fast ? set->stack_bytes : 0;
}

/* A caller elsewhere, as on a coroutine's or a signal's stack, takes the slower path. */
static void note_stack(struct rdpmc_set *set)
{
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size = 0;

    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    set->stack_bytes = size < STACK_BYTES_MAX ? (uint32_t)size : STACK_BYTES_MAX;
    set->stack_bottom = (uintptr_t)bottom + size - set->stack_bytes;
}

static void lock_sets(void)
{
    pthread_mutex_lock(&open_sets_mutex);
}

static void unlock_sets(void)
{
    pthread_mutex_unlock(&open_sets_mutex);
}

static void disown_sets(void)
{
    for (struct rdpmc_set *set = open_sets; set; set = set->next) {
        rdpmc_group_disown(&set->group);
        set->thread = 0;
        set->loss = LOST_AT_FORK;
        set_state(set, set->state == RDPMC_STOPPED ? RDPMC_STOPPED : RDPMC_LOST);
    }
    unlock_sets();
}

static void install_fork_handlers(void)
{
    pthread_atfork(lock_sets, unlock_sets, disown_sets);
}

/* The link that points to the set, or else the list's end. Needs the lock. */
static struct rdpmc_set **link_to(const struct rdpmc_set *set)
{
    struct rdpmc_set **link = &open_sets;

    while (*link && *link != set)
        link = &(*link)->next;
    return link;
}

static void leave_blanks(struct rdpmc_set *set)
{
    for (uint32_t i = 0; i < set->group.count; i++) {
        struct rdpmc_counter *counter = &set->group.counters[i];

        if (!counter->mapping)
            continue;

        struct rdpmc_blank *blank = mmap(counter->mapping, RDPMC_PAGE_BYTES, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
        if (blank == MAP_FAILED)
            continue;
        counter->mapping = NULL;
        blank->next = set->blanks;
        set->blanks = blank;
    }
}

static void close_set(struct rdpmc_set *set)
{
    lock_sets();
    if (set->bound)
        leave_blanks(set);
    set->bound = false;
    rdpmc_group_close(&set->group);
    set->thread = 0;
    set_state(set, RDPMC_STOPPED);
    unlock_sets();
}

void rdpmc_set_release(struct rdpmc_set *set)
{
    set->bound = false;
    set->count = 0;
    close_set(set);
    while (set->blanks) {
        struct rdpmc_blank *blank = set->blanks;

        set->blanks = blank->next;
        munmap(blank, RDPMC_PAGE_BYTES);
    }
    lock_sets();

    struct rdpmc_set **link = link_to(set);
    if (*link)
        *link = set->next;
    set->next = NULL;
    unlock_sets();
}

void rdpmc_set_release_all(void)
{
    while (open_sets)
        rdpmc_set_release(open_sets);
}

/* Names are parsed anew at each open, because their meaning depends on the kind of core. */
static int open_set(struct rdpmc_set *set, struct rdpmc_error *error)
{
    struct rdpmc_event events[RDPMC_GROUP_MAX];
    struct rdpmc_cpu cpu;
    int status;

    close_set(set);
    if (set->count == 0)
        return 0;
    rdpmc_cpu_detect(&cpu);
    for (uint32_t i = 0; i < set->count; i++) {
        status = rdpmc_event_parse(&events[i], set->names[i], cpu.core, error);
        if (status)
            return status;
        if (events[i].domain == RDPMC_DOMAIN_UNSET)
            events[i].domain = set->domain;
    }
    pthread_once(&fork_handlers_once, install_fork_handlers);
    lock_sets();
    status = rdpmc_group_open(&set->group, &cpu, events, set->count, set->allow_syscall, error);
    if (!status) {
        *link_to(set) = set;
        set->thread = papi_rdpmc_thread();
        note_stack(set);
        set->thread_id = (pid_t)syscall(SYS_gettid);
    }
    unlock_sets();
    return status;
}

static bool thread_runs_a_set(void)
{
    bool found = false;

    lock_sets();
    for (const struct rdpmc_set *set = open_sets; set && !found; set = set->next)
        found = set->thread == papi_rdpmc_thread() && set->state == RDPMC_RUNNING;
    unlock_sets();
    return found;
}

int rdpmc_set_assign(struct rdpmc_set *set, const char *const *names, uint32_t count,
                     struct rdpmc_error *error)
{
    const bool grows = count > set->count;

    /* PAPI repeats a set's events whenever the thread has used another set in between. */
    if (count == set->count && !memcmp(names, set->names, count * sizeof *names))
        return 0;
    memcpy(set->names, names, count * sizeof *names);
    set->count = count;
    if (!grows) { /* start opens it again, so taking events away cannot fail */
        close_set(set);
        return 0;
    }

    int status = open_set(set, error);
    /* Linux accepts a group that can never run beside the NMI watchdog. Only enabling tells, and
     * only while no set of our own holds counters. A bare counter may be programmed later. */
    if (!status && set->group.bare_cpu < 0 && !thread_runs_a_set()) {
        status = rdpmc_group_enable(&set->group, error);
        rdpmc_group_disable(&set->group);
    }
    return status ? rdpmc_wrap(error, status, "cannot add %s: %s", names[count - 1], error->cause)
                  : 0;
}

int rdpmc_set_choose_domain(struct rdpmc_set *set, enum rdpmc_domain domain,
                            struct rdpmc_error *error)
{
    const enum rdpmc_domain before = set->domain;

    set->domain = domain;

    const int status = open_set(set, error);
    if (status)
        set->domain = before;
    return status;
}

void rdpmc_set_choose_fence(struct rdpmc_set *set, papi_rdpmc_fence_t fence)
{
    set->fence = fence;
    set_state(set, set->state);
}

/* Brings a slot up to date by the full protocol. False if the event has no counter. */
static bool sample_slot(struct rdpmc_set *set, uint32_t i, uint64_t *time_lost)
{
    const struct rdpmc_counter *counter = &set->group.counters[i];
    struct rdpmc_slot *slot = &set->slots[i];
    papi_rdpmc_sample_t sample;

    if (counter->needs_syscall) {
        struct rdpmc_reading reading;

        if (rdpmc_counter_read(counter, &reading))
            return false;
        slot->count = reading.count - set->base[i];
        *time_lost = reading.time_enabled - reading.time_running;
    } else {
        if (!papi_rdpmc_sample(counter->page, &sample))
            return false;
        /* No kernel carries a bare counter's wraps into an offset, or tells of a write to it. */
        if (set->group.bare_cpu >= 0) {
            const uint64_t step = (sample.raw - slot->raw) & set->mask;

            if ((set->state == RDPMC_RUNNING && step > set->mask / 2) ||
                (counter->never_rests && papi_rdpmc_raw(sample.ecx) == sample.raw))
                return false;
            slot->count += step;
        } else {
            slot->count = sample.total - set->base[i];
        }
        slot->lock = sample.lock;
        slot->ecx = sample.ecx;
        slot->raw = sample.raw;
        *time_lost = sample.time_lost;
    }
    slot->value = (long long)slot->count;
    return true;
}

static void zero_counts(struct rdpmc_set *set)
{
    for (uint32_t i = 0; i < set->count; i++) {
        set->base[i] += (uint64_t)set->slots[i].value;
        set->slots[i].count -= (uint64_t)set->slots[i].value;
    }
}

static bool is_on_bare_cpu(const struct rdpmc_set *set)
{
    return set->group.bare_cpu < 0 || sched_getcpu() == set->group.bare_cpu;
}

static int lose(struct rdpmc_set *set, const char *cause, struct rdpmc_error *error)
{
    set->loss = cause;
    set_state(set, RDPMC_LOST);
    return rdpmc_advise(rdpmc_error_set(error, -ESTALE, "%s", cause),
                        "PAPI_reset starts counting again");
}

/* The group was opened for one thread, and for one kind of core or one CPU. */
static bool group_suits_caller(const struct rdpmc_set *set)
{
    struct rdpmc_error ignored;
    struct rdpmc_cpu cpu;

    if (set->thread != papi_rdpmc_thread() || set->thread_id != syscall(SYS_gettid))
        return false;
    if (set->group.bare_cpu >= 0)
        return rdpmc_cpu_pinned(&ignored) == set->group.bare_cpu;
    if (!set->group.cpu.hybrid)
        return true;
    rdpmc_cpu_detect(&cpu);
    return !cpu.pmu.spans_two_kinds && cpu.pmu.type == set->group.cpu.pmu.type &&
           cpu.core == set->group.cpu.core;
}

static int take_first_samples(struct rdpmc_set *set, struct rdpmc_error *error)
{
    for (uint32_t i = 0; i < set->count; i++) {
        if (!sample_slot(set, i, &set->time_lost[i]))
            return rdpmc_advise(rdpmc_error_set(error, -EBUSY, "Linux gave the events no counters"),
                                "try again");
    }
    return 0;
}

int rdpmc_set_start(struct rdpmc_set *set, struct rdpmc_error *error)
{
    int status = group_suits_caller(set) ? 0 : open_set(set, error);

    if (status)
        return status;
    set_state(set, RDPMC_STOPPED);
    set->slot_bytes = set->count * (uint32_t)sizeof(struct rdpmc_slot);
    for (uint32_t i = 0; i < set->count; i++) {
        set->slots[i].page = set->group.counters[i].page;
        set->mask = papi_rdpmc_mask(set->slots[i].page->pmc_width);
    }
    status = rdpmc_group_enable(&set->group, error);
    if (!status)
        status = take_first_samples(set, error);
    if (status) {
        rdpmc_set_stop(set);
        return status;
    }
    zero_counts(set);
    set_state(set, RDPMC_RUNNING);
    return 0;
}

void rdpmc_set_stop(struct rdpmc_set *set)
{
    rdpmc_group_disable(&set->group);
    set_state(set, RDPMC_STOPPED);
}

/* rdpmc reads the caller's core, where another thread's events are not. */
static int refuse_other_thread(struct rdpmc_set *set, struct rdpmc_error *error)
{
    if (syscall(SYS_tgkill, getpid(), set->thread_id, 0) && errno == ESRCH)
        return lose(set, LOST_WITH_THREAD, error);
    return rdpmc_fail(error, -EINVAL, "only the thread that started a set can read it");
}

int rdpmc_set_read(struct rdpmc_set *set, struct rdpmc_error *error)
{
    if (set->thread && set->thread != papi_rdpmc_thread())
        return refuse_other_thread(set, error);
    if (set->state != RDPMC_RUNNING)
        return lose(set, set->loss ? set->loss : LOST_COUNTER, error);
    /* Before, because another kind of core may lack the counter. After, for a move in between. */
    if (!is_on_bare_cpu(set))
        return lose(set, LOST_BARE, error);
    papi_rdpmc_fence(set->fence);
    for (uint32_t i = 0; i < set->count; i++) {
        uint64_t time_lost;

        if (!sample_slot(set, i, &time_lost) || time_lost != set->time_lost[i])
            return lose(set, set->group.bare_cpu < 0 ? LOST_COUNTER : LOST_BARE, error);
    }
    papi_rdpmc_fence(set->fence);
    return is_on_bare_cpu(set) ? 0 : lose(set, LOST_BARE, error);
}

int rdpmc_set_reset(struct rdpmc_set *set, struct rdpmc_error *error)
{
    const int status = rdpmc_set_read_fast(set) ? 0 : rdpmc_set_read(set, error);

    if (status == -ESTALE)
        return rdpmc_set_start(set, error);
    if (!status)
        zero_counts(set);
    return status;
}

int rdpmc_set_bind(struct rdpmc_set *set, papi_rdpmc_reader_t *reader, struct rdpmc_error *error)
{
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    if (rdpmc_cpu_check_one_kind(&cpu, error) ||
        (set->group.bare_cpu >= 0 && rdpmc_cpu_pinned(error) < 0))
        return -EINVAL;

    const int status = rdpmc_set_read(set, error);
    if (status)
        return status;
    set->bound = true;
    return rdpmc_group_bind(&set->group, reader, error);
}
