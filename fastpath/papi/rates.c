/* PAPI's rate calls. They count with a set of their own, and PAPI stops the high-level regions' set
 * for it. The front must do that for the set that it keeps. */
#include "drop_in.h"
#include "high_level.h"
#include "parking.h"

static const struct papi_calls *prepare(void)
{
    static __thread bool has_told;
    const struct papi_calls *calls = behind();

    if (thread_line()->region_set != PAPI_NULL)
        high_level_stop();
    if (!has_told && !behind_calls_front()) {
        drop_in_decline("the rate calls are", "this libpapi was linked with -Bsymbolic-functions");
        parking_forbid();
    }
    has_told = true;
    return calls;
}

int PAPI_flips_rate(int event, float *rtime, float *ptime, long long *flpins, float *mflips)
{
    return prepare()->flips_rate(event, rtime, ptime, flpins, mflips);
}

int PAPI_flops_rate(int event, float *rtime, float *ptime, long long *flpops, float *mflops)
{
    return prepare()->flops_rate(event, rtime, ptime, flpops, mflops);
}

int PAPI_ipc(float *rtime, float *ptime, long long *ins, float *ipc)
{
    return prepare()->ipc(rtime, ptime, ins, ipc);
}

int PAPI_epc(int event, float *rtime, float *ptime, long long *ref, long long *core, long long *evt,
             float *epc)
{
    return prepare()->epc(event, rtime, ptime, ref, core, evt, epc);
}
