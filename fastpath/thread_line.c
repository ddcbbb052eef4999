/* Hands out the threads' lines, and takes them and the hot sets back at thread exit and at fork. */
#include "thread_line.h"

#include "counters.h"

#include <pthread.h>
#include <stddef.h>
#include <string.h>

_Static_assert(sizeof(struct thread_line) == LINE_BYTES, "one line");

struct thread_line thread_lines[THREAD_LINES];

static __thread struct thread_line local_line;
static pthread_key_t exit_key;
static bool has_exit_key;

struct thread_line *thread_line_local(void)
{
    return &local_line;
}

/* A destructor of the program's may still call PAPI. That claims the entry again, and so brings
 * another round of this. */
static void on_thread_exit(void *unused)
{
    (void)unused;
    counters_release_own();
    hot_set_leave_thread();

    struct thread_line *line = thread_line();
    if (line == &local_line)
        return;
    local_line = *line;
    __atomic_store_n(&line->thread, 0, __ATOMIC_RELEASE);
}

static void in_child(void)
{
    hot_set_forget_all();
    for (size_t i = 0; i < THREAD_LINES; i++) {
        if (thread_lines[i].thread && thread_lines[i].thread != papi_rdpmc_thread())
            thread_lines[i].thread = 0;
    }
}

static void install_handlers(void)
{
    has_exit_key = pthread_atfork(NULL, NULL, in_child) == 0 &&
                   pthread_key_create(&exit_key, on_thread_exit) == 0;
}

/* After dlclose the destructor's code is gone. */
static __attribute__((destructor)) void remove_exit_handler(void)
{
    if (has_exit_key)
        pthread_key_delete(exit_key);
}

bool thread_line_claim(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const uintptr_t thread = papi_rdpmc_thread();
    struct thread_line *line = thread_line_entry(thread);
    uintptr_t nobody = 0;

    pthread_once(&once, install_handlers);
    if (!has_exit_key || pthread_setspecific(exit_key, line))
        return false;
    local_line.thread = thread;
    if (__atomic_compare_exchange_n(&line->thread, &nobody, thread, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_RELAXED))
        *line = local_line;
    return true;
}
