/* What lets the front be preloaded into any program, and be known there. */
#include "../drop_in.h"
#include "../parking.h"
#include "library.h"

/* AddressSanitizer otherwise refuses to run behind a preloaded library. */
PAPI_RDPMC_API const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

/* PAPI 5's own counter calls are served through its calls of PAPI_start and the rest. */
int PAPI_start_counters(int *events, int array_len)
{
    static __typeof__(PAPI_start_counters) *next;

    if (!next) {
        behind();
        if (!behind_calls_front()) {
            drop_in_decline("PAPI 5's counter calls are",
                            "this libpapi was linked with -Bsymbolic-functions");
            parking_forbid();
        }
        next = (__typeof__(next))library_function("PAPI_start_counters");
    }
    return next ? next(events, array_len) : PAPI_ENOSUPP;
}
