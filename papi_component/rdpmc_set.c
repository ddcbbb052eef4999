/* An event set: its life from open to close, and the reads that the fast path cannot serve. */
#include "rdpmc_set.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

_Static_assert(offsetof(struct rdpmc_set, lanes[1]) == RDPMC_LINE_BYTES, "one event, one line");

/* The open sets, kept so that a forked child and PAPI_shutdown can find them. */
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
    set->fast_thread = fast ? set->thread : 0;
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
        set_state(set, set->state == RDPMC_STOPPED ? RDPMC_STOPPED : RDPMC_LOST);
    }
    unlock_sets();
}

static void install_fork_handlers(void)
{
    pthread_atfork(lock_sets, unlock_sets, disown_sets);
}

static void close_set(struct rdpmc_set *set)
{
    lock_sets();
    for (struct rdpmc_set **link = &open_sets; *link; link = &(*link)->next) {
        if (*link == set) {
            *link = set->next;
            break;
        }
    }
    rdpmc_group_close(&set->group);
    unlock_sets();
    set->thread = 0;
    set_state(set, RDPMC_STOPPED);
}

void rdpmc_set_close_all(void)
{
    while (open_sets)
        close_set(open_sets);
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
        set->next = open_sets;
        open_sets = set;
        set->thread = papi_rdpmc_thread();
        set->thread_id = (pid_t)syscall(SYS_gettid);
    }
    unlock_sets();
    return status;
}

int rdpmc_set_assign(struct rdpmc_set *set, const char *const *names, uint32_t count,
                     struct rdpmc_error *error)
{
    const bool grows = count > set->count;

    for (uint32_t i = 0; i < count; i++)
        set->names[i] = names[i];
    set->count = count;
    if (!grows) { /* start opens it again, so taking events away cannot fail */
        close_set(set);
        return 0;
    }

    int status = open_set(set, error);
    /* Linux accepts a group that can never run beside the NMI watchdog. Only enabling tells. */
    if (!status)
        status = rdpmc_group_enable(&set->group, error);
    rdpmc_group_disable(&set->group);
    return status ? rdpmc_fail(error, status, "cannot add %s: %s", names[count - 1], error->text)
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

/* Brings a lane up to date by the full protocol. False if the event has no counter. */
static bool sample_lane(struct rdpmc_set *set, uint32_t i, uint64_t *time_lost)
{
    const struct rdpmc_counter *counter = &set->group.counters[i];
    struct rdpmc_lane *lane = &set->lanes[i];
    papi_rdpmc_sample_t sample;

    if (counter->needs_syscall) {
        struct rdpmc_reading reading;

        if (rdpmc_counter_read(counter, &reading))
            return false;
        lane->count = reading.count - set->base[i];
        *time_lost = reading.time_enabled - reading.time_running;
    } else {
        if (!papi_rdpmc_sample(counter->page, &sample))
            return false;
        /* No kernel carries a bare counter's wraps into an offset. */
        if (set->group.bare_cpu >= 0)
            lane->count += (sample.raw - lane->raw) & set->mask;
        else
            lane->count = sample.total - set->base[i];
        lane->lock = sample.lock;
        lane->ecx = sample.ecx;
        lane->raw = sample.raw;
        *time_lost = sample.time_lost;
    }
    lane->value = (long long)lane->count;
    return true;
}

static void zero_counts(struct rdpmc_set *set)
{
    for (uint32_t i = 0; i < set->count; i++) {
        set->base[i] += (uint64_t)set->lanes[i].value;
        set->lanes[i].count -= (uint64_t)set->lanes[i].value;
    }
}

static bool is_on_bare_cpu(const struct rdpmc_set *set)
{
    return set->group.bare_cpu < 0 || sched_getcpu() == set->group.bare_cpu;
}

static int lose(struct rdpmc_set *set, struct rdpmc_error *error)
{
    set_state(set, RDPMC_LOST);
    return rdpmc_fail(error, -ESTALE, "%s; PAPI_reset starts counting again",
                      set->thread ? "counts were missed: Linux took a counter away, or the thread "
                                    "moved to a core that does not have it"
                                  : "the counters stayed with the parent at fork");
}

static int try_start(struct rdpmc_set *set, struct rdpmc_error *error)
{
    if (set->thread != papi_rdpmc_thread() || set->thread_id != syscall(SYS_gettid) ||
        !is_on_bare_cpu(set)) {
        const int status = open_set(set, error);

        if (status)
            return status;
    }

    const int status = rdpmc_group_enable(&set->group, error);
    if (status)
        return status;
    set->end = set->lanes + set->count;
    for (uint32_t i = 0; i < set->count; i++) {
        set->lanes[i].page = set->group.counters[i].page;
        set->mask = papi_rdpmc_mask(set->lanes[i].page->pmc_width);
    }
    set_state(set, RDPMC_RUNNING);
    for (uint32_t i = 0; i < set->count; i++) {
        if (!sample_lane(set, i, &set->time_lost[i]))
            return rdpmc_fail(error, -EBUSY, "Linux gave the events no counters on this core");
    }
    zero_counts(set);
    return 0;
}

int rdpmc_set_start(struct rdpmc_set *set, struct rdpmc_error *error)
{
    const int status = try_start(set, error);

    if (status) /* so that the next start opens it for whichever core the thread is on then */
        close_set(set);
    return status;
}

void rdpmc_set_stop(struct rdpmc_set *set)
{
    rdpmc_group_disable(&set->group);
    set_state(set, RDPMC_STOPPED);
}

int rdpmc_set_read(struct rdpmc_set *set, struct rdpmc_error *error)
{
    if (set->state != RDPMC_RUNNING)
        return lose(set, error);
    /* rdpmc reads the caller's core, where another thread's events are not. */
    if (set->thread != papi_rdpmc_thread())
        return rdpmc_fail(error, -EINVAL, "only the thread that started a set can read it");
    papi_rdpmc_fence(set->fence);
    for (uint32_t i = 0; i < set->count; i++) {
        uint64_t time_lost;

        if (!sample_lane(set, i, &time_lost) || time_lost != set->time_lost[i])
            return lose(set, error);
    }
    papi_rdpmc_fence(set->fence);
    return is_on_bare_cpu(set) ? 0 : lose(set, error);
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
