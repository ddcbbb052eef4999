/* Start, read, reset, accum, stop and remove, on a loop whose counts are known. */
#include "rdpmc_test.h"

#define ROUNDS 1000000LL

/* PAPI's own instructions add to a count, and so does each interrupt. */
static void expect_near(const char *what, long long count, long long exact)
{
    if (!TESTS_QUIET)
        printf("%-28s %9lld, of which the loop's are %9lld\n", what, count, exact);
    EXPECT(count >= exact && count <= exact + exact / 100);
}

int main(int argc, char **argv)
{
    long long counts[2], sums[2] = {0, 0};
    int set = PAPI_NULL;

    test_start(argc, argv);
    CALL(PAPI_create_eventset(&set));
    CALL(PAPI_add_named_event(set, "rdpmc:::INSTRUCTIONS"));
    CALL(PAPI_add_named_event(set, "rdpmc:::BRANCHES"));

    CALL(PAPI_start(set));
    test_loop(ROUNDS);
    CALL(PAPI_read(set, counts));
    expect_near("instructions", counts[0], ROUNDS * LOOP_INSTRUCTIONS);
    expect_near("branches", counts[1], ROUNDS);

    CALL(PAPI_reset(set));
    for (int turn = 0; turn < 3; turn++) {
        test_loop(ROUNDS);
        CALL(PAPI_accum(set, sums));
    }
    CALL(PAPI_stop(set, counts));
    expect_near("accumulated branches", sums[1], 3 * ROUNDS);

    CALL(PAPI_remove_named_event(set, "rdpmc:::INSTRUCTIONS"));
    CALL(PAPI_start(set));
    test_loop(ROUNDS);
    CALL(PAPI_stop(set, counts));
    expect_near("branches alone", counts[0], ROUNDS);

    CALL(PAPI_cleanup_eventset(set));
    CALL(PAPI_destroy_eventset(&set));
    test_pass(__FILE__);
}
