/* PAPI's calls that count. Each answers from a hot set if it can, and otherwise goes on to PAPI. */
#include "behind.h"
#include "drop_in.h"
#include "hot_set.h"

/* A call of another thread's must leave the set to its owner, who may be counting with it. */
static SLOW_PATH void before_reading(int set)
{
    if (hot_set_running(set))
        hot_set_drop(set);
    else
        hot_set_write_back(set);
}

/* Only in drop-in mode can another thread stop or reset a set. */
static SLOW_PATH void before_changing_counts(int set)
{
    const struct hot_set *hot = hot_set_at(set);

    if (hot && hot->running_in && (hot_set_running(set) || drop_in_serves(hot->info)))
        hot_set_drop(set);
}

static SLOW_PATH int primed(int set, int code)
{
    if (code == PAPI_OK)
        hot_set_prime(set);
    return code;
}

static SLOW_PATH int read_through_papi(int set, long long *values)
{
    before_reading(set);
    return primed(set, plain_PAPI_read(set, values));
}

static __attribute__((noinline)) int read_in_general(int set, long long *values)
{
    const struct hot_set *hot = hot_set_running(set);
    long long counts[RDPMC_GROUP_MAX];

    if (!hot || !values || !hot_set_sample(hot, hot->term_count ? counts : values))
        return read_through_papi(set, values);
    if (hot->term_count)
        hot_set_evaluate(hot, counts, values, false);
    return PAPI_OK;
}

/* In the usual case it is a leaf that saves no register. A set that was never hot costs little more
 * than under stock PAPI. */
int PAPI_read(int EventSet, long long *values)
{
    const struct hot_set *hot = hot_set_at(EventSet);

    if (USUALLY(hot && hot->is_plain && hot->running_in == papi_rdpmc_thread_register() && values &&
                hot_set_sample_fenced(hot, values, PAPI_RDPMC_FENCE_LFENCE)))
        return PAPI_OK;
    return hot && hot->info ? read_in_general(EventSet, values) : plain_PAPI_read(EventSet, values);
}

static SLOW_PATH int read_ts_through_papi(int set, long long *values, long long *cycles)
{
    before_reading(set);
    return primed(set, plain_PAPI_read_ts(set, values, cycles));
}

int PAPI_read_ts(int EventSet, long long *values, long long *cyc)
{
    if (!hot_set_running(EventSet))
        return read_ts_through_papi(EventSet, values, cyc);

    const int code = PAPI_read(EventSet, values);
    if (code == PAPI_OK)
        *cyc = (long long)__builtin_ia32_rdtsc();
    return code;
}

static SLOW_PATH int accum_through_papi(int set, long long *values)
{
    before_changing_counts(set);
    return plain_PAPI_accum(set, values);
}

/* One sample ends a count and begins the next, so nothing between them goes uncounted. */
int PAPI_accum(int EventSet, long long *values)
{
    struct hot_set *hot = hot_set_running(EventSet);
    long long counts[RDPMC_GROUP_MAX];

    if (RARELY(!hot || !values || !hot_set_sample(hot, counts)))
        return accum_through_papi(EventSet, values);
    for (uint32_t i = 0; i < hot_set_counters(hot); i++)
        hot->counters[i].base += (uint64_t)counts[i];
    hot_set_evaluate(hot, counts, values, true);
    return PAPI_OK;
}

/* Zeroing once more keeps the rest of the long way out of the counts. */
static SLOW_PATH int count_from_here(int set)
{
    struct hot_set *hot = hot_set_prime(set);

    if (hot)
        hot_set_zero(hot);
    return PAPI_OK;
}

static SLOW_PATH int reset_through_papi(int set)
{
    before_changing_counts(set);

    const int code = plain_PAPI_reset(set);
    return code == PAPI_OK ? count_from_here(set) : code;
}

int PAPI_reset(int EventSet)
{
    struct hot_set *hot = hot_set_running(EventSet);

    if (hot)
        return hot_set_zero(hot) ? PAPI_OK : reset_through_papi(EventSet);
    hot = hot_set_parked(EventSet);
    if (!hot)
        return reset_through_papi(EventSet);
    for (uint32_t i = 0; i < hot->event_count; i++)
        hot->info->sw_stop[i] = 0;
    return PAPI_OK;
}

static SLOW_PATH int start_through_papi(int set)
{
    EventSetInfo_t *info = _papi_hwi_lookup_EventSet(set);

    if (!info || info->CmpIdx < 0 || info->state & PAPI_RUNNING)
        return plain_PAPI_start(set);
    hot_set_drop(set);
    hot_set_drop_parked();
    drop_in_before_start(info);

    const int code = plain_PAPI_start(set);
    if (code != PAPI_OK)
        return code;
    drop_in_after_start(info);
    return count_from_here(set);
}

/* On a hybrid CPU, a thread that has moved may be on another kind of core, with other codes. */
int PAPI_start(int EventSet)
{
    struct hot_set *hot = hot_set_parked(EventSet);

    if (RARELY(!hot || hot->info->state != PAPI_STOPPED || *hot->running_slot ||
               (hot->cpu != HOT_ANY_CPU && hot->cpu != current_cpu()) || !hot_set_zero(hot)))
        return start_through_papi(EventSet);
    hot->info->state = PAPI_RUNNING;
    *hot->running_slot = hot->info;
    hot->running_in = hot->parked_in;
    hot->parked_in = 0;
    return PAPI_OK;
}

static SLOW_PATH int stop_through_papi(int set, long long *values)
{
    before_changing_counts(set);
    return plain_PAPI_stop(set, values);
}

/* Apart from PAPI_stop, so that what it needs is fetched after the counters are read. */
static __attribute__((noinline)) int finish_stop(struct hot_set *hot, const long long *counts,
                                                 long long *values)
{
    EventSetInfo_t *info = hot->info;

    hot_set_evaluate(hot, counts, info->sw_stop, false);
    for (uint32_t i = 0; values && i < hot->event_count; i++)
        values[i] = info->sw_stop[i];
    info->state = PAPI_STOPPED;
    info->master->from_esi = info; /* by which PAPI knows whether the next set must be reopened */
    *hot->running_slot = NULL;
    hot->parked_in = hot->running_in;
    hot->running_in = 0;
    if (!hot->parks)
        hot_set_drop(info->EventSetIndex);
    return PAPI_OK;
}

int PAPI_stop(int EventSet, long long *values)
{
    struct hot_set *hot = hot_set_running(EventSet);
    long long counts[RDPMC_GROUP_MAX];

    if (RARELY(!hot || !hot_set_sample(hot, counts)))
        return stop_through_papi(EventSet, values);
    return finish_stop(hot, counts, values);
}
