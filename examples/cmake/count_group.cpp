// Counts three events in one window of the inline reader, around a walk over a warm array.
#include <array>
#include <cstdio>
#include <papi_rdpmc.h>

namespace
{

constexpr std::size_t line_bytes = 64;
constexpr uint32_t events = 3;
constexpr int most_tries = 100;
const std::array<const char *, events> names = {"rdpmc:::LOADS", "rdpmc:::STORES",
                                                "rdpmc:::L1D_LOAD_MISS"};
alignas(line_bytes) volatile char array[256 * line_bytes];

int fail(const char *cause = papi_rdpmc_last_error())
{
    std::fprintf(stderr, "cannot count: %s\n", cause);
    return 1;
}

} // namespace

int main()
{
    std::array<long long, events> counts{};
    papi_rdpmc_reader_t reader;
    papi_rdpmc_group_t group;
    int set = PAPI_NULL;

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set))
        return fail();
    for (const char *name : names) {
        if (PAPI_add_named_event(set, name))
            return fail();
    }
    if (PAPI_start(set) || papi_rdpmc_bind(set, &reader))
        return fail();

    int status = PAPI_RDPMC_DISTURBED;
    for (int tries = 0; tries < most_tries && status == PAPI_RDPMC_DISTURBED; tries++) {
        if (papi_rdpmc_group_arm(&reader, &group, events))
            return fail("the events lost their counters");
        for (std::size_t i = 0; i < sizeof array; i += line_bytes)
            array[i] = 1;
        papi_rdpmc_group_begin(&group, events, PAPI_RDPMC_FENCE_MFENCE);
        for (std::size_t i = 0; i < sizeof array; i += line_bytes)
            (void)+array[i];
        papi_rdpmc_group_end(&group, events, PAPI_RDPMC_FENCE_MFENCE);
        status = papi_rdpmc_group_check(&reader, &group, events, counts.data());
    }
    if (status != PAPI_OK)
        return fail("every window was disturbed");
    for (std::size_t i = 0; i < events; i++)
        std::printf("%lld %s\n", counts[i], names[i]);
    return 0;
}
