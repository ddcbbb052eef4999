/* PAPI's calls that change or free a set, or open events. Each takes the hot sets out of its way.
 */
#include "behind.h"
#include "binding.h"
#include "counters.h"
#include "drop_in.h"
#include "hot_set.h"
#include "rdpmc_status.h"

#include <pthread.h>
#include <unistd.h>

/* PAPI refuses to change a running set. */
static void before_change(int set)
{
    const struct hot_set *hot = hot_set_at(set);

    if (hot && hot->parked_in)
        hot_set_drop(set);
    hot_set_drop_parked();
}

static bool is_stopped_set_of_component(int set)
{
    const EventSetInfo_t *info = _papi_hwi_lookup_EventSet(set);

    return hot_set_is_of_component(info) && info->state & PAPI_STOPPED;
}

static void set_up(void)
{
    drop_in_set_up();
    binding_resolve_now();
}

int PAPI_library_init(int version)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    /* In a forked child PAPI starts afresh. */
    if (_papi_hwi_system_info.pid != getpid()) {
        hot_set_drop_all(NULL);
        counters_forget_all();
    }

    const int code = plain_PAPI_library_init(version);
    if (code == PAPI_VER_CURRENT)
        pthread_once(&once, set_up);
    return code;
}

void PAPI_shutdown(void)
{
    hot_set_drop_all(NULL);
    counters_forget_all();
    plain_PAPI_shutdown();
}

int PAPI_unregister_thread(void)
{
    const ThreadInfo_t *thread = _papi_hwi_lookup_thread(0);

    if (thread)
        hot_set_drop_all(thread);
    counters_forget_own();
    return plain_PAPI_unregister_thread();
}

int PAPI_add_event(int EventSet, int Event)
{
    before_change(EventSet);
    return plain_PAPI_add_event(EventSet, Event);
}

int PAPI_remove_event(int EventSet, int EventCode)
{
    before_change(EventSet);

    const int code = plain_PAPI_remove_event(EventSet, EventCode);
    if (code == PAPI_OK)
        drop_in_after_removal(_papi_hwi_lookup_EventSet(EventSet));
    return code;
}

int PAPI_cleanup_eventset(int EventSet)
{
    before_change(EventSet);
    return plain_PAPI_cleanup_eventset(EventSet);
}

static int set_of_option(int option, const PAPI_option_t *value)
{
    switch (option) {
    case PAPI_ATTACH:
    case PAPI_DETACH:
        return value->attach.eventset;
    case PAPI_CPU_ATTACH:
        return value->cpu.eventset;
    case PAPI_MULTIPLEX:
        return value->multiplex.eventset;
    case PAPI_DOMAIN:
        return value->domain.eventset;
    case PAPI_GRANUL:
        return value->granularity.eventset;
    case PAPI_INHERIT:
        return value->inherit.eventset;
    default:
        return PAPI_NULL;
    }
}

/* For a component without them, PAPI tries to imitate multiplexing and overflow with a timer. That
 * fails later, or without a reason, so this and PAPI_overflow refuse them at once. */
int PAPI_set_opt(int option, PAPI_option_t *ptr)
{
    const int set = ptr && PAPI_is_initialized() ? set_of_option(option, ptr) : PAPI_NULL;

    if (set == PAPI_NULL)
        return plain_PAPI_set_opt(option, ptr);
    if (option == PAPI_MULTIPLEX && !(ptr->multiplex.flags & PAPI_MULTIPLEX_FORCE_SW) &&
        is_stopped_set_of_component(set))
        return rdpmc_refuse("multiplexing");
    before_change(set);
    drop_in_before_option(_papi_hwi_lookup_EventSet(set), option, ptr);
    return plain_PAPI_set_opt(option, ptr);
}

int PAPI_overflow(int EventSet, int EventCode, int threshold, int flags,
                  PAPI_overflow_handler_t handler)
{
    if (threshold > 0 && !(flags & PAPI_OVERFLOW_FORCE_SW) && is_stopped_set_of_component(EventSet))
        return rdpmc_refuse("overflow sampling");
    before_change(EventSet);
    return plain_PAPI_overflow(EventSet, EventCode, threshold, flags, handler);
}

int papi_rdpmc_bind(int event_set, papi_rdpmc_reader_t *reader)
{
    if (hot_set_running(event_set))
        hot_set_drop(event_set);

    const int code = plain_papi_rdpmc_bind(event_set, reader);
    if (code == PAPI_OK)
        hot_set_prime(event_set);
    return code;
}

int papi_rdpmc_set_fence(int event_set, papi_rdpmc_fence_t fence)
{
    const int code = plain_papi_rdpmc_set_fence(event_set, fence);

    if (code == PAPI_OK) {
        hot_set_drop(event_set);
        hot_set_prime(event_set);
    }
    return code;
}
