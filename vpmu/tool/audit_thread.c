/* Work gathers in `totals`, and goes to an account when the thread or its side of the API changes.
 */
#include "audit_thread.h"

#include "pub_tool_clientstate.h"
#include "pub_tool_threadstate.h"

#include "../vpmu.h"
#include "audit_misses.h"
#include "audit_ring.h"
#include "cache.h"

struct audited_thread *audited;

static struct audited_thread **threads; /* by Valgrind's thread id; NULL without --audit */
static struct tallies booked;           /* what of `totals` has gone to a thread */
static uint64_t process_number;
static uint32_t created_threads, counting_threads;

static uint64_t fresh_number(void)
{
    machine_lock();

    const uint64_t number = ++machine.serials;
    machine_unlock();
    return number;
}

void audit_thread_init(void)
{
    threads = VG_(calloc)("vpmu.audit", VG_N_THREADS, sizeof(struct audited_thread *));
    process_number = fresh_number();
}

void audit_thread_book(void)
{
    const bool is_in_api = audit_is_in_api();
    struct tallies *account = is_in_api ? &audited->api.work : &audited->program;

    if (is_in_api && audited->outermost && audited->outermost->role == ROLE_LAYER &&
        !audited->low_level.call.function && !audited->high_level.call.function)
        audited->api.layer_fills += tallies_l1d_fills(&totals) - tallies_l1d_fills(&booked);
    for (uint32_t i = 0; i < TALLY_COUNT; i++) {
        account->of[i] += totals.of[i] - booked.of[i];
        booked.of[i] = totals.of[i];
    }
}

void audit_thread_truth(struct tallies *truth)
{
    for (uint32_t i = 0; i < TALLY_FIRST_OF_CACHES; i++)
        truth->of[i] = audited->program.of[i];
    for (uint32_t i = TALLY_FIRST_OF_CACHES; i < TALLY_COUNT; i++)
        truth->of[i] = audited->clean.of[i];
}

static int64_t rank_in_job(void)
{
    static const char *const variables[] = {VPMU_RANK_VARIABLES};

    for (size_t i = 0; i < LENGTH(variables); i++) {
        const char *text = VG_(getenv)(variables[i]);

        if (text && VG_(isdigit)(*text))
            return VG_(strtoll10)(text, NULL);
    }
    return -1;
}

void audit_thread_tell_start(void)
{
    audit_thread_book();
    misses_tell();

    struct audit_start *start = &audit_ring_claim(AUDIT_THREAD_START, VG_(args_the_exename))->start;
    start->rank = rank_in_job();
    start->ordinal = audited->ordinal;
    audit_thread_truth(&start->work);
    audit_ring_publish();
}

/* While a thread runs, no other one begins or ends a window. */
static void tell_uncounted(void)
{
    if (audited->windows || !counting_threads)
        return;

    struct tallies *work = &audit_ring_claim(AUDIT_UNCOUNTED, "")->work;
    audit_thread_truth(work);
    for (uint32_t i = 0; i < TALLY_COUNT; i++)
        work->of[i] -= audited->uncounted.of[i];
    audit_ring_publish();
}

void audit_thread_open_window(void)
{
    tell_uncounted();
    counting_threads += !audited->windows++;
}

void audit_thread_close_window(void)
{
    if (!audited->windows || --audited->windows)
        return;
    if (--counting_threads)
        audit_thread_truth(&audited->uncounted);
}

void audit_thread_create(ThreadId thread)
{
    if (!threads || threads[thread])
        return;
    threads[thread] = VG_(calloc)("vpmu.audit", 1, sizeof(struct audited_thread));
    threads[thread]->ordinal = created_threads++;
    threads[thread]->api_slot = threads[thread]->allocation.slot = NO_SLOT;
}

static void set_aside(void)
{
    audit_thread_book();
    misses_tell();
    tell_uncounted();
}

void audit_thread_switch(ThreadId thread)
{
    if (!threads || (audited && audited == threads[thread]))
        return;
    if (audited)
        set_aside();
    audit_thread_create(thread);
    audited = threads[thread];

    const bool is_new = !audited->number;
    if (is_new)
        audited->number = fresh_number();
    audit_ring_sign(process_number, audited->number);
    if (is_new)
        audit_thread_tell_start();
    audit_thread_truth(&audited->uncounted);
    cache_count_clean(audit_is_in_api() ? NULL : &audited->clean);
}

static void forget(ThreadId thread)
{
    counting_threads -= threads[thread]->windows > 0;
    VG_(free)(threads[thread]->frames);
    VG_(free)(threads[thread]);
    threads[thread] = NULL;
}

void audit_thread_exit(ThreadId thread)
{
    if (!threads || !threads[thread])
        return;
    audit_thread_switch(thread);
    set_aside();
    audit_thread_truth(&audit_ring_claim(AUDIT_THREAD_EXIT, "")->work);
    audit_ring_publish();
    forget(thread);
    audited = NULL;
    cache_count_clean(NULL);
}

void audit_thread_note_fork(ThreadId survivor)
{
    const uint64_t parent = process_number;

    if (!threads)
        return;
    for (ThreadId thread = 0; thread < VG_N_THREADS; thread++) {
        if (threads[thread] && thread != survivor)
            forget(thread);
    }
    process_number = fresh_number();
    audited->number = fresh_number();
    audited->ordinal = audited->windows = counting_threads = 0;
    audited->is_pinned = false;
    created_threads = 1;
    audit_ring_sign(process_number, audited->number);
    audit_ring_tell(AUDIT_FORK, "", parent);
    audit_thread_tell_start();
    booked = (struct tallies){{0}};
}

void audit_thread_end_process(void)
{
    if (threads)
        audit_ring_tell(AUDIT_PROCESS_EXIT, "", 0);
}
