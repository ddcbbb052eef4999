/* The one pair of handlers for fork and thread exit. */
#include "thread.h"

#include <limits.h>
#include <pthread.h>

static struct rdpmc_watcher *watchers;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t exit_key;
static bool has_exit_key;
static const char exit_rounds[PTHREAD_DESTRUCTOR_ITERATIONS]; /* the key points into it */

void rdpmc_threads_lock(void)
{
    pthread_mutex_lock(&mutex);
}

void rdpmc_threads_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void in_child(void)
{
    for (const struct rdpmc_watcher *watcher = watchers; watcher; watcher = watcher->next) {
        if (watcher->in_child)
            watcher->in_child();
    }
    rdpmc_threads_unlock();
}

/* It waits for the last round of destructors. */
static void at_exit(void *round)
{
    const char *next = (const char *)round + 1;

    if (next < exit_rounds + sizeof exit_rounds) {
        pthread_setspecific(exit_key, next);
        return;
    }
    for (const struct rdpmc_watcher *watcher = __atomic_load_n(&watchers, __ATOMIC_ACQUIRE);
         watcher; watcher = watcher->next) {
        if (watcher->at_exit)
            watcher->at_exit();
    }
}

static void install_handlers(void)
{
    has_exit_key = pthread_atfork(rdpmc_threads_lock, rdpmc_threads_unlock, in_child) == 0 &&
                   pthread_key_create(&exit_key, at_exit) == 0;
}

/* After dlclose the destructor's code is gone. */
static __attribute__((destructor)) void remove_exit_handler(void)
{
    if (has_exit_key)
        pthread_key_delete(exit_key);
}

bool rdpmc_thread_watch(struct rdpmc_watcher *watcher)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, install_handlers);
    rdpmc_threads_lock();
    if (!watcher->is_added) {
        watcher->is_added = true;
        watcher->next = watchers;
        __atomic_store_n(&watchers, watcher, __ATOMIC_RELEASE);
    }
    rdpmc_threads_unlock();
    return has_exit_key &&
           (pthread_getspecific(exit_key) || pthread_setspecific(exit_key, exit_rounds) == 0);
}
