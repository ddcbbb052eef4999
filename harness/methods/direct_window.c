/* What comes before and after the reference's window. */
#include "direct_window.h"

bool direct_arm(papi_rdpmc_reader_t *reader, struct direct_state *state)
{
    *state = (struct direct_state){.ecx = {0}};
    for (uint32_t i = 0; i < reader->events; i++) {
        uint32_t ecx;

        if (papi_rdpmc_arm_event(reader, i, &ecx) != PAPI_OK)
            return false;
        state->ecx[i] = ecx;
    }
    return true;
}

enum verdict direct_check(const papi_rdpmc_reader_t *reader, const struct direct_state *state,
                          int64_t *counts)
{
    for (uint32_t i = 0; i < reader->events; i++) {
        long long count;

        if (papi_rdpmc_check_event(reader, i, state->stop[i] - state->start[i], &count) != PAPI_OK)
            return VERDICT_DISTURBED;
        counts[i] = count;
    }
    return VERDICT_GOOD;
}
