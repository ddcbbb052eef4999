/* PAPI 5's counter calls, for C and Fortran. A thread keeps its set from one start to the next, so
 * that the same events start again without a system call. */
#include "../changes.h"
#include "../lifetime.h"
#include "../thread_line.h"
#include "papi_component/counters/thread.h"
#include "papi_counters.h"

#include <stdlib.h>

/* Stops and frees the calling thread's set. */
static void release_own(void)
{
    struct thread_line *line = thread_line();

    if (line->counter_epoch == lifetime_epoch)
        changes_discard_set(line->counter_set);
    free(line->counter_codes);
    line->counter_codes = NULL;
    line->counter_epoch = 0;
    line->counters_run = false;
}

static int initialise(void)
{
    const int version = lifetime_initialise();

    return version > 0 ? PAPI_OK : version;
}

int PAPI_num_counters(void)
{
    const int code = initialise();

    return code == PAPI_OK ? PAPI_get_opt(PAPI_MAX_HWCTRS, NULL) : code;
}

static SLOW_PATH int choose_events(const int *events, int count)
{
    static struct rdpmc_watcher watcher = {.at_exit = release_own};
    int set = PAPI_NULL, code = count > UINT8_MAX ? PAPI_ECOUNT : initialise();

    release_own();
    if (code == PAPI_OK)
        code = thread_line_claim() && rdpmc_thread_watch(&watcher) ? PAPI_create_eventset(&set)
                                                                   : PAPI_ENOMEM;
    if (code != PAPI_OK)
        return code;

    struct thread_line *line = thread_line();
    line->counter_set = set;
    line->counter_epoch = lifetime_epoch;
    line->counter_defaults = changes_of_defaults;
    line->counter_events = (uint8_t)count;
    line->counter_codes = malloc((size_t)count * sizeof *events);
    code = line->counter_codes ? PAPI_OK : PAPI_ENOMEM;
    for (int i = 0; code == PAPI_OK && i < count; i++)
        code = PAPI_add_event(set, line->counter_codes[i] = events[i]);
    if (code != PAPI_OK)
        release_own();
    return code;
}

PAPI_RDPMC_INLINE bool is_running(const struct thread_line *line)
{
    return line->counters_run && line->counter_epoch == lifetime_epoch;
}

PAPI_RDPMC_INLINE bool has_events(const struct thread_line *line, const int *events, int count)
{
    if (line->counter_epoch != lifetime_epoch || line->counter_defaults != changes_of_defaults ||
        line->counter_events != count)
        return false;
    while (count && line->counter_codes[count - 1] == events[count - 1])
        count--;
    return count == 0;
}

int PAPI_start_counters(int *events, int array_len)
{
    const struct thread_line *line = thread_line();

    if (!events || array_len <= 0 || is_running(line))
        return PAPI_EINVAL;

    int code = has_events(line, events, array_len) ? PAPI_OK : choose_events(events, array_len);
    if (code == PAPI_OK)
        code = PAPI_start(thread_line()->counter_set);
    thread_line()->counters_run = code == PAPI_OK;
    return code;
}

PAPI_RDPMC_INLINE bool can_read(const struct thread_line *line, const long long *values, int room)
{
    return is_running(line) && values && room >= line->counter_events;
}

int PAPI_read_counters(long long *values, int array_len)
{
    const struct thread_line *line = thread_line();
    const int set = line->counter_set;
    const int code = can_read(line, values, array_len) ? PAPI_read(set, values) : PAPI_EINVAL;

    /* These calls have no other way to start counting again after a loss. */
    if (RARELY(code == PAPI_ECLOST))
        PAPI_reset(set);
    return code == PAPI_OK ? PAPI_reset(set) : code;
}

int PAPI_accum_counters(long long *values, int array_len)
{
    const struct thread_line *line = thread_line();
    const int set = line->counter_set;
    const int code = can_read(line, values, array_len) ? PAPI_accum(set, values) : PAPI_EINVAL;

    if (RARELY(code == PAPI_ECLOST))
        PAPI_reset(set);
    return code;
}

int PAPI_stop_counters(long long *values, int array_len)
{
    const struct thread_line *line = thread_line();

    if (!can_read(line, values, array_len))
        return is_running(line) ? PAPI_EINVAL : PAPI_ENOTRUN;

    const int code = PAPI_stop(line->counter_set, values);
    if (code == PAPI_OK)
        thread_line()->counters_run = false;
    else
        release_own();
    return code;
}

/* Fortran compilers on Linux append one underscore to a name. */
#define FORTRAN_CALL(name, type)                                                                   \
    PAPI_RDPMC_API void papif_##name##_(type array[], const int *length, int *check);              \
    void papif_##name##_(type array[], const int *length, int *check)                              \
    {                                                                                              \
        *check = PAPI_##name(array, *length);                                                      \
    }

FORTRAN_CALL(start_counters, int)
FORTRAN_CALL(read_counters, long long)
FORTRAN_CALL(accum_counters, long long)
FORTRAN_CALL(stop_counters, long long)

PAPI_RDPMC_API void papif_num_counters_(int *number);
void papif_num_counters_(int *number)
{
    *number = PAPI_num_counters();
}
