/* Sees each perf_event_open of the process before it happens. libc has no function for that call,
 * so every library and program makes it through `syscall`. */
#ifndef OPENS_H
#define OPENS_H

#include <stdbool.h>
#include <stdint.h>

struct perf_event_attr;

/* While it is set, it is told of each event that the calling thread opens. */
extern __thread void (*opens_observer)(const struct perf_event_attr *attr, int32_t task,
                                       int32_t cpu, uint64_t flags);

/* False if the program's calls of `syscall` do not come here, as when dlopen loaded this. */
bool opens_are_seen(void);

/* A front defines this, for events that may need a counter. `caller` is an address in the code that
 * opens the event; `is_own_thread` tells that the event counts the calling thread alone. */
void opens_before(uintptr_t caller, bool is_own_thread);

#endif
