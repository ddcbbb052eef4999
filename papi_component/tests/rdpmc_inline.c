/* The inline reader counts a short loop exactly. */
#include "rdpmc_test.h"

#include <limits.h>

#define TRIES 100

/* The least of many tries, because a real counter also counts each interrupt. */
static long long count_loop(papi_rdpmc_reader_t *reader, long long rounds)
{
    long long least = LLONG_MAX, count;
    papi_rdpmc_window_t window;

    for (int try = 0; try < TRIES; try++) {
        CALL(papi_rdpmc_arm(reader, &window));
        papi_rdpmc_begin(&window);
        test_loop(rounds);
        papi_rdpmc_end(&window);
        if (papi_rdpmc_check(reader, &window, &count) == PAPI_OK && count < least)
            least = count;
    }
    return least;
}

int main(int argc, char **argv)
{
    papi_rdpmc_reader_t reader;
    papi_rdpmc_window_t window;
    int set = PAPI_NULL;

    const int component = test_start(argc, argv);
    if (!PAPI_get_component_info(component)->fast_counter_read)
        test_skip(__FILE__, __LINE__, "rdpmc is turned off", 0);
    CALL(PAPI_create_eventset(&set));
    CALL(PAPI_add_named_event(set, "rdpmc:::INSTRUCTIONS"));
    CALL(PAPI_start(set));
    CALL(papi_rdpmc_bind(set, &reader));

    const long long once = count_loop(&reader, 100), twice = count_loop(&reader, 200);
    if (!TESTS_QUIET)
        printf("100 rounds: %lld instructions; 200 rounds: %lld\n", once, twice);
    EXPECT(twice - once == 100 * LOOP_INSTRUCTIONS);

    CALL(PAPI_stop(set, NULL));
    EXPECT(papi_rdpmc_arm(&reader, &window) == PAPI_ECLOST);
    test_pass(__FILE__);
}
