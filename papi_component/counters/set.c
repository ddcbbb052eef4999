/* A set's life from open to close, through its thread's exit and through fork. */
#include "set.h"

#include "thread.h"

#include <errno.h>
#include <string.h>

#define LOST_BARE                                                                                  \
    "the thread left its bare counter's CPU, or someone wrote to the counter or stopped it"
#define LOST_AT_FORK "the counters stayed with the parent at fork"
#define LOST_WITH_THREAD "the thread that started the set has exited"

/* The sets from their first open to their release, kept so that a forked child, a thread that
 * exits and PAPI_shutdown can find them. */
static struct rdpmc_set *open_sets;

static void end_counting(struct rdpmc_set *set, enum rdpmc_state state)
{
    set->state = state;
    __atomic_store_n(&set->reader->thread, 0, __ATOMIC_RELEASE);
}

static void orphan(struct rdpmc_set *set, const char *cause)
{
    set->thread = 0;
    set->loss = cause;
    end_counting(set, set->state == RDPMC_STOPPED ? RDPMC_STOPPED : RDPMC_LOST);
}

static void disown_sets(void)
{
    for (struct rdpmc_set *set = open_sets; set; set = set->next) {
        rdpmc_group_disown(&set->group);
        for (uint32_t i = 0; i < set->group.count; i++)
            set->keys[i].thread = 0;
        orphan(set, LOST_AT_FORK);
    }
}

/* A later thread gets the same address, and must not pass for this one. */
static void on_thread_exit(void)
{
    rdpmc_threads_lock();
    for (struct rdpmc_set *set = open_sets; set; set = set->next) {
        if (set->thread != papi_rdpmc_thread())
            continue;
        rdpmc_group_disable(&set->group);
        orphan(set, LOST_WITH_THREAD);
    }
    rdpmc_threads_unlock();
}

void rdpmc_set_init(struct rdpmc_set *set, rdpmc_set_parser *parse)
{
    *set = (struct rdpmc_set){.reader = &set->own_reader, .parse = parse};
    set->reader->fence = PAPI_RDPMC_FENCE_LFENCE;
    set->reader->has_thread_register = rdpmc_has_thread_register();
}

void rdpmc_set_move_reader(struct rdpmc_set *set, struct rdpmc_reader *place)
{
    struct rdpmc_reader *const before = set->reader;

    rdpmc_threads_lock();
    set->reader = place ? place : &set->own_reader;
    *set->reader = *before;
    before->thread = 0;
    rdpmc_threads_unlock();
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
    rdpmc_threads_lock();
    for (uint32_t i = 0; set->bound && i < set->group.count; i++)
        rdpmc_blanks_leave(&set->blanks, &set->group.counters[i], &set->keys[i]);
    rdpmc_group_close(&set->group);
    set->thread = 0;
    end_counting(set, RDPMC_STOPPED);
    rdpmc_threads_unlock();
}

void rdpmc_set_release(struct rdpmc_set *set)
{
    set->bound = false;
    set->count = 0;
    close_set(set);
    rdpmc_blanks_free(&set->blanks);
    rdpmc_threads_lock();

    struct rdpmc_set **link = link_to(set);
    if (*link)
        *link = set->next;
    set->next = NULL;
    rdpmc_threads_unlock();
}

void rdpmc_set_release_all(void)
{
    while (open_sets)
        rdpmc_set_release(open_sets);
}

/* Names are parsed anew at each open, because their meaning depends on the kind of core. */
static int open_set(struct rdpmc_set *set, struct rdpmc_error *error)
{
    static struct rdpmc_watcher watcher = {.in_child = disown_sets, .at_exit = on_thread_exit};
    struct rdpmc_event events[RDPMC_GROUP_MAX];
    struct rdpmc_cpu cpu;
    int status;

    close_set(set);
    if (set->count == 0)
        return 0;
    rdpmc_cpu_detect(&cpu);
    for (uint32_t i = 0; i < set->count; i++) {
        status = set->parse(&events[i], set->names[i], set->domain, &cpu, error);
        if (status)
            return status;
    }
    if (!rdpmc_thread_watch(&watcher))
        return rdpmc_fail(error, -ENOMEM, "the process has no thread-specific key to spare");
    rdpmc_threads_lock();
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
    rdpmc_threads_unlock();
    return status;
}

