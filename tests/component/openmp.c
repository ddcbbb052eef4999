/* Each OpenMP thread counts the stores of a loop of its own length, and prints both numbers. */
#include <omp.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>

static __thread volatile int cell;

int main(void)
{
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_thread_init(pthread_self) != PAPI_OK)
        return 1;
#pragma omp parallel num_threads(3)
    {
        const int stores = 100000 * (omp_get_thread_num() + 1);
        int set = PAPI_NULL;
        long long count = -1;

        PAPI_register_thread();
        PAPI_create_eventset(&set);
        PAPI_add_named_event(set, "rdpmc:::STORES");
        PAPI_start(set);
#pragma omp barrier
        PAPI_reset(set);
        for (int i = 0; i < stores; i++)
            cell = i;
        PAPI_stop(set, &count);
        printf("{\"made\": %d, \"counted\": %lld}\n", cell + 1, count);
    }
    return 0;
}
