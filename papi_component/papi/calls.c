/* The calls of papi_rdpmc.h that take an event set. */
#include "../papi_rdpmc.h"
#include "control.h"
#include "status.h"

static int find_set(int event_set, EventSetInfo_t **info)
{
    *info = PAPI_is_initialized() ? _papi_hwi_lookup_EventSet(event_set) : NULL;
    if (!*info)
        return rdpmc_fail(&rdpmc_last_error, PAPI_ENOEVST, "event set %d does not exist",
                          event_set);
    if (_rdpmc_vector.cmp_info.disabled || (*info)->CmpIdx != _rdpmc_vector.cmp_info.CmpIdx)
        return rdpmc_fail(&rdpmc_last_error, PAPI_ECMP, "the set holds no rdpmc::: events");
    return PAPI_OK;
}

int papi_rdpmc_set_fence(int event_set, papi_rdpmc_fence_t fence)
{
    EventSetInfo_t *info;
    const int code = find_set(event_set, &info);

    if (code != PAPI_OK)
        return code;
    if ((uint32_t)fence > PAPI_RDPMC_FENCE_CPUID)
        return rdpmc_fail(&rdpmc_last_error, PAPI_EINVAL, "%d is not a fence", (int)fence);

    struct rdpmc_control *control = info->ctl_state;
    control->set.reader->fence = (uint8_t)fence;
    return PAPI_OK;
}

/* The counter that gives the event by itself; -1 if it is derived. */
static int32_t counter_of(const struct rdpmc_control *control, const EventInfo_t *event)
{
    int32_t counter = -1;

    for (uint32_t i = 0; event->derived == NOT_DERIVED && i < control->sums.count; i++) {
        if (control->sums.terms[i].value != event->pos[0])
            continue;
        if (counter >= 0 || control->sums.terms[i].weight != 1)
            return -1;
        counter = control->sums.terms[i].counter;
    }
    return counter;
}

int papi_rdpmc_bind(int event_set, papi_rdpmc_reader_t *reader)
{
    int32_t counters[PAPI_RDPMC_EVENTS_MAX];
    papi_rdpmc_reader_t native;
    EventSetInfo_t *info;
    const int code = find_set(event_set, &info);

    if (!reader)
        return rdpmc_fail(&rdpmc_last_error, PAPI_EINVAL, "the reader is NULL");
    *reader = (papi_rdpmc_reader_t){.events = 0};
    if (code != PAPI_OK)
        return code;

    struct rdpmc_control *control = info->ctl_state;
    const uint32_t events = (uint32_t)info->NumberOfEvents;
    if (control->set.state == RDPMC_STOPPED)
        return rdpmc_fail(&rdpmc_last_error, PAPI_ENOTRUN,
                          "call PAPI_start before papi_rdpmc_bind");
    if (events > PAPI_RDPMC_EVENTS_MAX)
        return rdpmc_fail(&rdpmc_last_error, PAPI_ECOUNT,
                          "the inline reader takes at most %d events", PAPI_RDPMC_EVENTS_MAX);
    for (uint32_t i = 0; i < events; i++) {
        counters[i] = counter_of(control, &info->EventInfoArray[i]);
        if (counters[i] < 0)
            return rdpmc_advise(rdpmc_error_set(&rdpmc_last_error, PAPI_ENOSUPP,
                                                "the inline reader takes no derived events"),
                                "add their parts");
    }

    const int status = rdpmc_set_bind(&control->set, &native, &rdpmc_last_error);
    if (status)
        return rdpmc_report(status);

    /* Events can share a counter. */
    *reader = native;
    reader->events = events;
    reader->is_plain = native.is_plain && events == 1;
    for (uint32_t i = 0; i < events; i++) {
        reader->page[i] = native.page[counters[i]];
        reader->time_lost[i] = native.time_lost[counters[i]];
    }
    return PAPI_OK;
}
