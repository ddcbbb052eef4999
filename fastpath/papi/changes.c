/* PAPI's calls that change or free a set. PAPI takes a served set for stopped, so the front refuses
 * what PAPI would refuse for a running one. After a change the set is planned anew. */
#include "changes.h"

#include "plan.h"
#include "serving.h"

#include <string.h>

uint32_t changes_of_defaults;

/* False if the set runs. */
static bool prepare_change(int set)
{
    struct hot_set *hot = hot_set_at(set);
    int state;

    if (!hot || hot->mode == HOT_UNKNOWN)
        return true;
    if (hot->mode >= HOT_RUNNING)
        return false;
    /* PAPI will refuse the change itself. */
    if (hot->mode == HOT_PASSED_ON && behind()->state(set, &state) == PAPI_OK &&
        state & PAPI_RUNNING)
        return true;
    plan_drop(hot);
    return true;
}

/* PAPI opens the set's events again, for the calling thread. */
static bool prepare_refill(int set)
{
    struct hot_set *hot = hot_set_claim(set);

    if (!prepare_change(set))
        return false;
    if (hot)
        hot->filled_by = papi_rdpmc_thread();
    return true;
}

static int after_change(int set, int code)
{
    if (code == PAPI_OK)
        serving_prepare(set);
    return code;
}

/* PAPI checks these before it looks at the set's state. */
static bool is_code(int code)
{
    return code & (PAPI_PRESET_MASK | PAPI_NATIVE_MASK);
}

static int refuse_codes(const int *codes, int count)
{
    return codes && count > 0 && is_code(codes[0]) ? PAPI_EISRUN : PAPI_EINVAL;
}

static int refuse_name(const char *name)
{
    int code;
    const int status = behind()->event_name_to_code(name, &code);

    return status == PAPI_OK ? PAPI_EISRUN : status;
}

static void forget_values(struct hot_set *hot)
{
    hot->has_values = false;
    memset(hot->values, 0, sizeof hot->values);
}

void changes_forget_set(int set)
{
    struct hot_set *hot = hot_set_at(set);

    if (!hot)
        return;
    plan_drop(hot);
    forget_values(hot);
    hot->has_regions = false;
    hot->created_by = hot->filled_by = hot->started_by = 0;
}

void changes_discard_set(int set)
{
    changes_forget_set(set);
    PAPI_stop(set, NULL);
    PAPI_cleanup_eventset(set);
    PAPI_destroy_eventset(&set);
}

int PAPI_create_eventset(int *EventSet)
{
    const int code = behind()->create_eventset(EventSet);
    struct hot_set *hot = code == PAPI_OK ? hot_set_claim(*EventSet) : NULL;

    if (hot) {
        changes_forget_set(*EventSet);
        hot->created_by = papi_rdpmc_thread();
    }
    return code;
}

int PAPI_cleanup_eventset(int EventSet)
{
    const int code = prepare_change(EventSet) ? behind()->cleanup_eventset(EventSet) : PAPI_EISRUN;
    struct hot_set *hot = hot_set_at(EventSet);

    if (code == PAPI_OK && hot)
        forget_values(hot);
    return code;
}

/* Once PAPI has freed the number, another thread may get it. */
int PAPI_destroy_eventset(int *EventSet)
{
    if (EventSet && hot_set_running(*EventSet))
        return PAPI_EISRUN;
    if (EventSet && behind()->num_events(*EventSet) == 0)
        changes_forget_set(*EventSet);
    return behind()->destroy_eventset(EventSet);
}

int PAPI_add_event(int EventSet, int Event)
{
    return prepare_refill(EventSet) ? after_change(EventSet, behind()->add_event(EventSet, Event))
                                    : refuse_codes(&Event, 1);
}

int PAPI_add_events(int EventSet, int *Events, int number)
{
    return prepare_refill(EventSet)
               ? after_change(EventSet, behind()->add_events(EventSet, Events, number))
               : refuse_codes(Events, number);
}

int PAPI_add_named_event(int EventSet, const char *EventName)
{
    return prepare_refill(EventSet)
               ? after_change(EventSet, behind()->add_named_event(EventSet, EventName))
               : refuse_name(EventName);
}

int PAPI_remove_event(int EventSet, int EventCode)
{
    return prepare_refill(EventSet)
               ? after_change(EventSet, behind()->remove_event(EventSet, EventCode))
               : refuse_codes(&EventCode, 1);
}

int PAPI_remove_events(int EventSet, int *Events, int number)
{
    return prepare_refill(EventSet)
               ? after_change(EventSet, behind()->remove_events(EventSet, Events, number))
               : refuse_codes(Events, number);
}

int PAPI_remove_named_event(int EventSet, const char *EventName)
{
    return prepare_refill(EventSet)
               ? after_change(EventSet, behind()->remove_named_event(EventSet, EventName))
               : refuse_name(EventName);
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

/* For a component without multiplexing or overflow, PAPI tries to imitate them with a timer. That
 * fails later, or without a reason, so the front refuses them at once. */
static int refuse_for_component(const char *feature)
{
    struct rdpmc_error error;

    return behind_report(rdpmc_set_refuse(feature, &error), &error);
}

int PAPI_set_opt(int option, PAPI_option_t *ptr)
{
    const int set = ptr ? set_of_option(option, ptr) : PAPI_NULL;
    const bool multiplexes = set != PAPI_NULL && option == PAPI_MULTIPLEX;

    if (option == PAPI_DEFDOM || option == PAPI_DEFGRN)
        __atomic_add_fetch(&changes_of_defaults, 1, __ATOMIC_RELAXED);
    if (!prepare_change(set))
        return PAPI_EISRUN;
    if (multiplexes && ptr->multiplex.flags & PAPI_MULTIPLEX_FORCE_SW)
        serving_yield_to_timer();
    else if (multiplexes && behind_component_counters(set))
        return refuse_for_component("multiplexing");
    return after_change(set, behind()->set_opt(option, ptr));
}

int PAPI_attach(int EventSet, unsigned long tid)
{
    return prepare_change(EventSet) ? behind()->attach(EventSet, tid) : PAPI_EISRUN;
}

int PAPI_detach(int EventSet)
{
    return prepare_change(EventSet) ? behind()->detach(EventSet) : PAPI_EISRUN;
}

int PAPI_set_multiplex(int EventSet)
{
    return prepare_change(EventSet) ? behind()->set_multiplex(EventSet) : PAPI_EISRUN;
}

int PAPI_overflow(int EventSet, int EventCode, int threshold, int flags,
                  PAPI_overflow_handler_t handler)
{
    if (!prepare_change(EventSet))
        return PAPI_EISRUN;
    if (threshold > 0 && !(flags & PAPI_OVERFLOW_FORCE_SW) && behind_component_counters(EventSet))
        return refuse_for_component("overflow sampling");
    return behind()->overflow(EventSet, EventCode, threshold, flags, handler);
}

int PAPI_profil(void *buf, unsigned bufsiz, vptr_t offset, unsigned scale, int EventSet,
                int EventCode, int threshold, int flags)
{
    return prepare_change(EventSet)
               ? behind()->profil(buf, bufsiz, offset, scale, EventSet, EventCode, threshold, flags)
               : PAPI_EISRUN;
}

int PAPI_sprofil(PAPI_sprofil_t *prof, int profcnt, int EventSet, int EventCode, int threshold,
                 int flags)
{
    return prepare_change(EventSet)
               ? behind()->sprofil(prof, profcnt, EventSet, EventCode, threshold, flags)
               : PAPI_EISRUN;
}
