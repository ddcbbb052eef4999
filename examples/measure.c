/* Counts six events of one function. It is built and run like read_event.c. */
#include <papi_rdpmc.h>
#include <stdio.h>
static void add_to_column(void *matrix)
{
    for (int row = 0; row < 32; row++)
        ((volatile int *)matrix)[row * 1024] += 1;
}
int main(void)
{
    static int matrix[32][1024];
    const papi_rdpmc_task_t task = {.run = add_to_column, .argument = matrix};
    const char *names[] = {"INSTRUCTIONS", "BRANCHES",      "LOADS",
                           "STORES",       "L1D_LOAD_MISS", "L1D_REPLACEMENT"};
    papi_rdpmc_result_t results[6];
    const int status = papi_rdpmc_measure(&task, names, 6, results);
    for (int i = 0; i < 6 && status == PAPI_OK; i++)
        printf("%s %.0f\n", names[i], results[i].count);
    return status != PAPI_OK && fprintf(stderr, "cannot count: %s\n", papi_rdpmc_last_error());
}
