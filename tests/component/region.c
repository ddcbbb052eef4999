/* A user of PAPI's high-level API that knows nothing of the component: 100,000 stores. */
#include <papi.h>

int main(void)
{
    volatile int cell;

    if (PAPI_hl_region_begin("stores") != PAPI_OK)
        return 1;
    for (int i = 0; i < 100000; i++)
        cell = i;
    (void)cell;
    return PAPI_hl_region_end("stores") != PAPI_OK;
}
