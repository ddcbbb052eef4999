/* A set's life from open to close, through its thread's exit and through fork. */
#include "rdpmc_set.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

#define LOST_BARE                                                                                  \
    "the thread left its bare counter's CPU, or someone wrote to the counter or stopped it"
#define LOST_WITH_THREAD "the thread that started the set has exited"

/* The sets from their first open to their release, kept so that a forked child, a thread that
 * exits and PAPI_shutdown can find them. */
static struct rdpmc_set *open_sets;
static pthread_mutex_t open_sets_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t handlers_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static bool has_exit_key;
static const char exit_rounds[PTHREAD_DESTRUCTOR_ITERATIONS]; /* the key points into it */

static void lock_sets(void)
{
    pthread_mutex_lock(&open_sets_mutex);
}

static void unlock_sets(void)
{
    pthread_mutex_unlock(&open_sets_mutex);
}

static void orphan(struct rdpmc_set *set, const char *cause)
{
    set->thread = 0;
    set->loss = cause;
    set->state = set->state == RDPMC_STOPPED ? RDPMC_STOPPED : RDPMC_LOST;
}

static void disown_sets(void)
{
    for (struct rdpmc_set *set = open_sets; set; set = set->next) {
        rdpmc_group_disown(&set->group);
        for (uint32_t i = 0; i < set->group.count; i++)
            set->keys[i].thread = 0;
        orphan(set, RDPMC_LOST_AT_FORK);
    }
    unlock_sets();
}

/* A later thread gets the same address, and must not pass for this one. It waits for the last round
 * of destructors, since the program's own may still stop a set. */
static void on_thread_exit(void *round)
{
    const char *next = (const char *)round + 1;

    if (next < exit_rounds + sizeof exit_rounds) {
        pthread_setspecific(exit_key, next);
        return;
    }
    lock_sets();
    for (struct rdpmc_set *set = open_sets; set; set = set->next) {
        if (set->thread != papi_rdpmc_thread())
            continue;
        rdpmc_group_disable(&set->group);
        orphan(set, LOST_WITH_THREAD);
    }
    unlock_sets();
}

