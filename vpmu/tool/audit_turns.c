/* Valgrind runs threads in the order in which they queue for its lock, which the host's timing
 * decides. So whenever another thread is on its way to that queue or to sleep, the running one
 * waits until it has arrived. */
#include "audit_turns.h"

#include <linux/futex.h>

#include "pub_tool_threadstate.h"

#include "machine.h"

/* About a second. A thread may be busy in a long system call. */
#define POLLS_MAX 100000

struct turn {
    int32_t tid;
    uint64_t futex, since; /* on which it sleeps, or 0; and its place among all that ever did */
};

static struct turn *turns; /* by Valgrind's thread id */
static ThreadId latest, highest;
static uint64_t waits;

void turns_init(void)
{
    turns = VG_(calloc)("vpmu.turns", VG_N_THREADS, sizeof *turns);
}

/* Gives whether it has ended. */
static bool await_sleep(int32_t tid)
{
    for (uint32_t i = 0; i < POLLS_MAX; i++) {
        const char state = host_thread_state(tid);

        if (state != 'R' && state != 'D')
            return state == 'X' || state == 'Z';
        HOST_CALL(sched_yield, 0);
    }
    return false;
}

void turns_begin(ThreadId thread)
{
    if (!turns)
        return;
    turns[thread].futex = 0;
    if (thread == latest && turns[thread].tid)
        return;
    turns[thread].tid = VG_(gettid)();
    /* One that has ended may have woken whoever joins it. */
    if (latest && latest != thread && await_sleep(turns[latest].tid)) {
        turns[latest].tid = 0;
        for (ThreadId other = MAIN_THREAD; other <= highest; other++) {
            if (other != thread && turns[other].tid && await_sleep(turns[other].tid))
                turns[other].tid = 0;
        }
    }
    latest = thread;
    highest = thread > highest ? thread : highest;
}

static struct turn *first_asleep_on(uint64_t futex)
{
    struct turn *first = NULL;

    for (struct turn *turn = turns; turn <= turns + highest; turn++) {
        if (turn->futex == futex && (!first || turn->since < first->since))
            first = turn;
    }
    return first;
}

/* One at a time, and without giving up the lock. Linux wakes them in the order in which they came.
 */
static int64_t wake(uint64_t futex, int32_t most)
{
    int64_t count = 0;

    do {
        const int64_t woken = HOST_CALL(futex, futex, FUTEX_WAKE_PRIVATE, 1);
        struct turn *first = woken > 0 ? first_asleep_on(futex) : NULL;

        if (woken <= 0)
            return count ? count : woken;
        if (first) {
            first->futex = 0;
            await_sleep(first->tid);
        }
    } while (++count < most);
    return count;
}

int64_t turns_serve_futex(ThreadId thread, const uint64_t arguments[6])
{
    const uint32_t operation = (uint32_t)arguments[1] & ~(uint32_t)FUTEX_CLOCK_REALTIME;
    uint32_t word;

    if (!turns)
        return PASS_ON;
    if ((uint32_t)arguments[1] == FUTEX_WAKE_PRIVATE)
        return wake(arguments[0], (int32_t)arguments[2]);
    if ((operation == FUTEX_WAIT_PRIVATE || operation == FUTEX_WAIT_BITSET_PRIVATE) &&
        guest_read(&word, arguments[0], sizeof word) && word == (uint32_t)arguments[2]) {
        turns[thread].futex = arguments[0];
        turns[thread].since = ++waits;
    }
    return PASS_ON;
}

void turns_note_thread(int32_t tid)
{
    if (turns)
        await_sleep(tid);
}

void turns_note_fork(void)
{
    if (turns)
        VG_(memset)(turns, 0, VG_N_THREADS * sizeof *turns);
    latest = highest = VG_INVALID_THREADID;
}
