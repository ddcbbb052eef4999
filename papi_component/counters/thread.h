/* Fork and thread exit, for whoever keeps state by a thread's address. */
#ifndef RDPMC_THREAD_H
#define RDPMC_THREAD_H

#include <stdbool.h>

/* Either function may be NULL. A watcher that was added later is called earlier. */
struct rdpmc_watcher {
    void (*in_child)(void); /* with the lock held; it must be async-signal-safe */
    void (*at_exit)(void);  /* after the program's own destructors, which may still count */
    struct rdpmc_watcher *next;
    bool is_added;
};

/* Adds the watcher unless it has been, and has the calling thread's exit watched. False if the
 * process has no thread-specific key to spare. */
bool rdpmc_thread_watch(struct rdpmc_watcher *watcher);

/* For what the watchers look at. No fork happens while it is held. */
void rdpmc_threads_lock(void);
void rdpmc_threads_unlock(void);

#endif
