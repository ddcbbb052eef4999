/* Hands out the threads' lines, and takes them back at thread exit and at fork. */
#include "thread_line.h"

#include "papi_component/counters/thread.h"

_Static_assert(sizeof(struct thread_line) == LINE_BYTES, "one line");

struct thread_line thread_lines[THREAD_LINES];

static __thread struct thread_line local_line = {.region_set = PAPI_NULL};

struct thread_line *thread_line_local(void)
{
    return &local_line;
}

static void on_thread_exit(void)
{
    struct thread_line *line = thread_line();

    if (line == &local_line)
        return;
    local_line = *line;
    __atomic_store_n(&line->thread, 0, __ATOMIC_RELEASE);
}

static void in_child(void)
{
    for (size_t i = 0; i < THREAD_LINES; i++) {
        if (thread_lines[i].thread && thread_lines[i].thread != papi_rdpmc_thread())
            thread_lines[i].thread = 0;
    }
}

bool thread_line_claim(void)
{
    static struct rdpmc_watcher watcher = {.in_child = in_child, .at_exit = on_thread_exit};
    const uintptr_t thread = papi_rdpmc_thread();
    struct thread_line *line = thread_line_entry(thread);
    uintptr_t nobody = 0;

    if (!rdpmc_thread_watch(&watcher))
        return false;
    local_line.thread = thread;
    if (__atomic_compare_exchange_n(&line->thread, &nobody, thread, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_RELAXED))
        *line = local_line;
    return true;
}
