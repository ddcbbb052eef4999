/* Counter arithmetic, against a model of how Linux programs a counter and fills in its page. */
#include "papi_component/papi_rdpmc.h"

#include "../unit/runner.h"
#include "seeded.h"

#define ROUNDS 20000

static const uint32_t widths[] = {32, 40, 48, 64};
#define WIDTH_OF_ROUND(round) widths[(round) % (sizeof widths / sizeof widths[0])]

static void mask_has_the_counters_bits(void)
{
    for (uint32_t width = 1; width <= 64; width++) {
        const uint64_t mask = papi_rdpmc_mask(width);

        CU_ASSERT_EQUAL((uint32_t)__builtin_popcountll(mask), width);
        CU_ASSERT_EQUAL(mask & (mask + 1), 0);
    }
}

/* Linux starts a counter at -left, and publishes offset = count + left. */
static void total_is_exact_on_both_sides_of_zero(void)
{
    uint64_t seed = 1;

    for (uint32_t round = 0; round < ROUNDS; round++) {
        const uint32_t width = WIDTH_OF_ROUND(round);
        const uint64_t half = UINT64_C(1) << (width - 1), count = seeded_next(&seed) >> 4;
        const uint64_t left = 1 + seeded_below(&seed, half - 1);
        const uint64_t events = seeded_below(&seed, left + half);
        const uint64_t raw = (events - left) & papi_rdpmc_mask(width);

        CU_ASSERT_EQUAL(papi_rdpmc_total((int64_t)(count + left), raw, width), count + events);
    }
}

static void total_does_not_jump_at_the_wrap(void)
{
    const uint64_t last = (UINT64_C(1) << 48) - 1;

    CU_ASSERT_EQUAL(papi_rdpmc_total(1000, last, 48), 999);
    CU_ASSERT_EQUAL(papi_rdpmc_total(1000, 0, 48), 1000);
}

/* AMD's paired counters return 64 bits, of which Linux counts 48. */
static void total_ignores_bits_above_the_width(void)
{
    CU_ASSERT_EQUAL(papi_rdpmc_total(0, UINT64_C(0xffff) << 48 | 5, 48), 5);
}

static papi_rdpmc_reader_t reader_of(const papi_rdpmc_page_t *pages, uint32_t events)
{
    papi_rdpmc_reader_t reader = {.events = events, .thread = papi_rdpmc_thread()};

    for (uint32_t i = 0; i < events; i++)
        reader.page[i] = &pages[i];
    return reader;
}

static void window_is_exact_across_the_wrap(void)
{
    uint64_t seed = 2;

    for (uint32_t round = 0; round < ROUNDS; round++) {
        const papi_rdpmc_page_t page = {.lock = 2, .index = 1, .pmc_width = WIDTH_OF_ROUND(round)};
        const uint64_t mask = papi_rdpmc_mask(page.pmc_width);
        const uint64_t events = seeded_below(&seed, mask / 2);
        papi_rdpmc_reader_t reader = reader_of(&page, 1);
        papi_rdpmc_window_t window;
        long long count;

        CU_ASSERT_EQUAL(papi_rdpmc_arm(&reader, &window), PAPI_OK);
        window.start = seeded_next(&seed) & mask;
        window.stop = (window.start + events) & mask;
        CU_ASSERT_EQUAL(papi_rdpmc_check(&reader, &window, &count), PAPI_OK);
        CU_ASSERT_EQUAL((uint64_t)count, events);
    }
}

static void counter_that_ran_backwards_is_disturbed(void)
{
    const papi_rdpmc_page_t page = {.index = 1, .pmc_width = 48};
    papi_rdpmc_reader_t reader = reader_of(&page, 1);
    const papi_rdpmc_window_t window = {.start = 100000, .stop = 7};
    long long count;

    CU_ASSERT_EQUAL(papi_rdpmc_check(&reader, &window, &count), PAPI_RDPMC_DISTURBED);
}

static void arm_takes_ecx_from_the_index(void)
{
    papi_rdpmc_page_t page = {.index = 0x40000002, .pmc_width = 48};
    papi_rdpmc_reader_t reader = reader_of(&page, 1);
    papi_rdpmc_window_t window;

    CU_ASSERT_EQUAL(papi_rdpmc_arm(&reader, &window), PAPI_OK);
    CU_ASSERT_EQUAL(window.ecx, 0x40000001);
    page.index = 0;
    CU_ASSERT_EQUAL(papi_rdpmc_arm(&reader, &window), PAPI_ECLOST);
    reader.thread++;
    CU_ASSERT_EQUAL(papi_rdpmc_arm(&reader, &window), PAPI_EINVAL);
}

static void every_page_of_a_group_is_checked(void)
{
    for (uint32_t touched = 0; touched < PAPI_RDPMC_EVENTS_MAX; touched++) {
        papi_rdpmc_page_t pages[PAPI_RDPMC_EVENTS_MAX];
        long long counts[PAPI_RDPMC_EVENTS_MAX];
        papi_rdpmc_group_t group;

        for (uint32_t i = 0; i < PAPI_RDPMC_EVENTS_MAX; i++)
            pages[i] = (papi_rdpmc_page_t){.lock = 2 * i, .index = i + 1, .pmc_width = 48};

        papi_rdpmc_reader_t reader = reader_of(pages, 4);
        CU_ASSERT_EQUAL(papi_rdpmc_group_arm(&reader, &group, 4), PAPI_OK);
        CU_ASSERT_EQUAL(papi_rdpmc_group_check(&reader, &group, 4, counts), PAPI_OK);
        pages[touched].lock += 2;
        CU_ASSERT_EQUAL(papi_rdpmc_group_check(&reader, &group, 4, counts), PAPI_RDPMC_DISTURBED);
        pages[touched].index = 0;
        CU_ASSERT_EQUAL(papi_rdpmc_group_arm(&reader, &group, 4), PAPI_ECLOST);
    }
}

static void group_refuses_more_events_than_it_has(void)
{
    const papi_rdpmc_page_t page = {.index = 1, .pmc_width = 48};
    papi_rdpmc_reader_t reader = reader_of(&page, 1);
    papi_rdpmc_group_t group;

    CU_ASSERT_EQUAL(papi_rdpmc_group_arm(&reader, &group, 0), PAPI_EINVAL);
    CU_ASSERT_EQUAL(papi_rdpmc_group_arm(&reader, &group, 2), PAPI_EINVAL);
    CU_ASSERT_EQUAL(papi_rdpmc_group_arm(&reader, &group, 5), PAPI_EINVAL);
}

const CU_TestInfo unit_cases[] = {
    {"a mask has the counter's bits", mask_has_the_counters_bits},
    {"a total is exact on both sides of zero", total_is_exact_on_both_sides_of_zero},
    {"a total does not jump at the wrap", total_does_not_jump_at_the_wrap},
    {"a total ignores bits above the width", total_ignores_bits_above_the_width},
    {"a window is exact across the wrap", window_is_exact_across_the_wrap},
    {"a counter that ran backwards is disturbed", counter_that_ran_backwards_is_disturbed},
    {"arm takes ECX from the index", arm_takes_ecx_from_the_index},
    {"every page of a group is checked", every_page_of_a_group_is_checked},
    {"a group refuses more events than it has", group_refuses_more_events_than_it_has},
    CU_TEST_INFO_NULL,
};
