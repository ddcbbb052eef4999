/* Counts the loads of a loop with PAPI_read on the rdpmc component.
 *     eval "$(./compare env)"
 *     cc -O2 examples/read_event.c $(pkg-config --cflags --libs papi-rdpmc)
 *     ./compare exec -- ./a.out */
#include <papi_rdpmc.h>
#include <stdio.h>

int main(void)
{
    static volatile int array[100000];
    long long before, after;
    int set = PAPI_NULL;

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
        PAPI_add_named_event(set, "rdpmc:::LOADS") || PAPI_start(set) || PAPI_read(set, &before))
        goto failed;
    for (int i = 0; i < 100000; i++)
        (void)array[i];
    if (PAPI_read(set, &after))
        goto failed;
    printf("%lld loads: 100000 by the loop, the rest by PAPI_read\n", after - before);
    return 0;
failed:
    fprintf(stderr, "cannot count: %s\n", papi_rdpmc_last_error());
    return 1;
}
