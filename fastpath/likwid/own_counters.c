/* Under perf_event: each thread's pinned group, with the events that LIKWID would have counted. */
#include "own_counters.h"

#include "fastpath/notice.h"
#include "papi_component/counters/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/queue.h>

struct own_counters {
    struct rdpmc_group group;
    LIST_ENTRY(own_counters) link;
};

static LIST_HEAD(, own_counters) all;
static __thread struct own_counters *own;

static void close_own(void)
{
    marker_thread.turn = 0;
    if (!own)
        return;
    rdpmc_threads_lock();
    LIST_REMOVE(own, link);
    rdpmc_threads_unlock();
    rdpmc_group_close(&own->group);
    free(own);
    own = NULL;
}

/* The child has the descriptors of the parent's events, and none of their pages. */
static void in_child(void)
{
    struct own_counters *each;

    LIST_FOREACH (each, &all, link)
        rdpmc_group_disown(&each->group);
    marker_thread.turn = 0;
}

static int open_own(const struct marker_group *group, struct rdpmc_error *error)
{
    static struct rdpmc_watcher watcher = {.in_child = in_child, .at_exit = close_own};

    if (!rdpmc_thread_watch(&watcher) || !(own = calloc(1, sizeof *own)))
        return rdpmc_fail(error, -ENOMEM, "out of memory");

    const int status = rdpmc_group_open(&own->group, &marker_plan.cpu, group->opened,
                                        group->counters, false, error);
    rdpmc_threads_lock();
    LIST_INSERT_HEAD(&all, own, link);
    rdpmc_threads_unlock();
    return status ? status : rdpmc_group_enable(&own->group, error);
}

static __attribute__((noinline)) void start_own(struct marker_turn turn)
{
    static uint32_t openings;
    struct rdpmc_error error;

    close_own();
    if (open_own(&marker_plan.groups[turn.group], &error)) {
        notice("a thread's regions go uncounted: %s", rdpmc_error_message(&error).text);
        close_own();
        return;
    }
    for (uint32_t i = 0; i < turn.counters; i++)
        marker_thread.pages[i] = own->group.counters[i].page;
    marker_thread.opening = __atomic_add_fetch(&openings, 1, __ATOMIC_RELAXED);
    marker_thread.turn = turn.number;
}

void own_counters_prepare(struct marker_turn turn)
{
    if (turn.uses_perf_event &&
        (marker_thread.turn != turn.number || !marker_thread.pages[0]->index))
        start_own(turn);
}

void own_counters_stop_all(void)
{
    const struct own_counters *each;

    rdpmc_threads_lock();
    LIST_FOREACH (each, &all, link)
        rdpmc_group_disable(&each->group);
    rdpmc_threads_unlock();
    close_own();
}
