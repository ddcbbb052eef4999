/* Counts a software-defined event, which grows by 7, through PAPI's sde component. */
#include <papi.h>
#include <sde_lib.h>
#include <stdio.h>

int main(void)
{
    static long long steps;
    long long count;
    int set = PAPI_NULL;

    papi_sde_register_counter(papi_sde_init("test"), "steps", PAPI_SDE_RO | PAPI_SDE_DELTA,
                              PAPI_SDE_long_long, &steps);
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
        PAPI_add_named_event(set, "sde:::test::steps") || PAPI_start(set))
        return 1;
    steps += 7;
    if (PAPI_stop(set, &count))
        return 1;
    printf("%lld\n", count);
    return 0;
}