static bool thread_runs_a_set(void)
{
    bool found = false;

    rdpmc_threads_lock();
    for (const struct rdpmc_set *set = open_sets; set && !found; set = set->next)
        found = set->thread == papi_rdpmc_thread() && set->state == RDPMC_RUNNING;
    rdpmc_threads_unlock();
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

static __attribute__((noinline)) bool sample_by_syscall(const struct rdpmc_counter *counter,
                                                        papi_rdpmc_sample_t *sample)
{
    struct rdpmc_reading reading;

    if (rdpmc_counter_read(counter, &reading))
        return false;
    *sample = (papi_rdpmc_sample_t){.total = reading.count,
                                    .time_lost = reading.time_enabled - reading.time_running};
    return true;
}

/* No kernel carries a bare counter's wraps into an offset, or tells of a write to it. */
static bool follow_bare(struct rdpmc_set *set, uint32_t i, papi_rdpmc_sample_t *sample)
{
    const struct rdpmc_counter *counter = &set->group.counters[i];
    struct rdpmc_history *history = &set->histories[i];
    const uint64_t mask = papi_rdpmc_mask(counter->page->pmc_width);
    const uint64_t step = (sample->raw - history->raw) & mask;

    if ((set->state == RDPMC_RUNNING && step > mask / 2) ||
        (counter->never_rests && papi_rdpmc_raw(sample->ecx) == sample->raw))
        return false;
    sample->total = history->total += step;
    history->raw = sample->raw;
    return true;
}

/* False if the event has no counter. */
PAPI_RDPMC_INLINE bool sample_counter(struct rdpmc_set *set, uint32_t i,
                                      papi_rdpmc_sample_t *sample)
{
    const papi_rdpmc_page_t *page = set->reader->tallies[i].page;

    if (!page)
        return sample_by_syscall(&set->group.counters[i], sample);
    return papi_rdpmc_sample(page, sample) && (!set->is_bare || follow_bare(set, i, sample));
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

static bool is_usual(const struct rdpmc_counter *counter)
{
    return !counter->needs_syscall && counter->page == counter->mapping &&
           counter->page->pmc_width == PAPI_RDPMC_USUAL_WIDTH;
}

static int take_first_samples(struct rdpmc_set *set, struct rdpmc_error *error)
{
    struct rdpmc_reader *reader = set->reader;
    bool are_usual = true;

    reader->count = (uint8_t)set->count;
    for (uint32_t i = 0; i < set->count; i++) {
        const struct rdpmc_counter *counter = &set->group.counters[i];
        papi_rdpmc_sample_t sample;

        reader->tallies[i].page = counter->needs_syscall ? NULL : counter->page;
        if (!sample_counter(set, i, &sample))
            return rdpmc_advise(rdpmc_error_set(error, -EBUSY, "Linux gave the events no counters"),
                                "try again");
        reader->tallies[i].base = sample.total;
        set->histories[i].time_lost = sample.time_lost;
        if (i == 0) {
            reader->time_lost = (uint32_t)sample.time_lost;
            reader->lock = sample.lock;
            reader->ecx = sample.ecx;
        }
        are_usual &= is_usual(counter);
    }
    reader->thread = are_usual ? set->thread : 0;
    return 0;
}

int rdpmc_set_start(struct rdpmc_set *set, struct rdpmc_error *error)
{
    int status = group_suits_caller(set) ? 0 : open_set(set, error);

    if (status)
        return status;
    end_counting(set, RDPMC_STOPPED);
    status = rdpmc_group_enable(&set->group, error);
    if (!status)
        status = take_first_samples(set, error);
    if (status)
        rdpmc_set_stop(set);
    else
        set->state = RDPMC_RUNNING;
    return status;
}

void rdpmc_set_stop(struct rdpmc_set *set)
{
    rdpmc_group_disable(&set->group);
    end_counting(set, RDPMC_STOPPED);
}

bool rdpmc_set_read(struct rdpmc_set *set, long long *counts)
{
    const struct rdpmc_reader *reader = set->reader;

    /* rdpmc reads the caller's core, where another thread's events are not. */
    if (set->thread != papi_rdpmc_thread() || set->state != RDPMC_RUNNING)
        return false;

    /* Before, because another kind of core may lack the counter. After, for a move in between. */
    bool has_counted = is_on_bare_cpu(set);
    papi_rdpmc_fence(reader->fence);
    for (uint32_t i = 0; has_counted && i < set->count; i++) {
        papi_rdpmc_sample_t sample;

        has_counted =
            sample_counter(set, i, &sample) && sample.time_lost == set->histories[i].time_lost;
        if (has_counted)
            counts[i] = (long long)(sample.total - reader->tallies[i].base);
    }
    papi_rdpmc_fence(reader->fence);
    if (has_counted && is_on_bare_cpu(set))
        return true;
    end_counting(set, RDPMC_LOST);
    set->loss = set->is_bare ? LOST_BARE : RDPMC_LOST_COUNTER;
    return false;
}

bool rdpmc_set_read_remotely(const struct rdpmc_set *set, long long *counts)
{
    for (uint32_t i = 0; i < set->count; i++) {
        papi_rdpmc_sample_t sample;

        if (!sample_by_syscall(&set->group.counters[i], &sample) ||
            sample.time_lost != set->histories[i].time_lost)
            return false;
        counts[i] = (long long)(sample.total - set->reader->tallies[i].base);
    }
    return true;
}

int rdpmc_set_explain_loss(const struct rdpmc_set *set, struct rdpmc_error *error)
{
    return rdpmc_advise(
        rdpmc_error_set(error, -ESTALE, "%s", set->loss ? set->loss : RDPMC_LOST_COUNTER),
        "PAPI_reset starts counting again");
}

int rdpmc_set_explain(const struct rdpmc_set *set, struct rdpmc_error *error)
{
    if (set->thread && set->thread != papi_rdpmc_thread())
        return rdpmc_fail(error, -EINVAL, "only the thread that started a set can read it");
    return rdpmc_set_explain_loss(set, error);
}

int rdpmc_set_reset(struct rdpmc_set *set, struct rdpmc_error *error)
{
    long long counts[RDPMC_GROUP_MAX];

    if (rdpmc_reader_is_callers(set->reader) && rdpmc_reader_zero(set->reader))
        return 0;
    if (rdpmc_set_read(set, counts)) {
        rdpmc_reader_advance(set->reader, counts);
        return 0;
    }
    if (rdpmc_set_explain(set, error) != -ESTALE)
        return error->code;
    if (!rdpmc_set_start(set, error))
        return 0;
    return rdpmc_wrap(error, error->code, "the set has stopped: %s", error->cause);
}

int rdpmc_set_refuse(const char *feature, struct rdpmc_error *error)
{
    return rdpmc_advise(
        rdpmc_error_set(error, -EOPNOTSUPP, "%s is not possible with rdpmc", feature),
        "use the perf_event component");
}

int rdpmc_set_refuse_write(struct rdpmc_error *error)
{
    return rdpmc_advise(rdpmc_error_set(error, -EOPNOTSUPP, "counters cannot be written"),
                        "PAPI_reset zeroes them");
}

int rdpmc_set_bind(struct rdpmc_set *set, papi_rdpmc_reader_t *reader, struct rdpmc_error *error)
{
    long long counts[RDPMC_GROUP_MAX];
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    if (rdpmc_cpu_check_one_kind(&cpu, error) || (set->is_bare && rdpmc_cpu_pinned(error) < 0))
        return -EINVAL;
    if (!rdpmc_set_read(set, counts))
        return rdpmc_set_explain(set, error);
    set->bound = true;
    return rdpmc_group_bind(&set->group, reader, error);
}
