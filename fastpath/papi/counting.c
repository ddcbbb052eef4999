/* PAPI's calls that count, and those that profilers make while a set runs. In the usual case each
 * is a leaf that saves no register. A set that the front does not serve costs a few instructions
 * more than under stock PAPI. */
#include "parking.h"
#include "serving.h"

#define APART __attribute__((noinline))

PAPI_RDPMC_INLINE int read_counts(struct hot_set *hot, long long *counts)
{
    return USUALLY(rdpmc_reader_is_callers(&hot->reader) &&
                   rdpmc_reader_read(&hot->reader, counts, hot->reader.fence))
               ? PAPI_OK
               : serving_read(hot, counts);
}

PAPI_RDPMC_INLINE bool read_one(struct hot_set *hot, long long *count)
{
    return USUALLY(hot) && USUALLY(hot->mode == HOT_RUNNING_ONE) &&
           rdpmc_reader_read_one(&hot->reader, count);
}

/* The values that the set had at its stop; PAPI has none of them. They stay in their places when
 * events are added or removed, as PAPI's do. */
static SLOW_PATH int read_stopped(int set, long long *values, bool adds)
{
    struct hot_set *hot = hot_set_at(set);
    const int count = behind()->num_events(set);

    if (!values)
        return PAPI_EINVAL;
    for (int i = 0; i < count; i++)
        values[i] = (adds ? values[i] : 0) + (i < RDPMC_GROUP_MAX ? hot->values[i] : 0);
    return PAPI_OK;
}

static SLOW_PATH int reset_stopped(int set)
{
    struct hot_set *hot = hot_set_at(set);
    const int count = behind()->num_events(set);

    for (int i = 0; i < count && i < RDPMC_GROUP_MAX; i++)
        hot->values[i] = 0;
    return PAPI_OK;
}

PAPI_RDPMC_INLINE bool is_papis(const struct hot_set *hot)
{
    return !hot || !hot->has_values;
}

static APART int read_in_general(int set, long long *values)
{
    struct hot_set *hot = hot_set_running(set);
    long long counts[RDPMC_GROUP_MAX];

    if (!hot || !values)
        return read_stopped(set, values, false);

    const int code = read_counts(hot, counts);
    if (USUALLY(code == PAPI_OK))
        hot_set_evaluate(hot, counts, values, false);
    return code;
}

static APART int read_otherwise(int set, long long *values)
{
    return is_papis(hot_set_at(set)) ? behind()->read(set, values) : read_in_general(set, values);
}

static APART int read_several(const struct hot_set *hot, long long *values)
{
    return hot_set_is_callers(hot, HOT_RUNNING_DIRECT) &&
                   rdpmc_reader_read(&hot->reader, values, PAPI_RDPMC_FENCE_LFENCE)
               ? PAPI_OK
               : read_otherwise(hot_set_number(hot), values);
}

static SLOW_PATH int read_nowhere(const struct hot_set *hot)
{
    return read_otherwise(hot_set_number(hot), NULL);
}

int PAPI_read(int EventSet, long long *values)
{
    struct hot_set *hot = hot_set_at(EventSet);
    long long count;

    if (RARELY(!hot))
        return read_otherwise(EventSet, values);
    if (RARELY(!values))
        return read_nowhere(hot);
    if (!read_one(hot, &count))
        return read_several(hot, values);
    *values = count;
    return PAPI_OK;
}

static APART int read_with_time(int set, long long *values, long long *cycles)
{
    const int code = PAPI_read(set, values);

    if (code == PAPI_OK)
        *cycles = (long long)__builtin_ia32_rdtsc();
    return code;
}

int PAPI_read_ts(int EventSet, long long *values, long long *cyc)
{
    return is_papis(hot_set_at(EventSet)) ? behind()->read_ts(EventSet, values, cyc)
                                          : read_with_time(EventSet, values, cyc);
}

static APART int accum_in_general(int set, long long *values)
{
    struct hot_set *hot = hot_set_running(set);
    long long counts[RDPMC_GROUP_MAX];

    if (!hot || !values)
        return read_stopped(set, values, true) == PAPI_OK ? reset_stopped(set) : PAPI_EINVAL;

    const int code = read_counts(hot, counts);
    if (USUALLY(code == PAPI_OK)) {
        rdpmc_reader_advance(&hot->reader, counts);
        hot_set_evaluate(hot, counts, values, true);
    }
    return code;
}

static APART int accum_otherwise(int set, long long *values)
{
    return is_papis(hot_set_at(set)) ? behind()->accum(set, values) : accum_in_general(set, values);
}

int PAPI_accum(int EventSet, long long *values)
{
    struct hot_set *hot = hot_set_at(EventSet);
    long long count;

    if (RARELY(!values) || !read_one(hot, &count))
        return accum_otherwise(EventSet, values);
    *values += count;
    hot->reader.tallies[0].base += (uint64_t)count;
    return PAPI_OK;
}

