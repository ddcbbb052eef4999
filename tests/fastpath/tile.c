/* Prints the L1 misses of a walk over a warm array that fills the L1, five times. They should
 * be 0. */
#include <papi.h>
#include <stdio.h>

static _Alignas(4096) volatile char array[32 << 10];

static inline void walk(void)
{
    for (size_t i = 0; i < sizeof array; i += 64)
        (void)array[i];
}

int main(void)
{
    long long misses;
    int set = PAPI_NULL;

    for (size_t i = 0; i < sizeof array;
         i += 64) /* or all its pages are Linux's one page of zeros */
        array[i] = 1;
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
        PAPI_add_event(set, PAPI_L1_DCM) || PAPI_start(set) || PAPI_stop(set, NULL))
        return 1;
    for (int round = 0; round < 5; round++) {
        long long before;

        if (PAPI_start(set))
            return 1;
        walk();
        walk();
        PAPI_read(set, &before); /* its first call is here */
        walk();
        PAPI_read(set, &misses);
        if (PAPI_stop(set, NULL))
            return 1;
        printf("%lld\n", misses - before);
    }
    return 0;
}
