/* Every listed event has a description and counts; bad names and options are refused. */
#include "rdpmc_test.h"

#include <string.h>

static void try_event(int set, int code)
{
    PAPI_event_info_t info;
    long long count;
    int found;

    CALL(PAPI_get_event_info(code, &info));
    EXPECT(info.long_descr[0]);
    CALL(PAPI_event_name_to_code(info.symbol, &found));
    EXPECT(found == code);
    CALL(PAPI_add_event(set, code));
    CALL(PAPI_start(set));
    test_loop(1000);
    CALL(PAPI_stop(set, &count));
    EXPECT(count >= 0 && count < 1LL << 31);
    CALL(PAPI_cleanup_eventset(set));
    if (!TESTS_QUIET)
        printf("%-24s %8lld  %s\n", info.symbol, count, info.long_descr);
}

int main(int argc, char **argv)
{
    const int component = test_start(argc, argv);
    int set = PAPI_NULL, code = PAPI_NATIVE_MASK, listed = 0;

    CALL(PAPI_create_eventset(&set));
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, step, component) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        try_event(set, code);
        listed++;
    }
    EXPECT(listed > 0 && listed == PAPI_get_component_info(component)->num_native_events);

    CALL(PAPI_set_debug(PAPI_QUIET));
    EXPECT(PAPI_add_named_event(set, "rdpmc:::INSTRUCTONS") == PAPI_ENOEVNT);
    EXPECT(strstr(papi_rdpmc_last_error(), "did you mean INSTRUCTIONS?"));
    EXPECT(PAPI_add_named_event(set, "rdpmc:::topdown-retiring") == PAPI_ENOSUPP);
    CALL(PAPI_add_named_event(set, "rdpmc:::r00c0"));
    EXPECT(PAPI_set_multiplex(set) < PAPI_OK); /* PAPI's imitation would need PAPI_TOT_CYC */
    test_pass(__FILE__);
}