static APART int reset_in_general(int set)
{
    struct hot_set *hot = hot_set_at(set);

    if (is_papis(hot))
        return behind()->reset(set);
    if (hot->mode < HOT_RUNNING)
        return reset_stopped(set);
    return rdpmc_reader_is_callers(&hot->reader) && rdpmc_reader_zero(&hot->reader)
               ? PAPI_OK
               : serving_reset(hot);
}

int PAPI_reset(int EventSet)
{
    struct hot_set *hot = hot_set_at(EventSet);
    long long count;

    if (!read_one(hot, &count))
        return reset_in_general(EventSet);
    hot->reader.tallies[0].base += (uint64_t)count;
    return PAPI_OK;
}

/* The mode is stored before `review_at` is loaded; parking_forbid has the barrier for that. */
PAPI_RDPMC_INLINE bool unpark(struct hot_set *hot)
{
    __atomic_store_n(&hot->mode, hot->running_mode, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return __atomic_load_n(&hot->review_at, __ATOMIC_RELAXED) != 0;
}

/* Linux updated the page just now; or else the set has lost its counters while it was parked, or is
 * losing them to another thread. */
static SLOW_PATH int start_afresh(struct hot_set *hot)
{
    if (hot->review_at && rdpmc_reader_zero(&hot->reader))
        return PAPI_OK;
    parking_undo_start(hot);
    return serving_start(hot_set_number(hot));
}

/* On a hybrid CPU, a thread that has moved may be on another kind of core, with other codes. */
static APART int start_in_general(int set)
{
    struct hot_set *hot = hot_set_at(set);

    if (!hot || hot->mode != HOT_PARKED || !rdpmc_reader_is_callers(&hot->reader) ||
        (hot->cpu != HOT_ANY_CPU && hot->cpu != current_cpu()))
        return serving_start(set);
    return unpark(hot) && rdpmc_reader_zero(&hot->reader) ? PAPI_OK : start_afresh(hot);
}

int PAPI_start(int EventSet)
{
    struct hot_set *hot = hot_set_at(EventSet);
    long long count;

    if (RARELY(!hot) || RARELY(hot->running_mode != HOT_RUNNING_ONE) ||
        !hot_set_is_callers(hot, HOT_PARKED))
        return start_in_general(EventSet);
    if (RARELY(!unpark(hot)) || RARELY(!rdpmc_reader_read_one(&hot->reader, &count)))
        return start_afresh(hot);
    hot->reader.tallies[0].base += (uint64_t)count;
    return PAPI_OK;
}

static SLOW_PATH int review(struct hot_set *hot)
{
    parking_review(hot);
    return PAPI_OK;
}

/* For the set's own thread. The page's time moves on whenever Linux schedules the thread. The order
 * is that of unpark. */
PAPI_RDPMC_INLINE int park(struct hot_set *hot)
{
    __atomic_store_n(&hot->mode, HOT_PARKED, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return USUALLY(hot->reader.tallies[0].page->time_enabled < hot->review_at) ? PAPI_OK
                                                                               : review(hot);
}

/* Apart from the read, so that what it needs is fetched afterwards. */
static APART int finish_stop(struct hot_set *hot, const long long *counts, long long *values)
{
    hot_set_evaluate(hot, counts, hot->values, false);
    for (uint32_t i = 0; values && i < hot->event_count; i++)
        values[i] = hot->values[i];
    if (USUALLY(rdpmc_reader_is_callers(&hot->reader)))
        return park(hot);
    rdpmc_set_stop(hot->served->counters);
    hot->mode = HOT_STOPPED;
    return PAPI_OK;
}

static APART int stop_in_general(int set, long long *values)
{
    struct hot_set *hot = hot_set_at(set);
    long long counts[RDPMC_GROUP_MAX];
    const int code = read_counts(hot, counts);

    return USUALLY(code == PAPI_OK) ? finish_stop(hot, counts, values) : code;
}

static APART int stop_otherwise(int set, long long *values)
{
    return hot_set_running(set) ? stop_in_general(set, values) : behind()->stop(set, values);
}

int PAPI_stop(int EventSet, long long *values)
{
    struct hot_set *hot = hot_set_at(EventSet);
    long long count;

    if (!read_one(hot, &count))
        return stop_otherwise(EventSet, values);
    hot->values[0] = count;
    if (USUALLY(values))
        *values = count;
    return park(hot);
}

int PAPI_write(int EventSet, long long *values)
{
    struct rdpmc_error error;

    return hot_set_running(EventSet) && values
               ? behind_report(rdpmc_set_refuse_write(&error), &error)
               : behind()->write(EventSet, values);
}

int PAPI_state(int EventSet, int *status)
{
    if (!hot_set_running(EventSet) || !status)
        return behind()->state(EventSet, status);
    *status = PAPI_RUNNING;
    return PAPI_OK;
}

int PAPI_num_events(int EventSet)
{
    const struct hot_set *hot = hot_set_at(EventSet);

    return hot && hot->mode >= HOT_STOPPED ? hot->event_count : behind()->num_events(EventSet);
}
