/* What the component's tests share: set-up, and a loop whose counts are known. */
#ifndef RDPMC_TEST_H
#define RDPMC_TEST_H

#include "papi_rdpmc.h"
#include "papi_test.h"

#include <sched.h>
#include <stdio.h>

#define CALL(call) test_call(call, #call, __FILE__, __LINE__)
#define EXPECT(condition) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, #condition, 1))

/* Each round is two instructions, one of them a branch. */
#define LOOP_INSTRUCTIONS 2

PAPI_RDPMC_INLINE void test_loop(long long rounds)
{
    __asm__ __volatile__("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
}

static inline void test_call(int code, const char *call, const char *file, int line)
{
    if (code == PAPI_OK)
        return;
    fprintf(stderr, "%s\n", papi_rdpmc_last_error());
    test_fail(file, line, call, code);
}

/* Returns the component's index, or skips the test if the component is disabled. */
static inline int test_start(int argc, char **argv)
{
    const int cpu = sched_getcpu();
    cpu_set_t affinity;

    tests_quiet(argc, argv);
    EXPECT(cpu >= 0);
    CPU_ZERO(&affinity); /* a hybrid CPU needs the thread on one kind of core */
    CPU_SET(cpu, &affinity);
    EXPECT(sched_setaffinity(0, sizeof affinity, &affinity) == 0);
    EXPECT(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);

    const int index = PAPI_get_component_index("rdpmc");
    EXPECT(index >= 0);

    const PAPI_component_info_t *info = PAPI_get_component_info(index);
    if (info->disabled) {
        if (!TESTS_QUIET)
            printf("rdpmc is disabled: %s\n", info->disabled_reason);
        test_skip(__FILE__, __LINE__, info->disabled_reason, 0);
    }
    return index;
}

#endif
