/* When a stopped set may keep its counters. Releasing takes no lock and allocates nothing, because
 * PAPI's software multiplexing and the program's overflow handlers start sets from signals. */
#include "parking.h"

#include "fastpath/binding.h"
#include "fastpath/opens.h"
#include "papi_component/counters/sharing.h"

#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

/* How long it is trusted that nobody else uses the counters: in a set's time enabled, and in starts
 * of sets that take turns. */
#define TRUSTED_NANOSECONDS 1000000000
#define TRUSTED_STARTS 1000

static bool is_forbidden, is_taking_counters;

static __thread struct {
    int sets[HOT_OTHER_KIND];
    uint32_t trusted_starts;
    bool has_met_other_user; /* looking again would disturb it */
} own = {.sets = {PAPI_NULL, PAPI_NULL}};

/* Its number may have gone to another thread's set since. */
static struct hot_set *own_set(uint32_t kind)
{
    struct hot_set *hot = hot_set_at(own.sets[kind]);

    return hot && hot->started_by == papi_rdpmc_thread() && hot->kind == kind ? hot : NULL;
}

void parking_note_start(int set, enum hot_kind kind)
{
    hot_set_at(set)->started_by = papi_rdpmc_thread();
    if (kind != HOT_OTHER_KIND)
        own.sets[kind] = set;
}

bool parking_thread_runs(enum hot_kind kind)
{
    const struct hot_set *hot = kind == HOT_OTHER_KIND ? NULL : own_set(kind);
    int state;

    if (!hot || hot->mode != HOT_PASSED_ON)
        return hot && hot->mode >= HOT_RUNNING;
    return behind()->state(own.sets[kind], &state) == PAPI_OK &&
           (state & (PAPI_RUNNING | PAPI_ATTACHED | PAPI_CPU_ATTACHED)) == PAPI_RUNNING;
}

static bool change_mode(struct hot_set *hot, uint8_t from, uint8_t to)
{
    return __atomic_compare_exchange_n(&hot->mode, &from, to, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
}

void parking_release(struct hot_set *hot)
{
    __atomic_store_n(&hot->review_at, 0, __ATOMIC_SEQ_CST);
    if (change_mode(hot, HOT_PARKED, HOT_RELEASING)) {
        rdpmc_set_stop(hot->served->counters);
        change_mode(hot, HOT_RELEASING, HOT_STOPPED);
    }
    /* Another thread is at it. It is done with the set once the reader has no thread. */
    while (__atomic_load_n(&hot->mode, __ATOMIC_ACQUIRE) == HOT_RELEASING &&
           __atomic_load_n(&hot->reader.thread, __ATOMIC_ACQUIRE))
        sched_yield();
    change_mode(hot, HOT_RELEASING, HOT_STOPPED);
}

void parking_release_own(void)
{
    for (uint32_t kind = 0; kind < HOT_OTHER_KIND; kind++) {
        struct hot_set *hot = own_set(kind);

        if (hot)
            parking_release(hot);
    }
}

/* A start or a stop in another thread has no barrier of its own. After the one here, it has either
 * seen that the set's review has come, or its new mode is seen. */
void parking_forbid(void)
{
    if (__atomic_exchange_n(&is_forbidden, true, __ATOMIC_SEQ_CST) || !hot_set_limit())
        return;
    __atomic_store_n(&is_taking_counters, true, __ATOMIC_SEQ_CST);
    for (int set = 0; set < hot_set_limit(); set++)
        __atomic_store_n(&hot_set_at(set)->review_at, 0, __ATOMIC_SEQ_CST);
    syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0);
    syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0);
    for (int set = 0; set < hot_set_limit(); set++)
        parking_release(hot_set_at(set));
    __atomic_store_n(&is_taking_counters, false, __ATOMIC_RELEASE);
}

void parking_undo_start(struct hot_set *hot)
{
    while (__atomic_load_n(&is_taking_counters, __ATOMIC_ACQUIRE) &&
           __atomic_load_n(&hot->reader.thread, __ATOMIC_ACQUIRE))
        sched_yield();
    __atomic_store_n(&hot->mode, HOT_PARKED, __ATOMIC_SEQ_CST);
}

/* It remembers the last answer, since another set's window may be open. */
static bool is_ours_or_papis(uintptr_t caller)
{
    static __thread uintptr_t known_caller;
    const struct link_map *object = caller == known_caller ? NULL : binding_object_at(caller);

    if (object && (object == binding_object_at((uintptr_t)opens_before) || behind_has_code(object)))
        known_caller = caller;
    return caller == known_caller;
}

/* PAPI's events run only while one of its sets does, and the front sees those start. Anyone else's
 * may be enabled at any time, and so may PAPI's that count another thread or a CPU. */
void opens_before(uintptr_t caller, bool is_own_thread)
{
    if (is_ours_or_papis(caller) && is_own_thread)
        parking_release_own();
    else
        parking_forbid();
}

/* The set's own counters are disabled. */
static bool may_park(const struct hot_set *hot)
{
    const struct served_set *served = hot->served;
    struct rdpmc_cpu cpu;

    /* An inline reader must see a stopped set as stopped, and the trial would reprogram a bare
     * counter. */
    if (__atomic_load_n(&is_forbidden, __ATOMIC_SEQ_CST) || own.has_met_other_user ||
        served->is_too_large_to_park || served->counters->bound || served->counters->is_bare ||
        parking_thread_runs(hot->kind == HOT_RDPMC ? HOT_PERF_EVENT : HOT_RDPMC))
        return false;
    if (own.trusted_starts) {
        own.trusted_starts--;
        return true;
    }
    rdpmc_cpu_detect(&cpu);
    if (cpu.pmu.spans_two_kinds)
        return false;
    own.has_met_other_user = !opens_are_seen() || !rdpmc_counters_are_free(&cpu);
    own.trusted_starts = TRUSTED_STARTS;
    return !own.has_met_other_user;
}

static int start_counters(struct hot_set *hot, bool parks, struct rdpmc_error *error)
{
    struct served_set *served = hot->served;
    const int status = rdpmc_set_start(served->counters, error);

    if (status || !hot->reader.thread)
        return status;
    served->is_too_large_to_park = !rdpmc_group_leaves_room(&served->counters->group);
    if (parks && !served->is_too_large_to_park)
        __atomic_store_n(&hot->review_at,
                         hot->reader.tallies[0].page->time_enabled + TRUSTED_NANOSECONDS,
                         __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&is_forbidden, __ATOMIC_SEQ_CST))
        hot->review_at = 0;
    return 0;
}

int parking_start_counters(struct hot_set *hot, struct rdpmc_error *error)
{
    return start_counters(hot, may_park(hot), error);
}

bool parking_take_counters(struct hot_set *hot)
{
    struct rdpmc_error ignored;

    if (!may_park(hot) || start_counters(hot, true, &ignored))
        return false;
    if (hot->reader.thread)
        return true;
    rdpmc_set_stop(hot->served->counters);
    return false;
}

void parking_park(struct hot_set *hot)
{
    __atomic_store_n(&hot->mode, HOT_PARKED, __ATOMIC_SEQ_CST);
    if (!__atomic_load_n(&hot->review_at, __ATOMIC_SEQ_CST))
        parking_release(hot);
}

void parking_review(struct hot_set *hot)
{
    if (hot->review_at)
        own.trusted_starts = 0;
    parking_release(hot);
    if (parking_take_counters(hot))
        parking_park(hot);
}
