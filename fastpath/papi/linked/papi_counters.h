/* PAPI 5's counter calls, which PAPI 6 removed. papi-rdpmc's papi.h includes this, unless
 * PAPI_RDPMC_NO_COUNTER_CALLS is defined. Each thread has its own counters. */
#ifndef PAPI_COUNTERS_H
#define PAPI_COUNTERS_H

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

/* These two initialise PAPI if need be. */
int PAPI_num_counters(void);
int PAPI_start_counters(int *events, int array_len);

/* The first stores the counts and the second adds them; both then zero the counters. */
int PAPI_read_counters(long long *values, int array_len);
int PAPI_accum_counters(long long *values, int array_len);

int PAPI_stop_counters(long long *values, int array_len);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#endif