static void install_handlers(void)
{
    pthread_atfork(lock_sets, unlock_sets, disown_sets);
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

/* After dlclose the destructor's code is gone. */
static __attribute__((destructor)) void remove_exit_handler(void)
{
    if (has_exit_key)
        pthread_key_delete(exit_key);
}

/* The link that points to the set, or else the list's end. Needs the lock. */
static struct rdpmc_set **link_to(const struct rdpmc_set *set)
{
    struct rdpmc_set **link = &open_sets;

    while (*link && *link != set)
        link = &(*link)->next;
    return link;
}

static void close_set(struct rdpmc_set *set)
{
    lock_sets();
    for (uint32_t i = 0; set->bound && i < set->group.count; i++)
        rdpmc_blanks_leave(&set->blanks, &set->group.counters[i], &set->keys[i]);
    rdpmc_group_close(&set->group);
    set->thread = 0;
    set->state = RDPMC_STOPPED;
    unlock_sets();
}

void rdpmc_set_release(struct rdpmc_set *set)
{
    set->bound = false;
    set->count = 0;
    close_set(set);
    rdpmc_blanks_free(&set->blanks);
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
    pthread_once(&handlers_once, install_handlers);
    if (!has_exit_key || pthread_setspecific(exit_key, exit_rounds))
        return rdpmc_fail(error, -ENOMEM, "the process has no thread-specific key to spare");
    lock_sets();
    status = rdpmc_group_open(&set->group, &cpu, events, set->count, set->allow_syscall, error);
    if (!status) {
        *link_to(set) = set;
        set->thread = papi_rdpmc_thread();
        set->is_bare = set->group.bare_cpu >= 0;
    }
    for (uint32_t i = 0; i < set->group.count; i++) {
        set->keys[i] = (struct rdpmc_page_key){events[i], set->thread};
        rdpmc_blanks_reuse(&set->blanks, &set->group.counters[i], &set->keys[i]);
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
    if (!status && !set->is_bare && !thread_runs_a_set()) {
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

static __attribute__((noinline)) bool sample_by_syscall(struct rdpmc_set *set, uint32_t i,
                                                        uint64_t *time_lost)
{
    struct rdpmc_reading reading;

    if (rdpmc_counter_read(&set->group.counters[i], &reading))
        return false;
    set->tallies[i].total = reading.count;
    *time_lost = reading.time_enabled - reading.time_running;
    return true;
}

/* No kernel carries a bare counter's wraps into an offset, or tells of a write to it. */
static bool follow_bare(struct rdpmc_set *set, uint32_t i, const papi_rdpmc_sample_t *sample)
{
    struct rdpmc_tally *tally = &set->tallies[i];
    const uint64_t mask = papi_rdpmc_mask(tally->page->pmc_width);
    const uint64_t step = (sample->raw - tally->raw) & mask;

    if ((set->state == RDPMC_RUNNING && step > mask / 2) ||
        (set->group.counters[i].never_rests && papi_rdpmc_raw(sample->ecx) == sample->raw))
        return false;
    tally->total += step;
    tally->raw = sample->raw;
    return true;
}

/* False if the event has no counter. */
PAPI_RDPMC_INLINE bool sample_counter(struct rdpmc_set *set, uint32_t i, uint64_t *time_lost)
{
    struct rdpmc_tally *tally = &set->tallies[i];
    papi_rdpmc_sample_t sample;

    if (!tally->page)
        return sample_by_syscall(set, i, time_lost);
    if (!papi_rdpmc_sample(tally->page, &sample))
        return false;
    *time_lost = sample.time_lost;
    if (set->is_bare)
        return follow_bare(set, i, &sample);
    tally->total = sample.total;
    return true;
}

static void zero_counts(struct rdpmc_set *set)
{
    for (uint32_t i = 0; i < set->count; i++)
        set->tallies[i].base = set->tallies[i].total;
}

static bool is_on_bare_cpu(const struct rdpmc_set *set)
{
    return !set->is_bare || sched_getcpu() == set->group.bare_cpu;
}

/* The group was opened for one thread, and for one kind of core or one CPU. */
static bool group_suits_caller(const struct rdpmc_set *set)
{
    struct rdpmc_error ignored;
    struct rdpmc_cpu cpu;

    if (set->thread != papi_rdpmc_thread())
        return false;
    if (set->is_bare)
        return rdpmc_cpu_pinned(&ignored) == set->group.bare_cpu;
    if (!set->group.cpu.hybrid)
        return true;
    rdpmc_cpu_detect(&cpu);
    return !cpu.pmu.spans_two_kinds && cpu.pmu.type == set->group.cpu.pmu.type &&
           cpu.core == set->group.cpu.core;
}

static int take_first_samples(struct rdpmc_set *set, struct rdpmc_error *error)
{
    set->has_usual_counters = !set->is_bare;
    for (uint32_t i = 0; i < set->count; i++) {
        const struct rdpmc_counter *counter = &set->group.counters[i];

        set->has_usual_counters &=
            !counter->needs_syscall && counter->page->pmc_width == PAPI_RDPMC_USUAL_WIDTH;
        set->tallies[i].page = counter->needs_syscall ? NULL : counter->page;
        if (!sample_counter(set, i, &set->tallies[i].time_lost))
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
    set->state = RDPMC_STOPPED;
    status = rdpmc_group_enable(&set->group, error);
    if (!status)
        status = take_first_samples(set, error);
    if (status) {
        rdpmc_set_stop(set);
        return status;
    }
    zero_counts(set);
    set->state = RDPMC_RUNNING;
    return 0;
}

void rdpmc_set_stop(struct rdpmc_set *set)
{
    rdpmc_group_disable(&set->group);
    set->state = RDPMC_STOPPED;
}

bool rdpmc_set_sample(struct rdpmc_set *set)
{
    /* rdpmc reads the caller's core, where another thread's events are not. */
    if (set->thread != papi_rdpmc_thread() || set->state != RDPMC_RUNNING)
        return false;

    /* Before, because another kind of core may lack the counter. After, for a move in between. */
    bool counts = is_on_bare_cpu(set);
    papi_rdpmc_fence(set->fence);
    for (uint32_t i = 0; counts && i < set->count; i++) {
        uint64_t time_lost;

        counts = sample_counter(set, i, &time_lost) && time_lost == set->tallies[i].time_lost;
    }
    papi_rdpmc_fence(set->fence);
    if (counts && is_on_bare_cpu(set))
        return true;
    set->state = RDPMC_LOST;
    set->loss = set->is_bare ? LOST_BARE : RDPMC_LOST_COUNTER;
    return false;
}

int rdpmc_set_explain(const struct rdpmc_set *set, struct rdpmc_error *error)
{
    if (set->thread && set->thread != papi_rdpmc_thread())
        return rdpmc_fail(error, -EINVAL, "only the thread that started a set can read it");
    return rdpmc_advise(
        rdpmc_error_set(error, -ESTALE, "%s", set->loss ? set->loss : RDPMC_LOST_COUNTER),
        RDPMC_LOST_REMEDY);
}

int rdpmc_set_reset(struct rdpmc_set *set, struct rdpmc_error *error)
{
    long long counts[RDPMC_GROUP_MAX];

    if (rdpmc_set_read_usual(set, counts)) {
        for (uint32_t i = 0; i < set->count; i++)
            set->tallies[i].base += (uint64_t)counts[i];
        return 0;
    }
    if (!rdpmc_set_sample(set))
        return rdpmc_set_explain(set, error) == -ESTALE ? rdpmc_set_start(set, error) : error->code;
    zero_counts(set);
    return 0;
}

int rdpmc_set_bind(struct rdpmc_set *set, papi_rdpmc_reader_t *reader, struct rdpmc_error *error)
{
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    if (rdpmc_cpu_check_one_kind(&cpu, error) || (set->is_bare && rdpmc_cpu_pinned(error) < 0))
        return -EINVAL;
    if (!rdpmc_set_sample(set))
        return rdpmc_set_explain(set, error);
    set->bound = true;
    return rdpmc_group_bind(&set->group, reader, error);
}
