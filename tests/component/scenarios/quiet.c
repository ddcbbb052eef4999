/* Two runs that differ only in their reads, resets and accums, for comparing what they execute. */
#include "scenario.h"

static void take_turns(int turns)
{
    const int set = SET_OF(FOUR_EVENTS);
    long long counts[4], sums[4] = {0};

    OK(PAPI_start(set));
    for (int turn = 0; turn < turns; turn++) {
        OK(PAPI_reset(set));
        work(100);
        OK(PAPI_read(set, counts));
        OK(PAPI_accum(set, sums));
        ABOUT(counts[1], 100 * WORK_LOADS);
    }
    OK(PAPI_stop(set, counts));
}

static void idle(void)
{
    take_turns(0);
}

static void busy(void)
{
    take_turns(1000);
}

const struct scenario quiet_scenarios[] = {
    {"idle", idle},
    {"busy", busy},
    {NULL, NULL},
};
