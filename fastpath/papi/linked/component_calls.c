/* The component's own calls that change how the front must count a set. */
#include "plain.h"

#include "../parking.h"
#include "../serving.h"

/* A parked set must look stopped to it, and a set with a reader does not park again. */
int papi_rdpmc_bind(int event_set, papi_rdpmc_reader_t *reader)
{
    struct hot_set *hot = hot_set_at(event_set);

    if (hot)
        parking_release(hot);
    return plain_papi_rdpmc_bind(event_set, reader);
}

int papi_rdpmc_set_fence(int event_set, papi_rdpmc_fence_t fence)
{
    const int code = plain_papi_rdpmc_set_fence(event_set, fence);
    struct hot_set *hot = hot_set_at(event_set);

    if (code != PAPI_OK || !hot)
        return code;
    parking_release(hot);
    if (hot->mode >= HOT_RUNNING)
        serving_choose_mode(hot);
    return PAPI_OK;
}
