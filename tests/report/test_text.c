/* Numbers, wrapping and cleaning in reports. */
#include <locale.h>
#include <string.h>

#include "../unit/runner.h"
#include "report/text.h"

static void numbers_keep_their_meaning(void)
{
    static const struct {
        double number;
        const char *text;
    } cases[] = {
        {0, "0"},
        {-0.0, "0"},
        {999, "999"},
        {-1000, "-1,000"},
        {134740.5, "134,740.5"},
        {-0.5, "-0.5"},
        {0.00014, "0.00014"},
        {12.345, "12.3"},
        {99.99, "100"},
        {1234.25, "1,234"},
        {0x1p48, "281,474,976,710,656"},
        {1e300, "1e+300"},
    };
    struct arena arena = {0};

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        CU_ASSERT_STRING_EQUAL(text_number(&arena, cases[i].number), cases[i].text);
    arena_free(&arena);
}

static void tenths_round_and_carry(void)
{
    struct arena arena = {0};

    CU_ASSERT_STRING_EQUAL(text_tenths(&arena, 1999.96), "2,000.0");
    CU_ASSERT_STRING_EQUAL(text_tenths(&arena, -0.26), "-0.3");
    CU_ASSERT_STRING_EQUAL(text_tenths(&arena, -0.04), "0.0");
    arena_free(&arena);
}

static void sizes_are_exact(void)
{
    struct arena arena = {0};

    CU_ASSERT_STRING_EQUAL(text_size(&arena, 64), "64");
    CU_ASSERT_STRING_EQUAL(text_size(&arena, 48 << 10), "48K");
    CU_ASSERT_STRING_EQUAL(text_size(&arena, 1536 << 10), "1,536K");
    CU_ASSERT_STRING_EQUAL(text_size(&arena, 1 << 30), "1G");
    CU_ASSERT_STRING_EQUAL(text_size(&arena, 8000000), "8,000,000");
    arena_free(&arena);
}

static void wrapping_breaks_between_words(void)
{
    const char *rest;

    CU_ASSERT_EQUAL(text_wrap("one two three", 7, &rest), strlen("one two"));
    CU_ASSERT_STRING_EQUAL(rest, "three");
    CU_ASSERT_EQUAL(text_wrap("one two three", 6, &rest), strlen("one"));
    CU_ASSERT_EQUAL(text_wrap("unbreakable", 4, &rest), 4);
    CU_ASSERT_STRING_EQUAL(rest, "eakable");
    CU_ASSERT_EQUAL(text_wrap("x", 0, &rest), 1);
    CU_ASSERT_EQUAL(text_wrap("", 5, &rest), 0);
}

static void text_is_counted_in_columns(void)
{
    struct arena arena = {0};
    const char *rest;

    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        unit_skip("the locale C.UTF-8 is missing");
        return;
    }
    CU_ASSERT_EQUAL(text_width("größe"), 5);
    CU_ASSERT_EQUAL(text_width("日本"), 4);
    CU_ASSERT_EQUAL(text_wrap("日本語", 5, &rest), strlen("日本"));
    CU_ASSERT_STRING_EQUAL(text_shorten(&arena, "größenwahn", 7), "größ...");
    CU_ASSERT_STRING_EQUAL(text_clean(&arena, "größe"), "größe");
    CU_ASSERT_STRING_EQUAL(text_clean(&arena, "\xc2\x9b"), "\\xc2\\x9b"); /* the one-byte ESC [ */
    arena_free(&arena);
}

static void cleaning_leaves_one_printable_line(void)
{
    struct arena arena = {0};

    CU_ASSERT_STRING_EQUAL(text_clean(&arena, NULL), "");
    CU_ASSERT_STRING_EQUAL(text_clean(&arena, "a\tb\r\nc"), "a b  c");
    CU_ASSERT_STRING_EQUAL(text_clean(&arena, "\033[2J\177"), "\\x1b[2J\\x7f");
    CU_ASSERT_STRING_EQUAL(text_clean(&arena, "\xff\xe6\x97"), "\\xff\\xe6\\x97");
    arena_free(&arena);
}

static void an_arena_remembers_a_failure(void)
{
    struct arena arena = {0};
    size_t *items = NULL;

    for (size_t i = 0; i < 100; i++) {
        items = arena_grow(&arena, items, i, sizeof *items);
        items[i] = i;
    }
    CU_ASSERT(items[0] == 0 && items[63] == 63 && items[99] == 99);
    CU_ASSERT_FALSE(arena.failed);
    CU_ASSERT_PTR_NULL(arena_allocate(&arena, (size_t)-1 / 4, 8));
    CU_ASSERT_TRUE(arena.failed);
    arena_free(&arena);
}

const CU_TestInfo unit_cases[] = {
    {"numbers keep their meaning", numbers_keep_their_meaning},
    {"tenths round and carry", tenths_round_and_carry},
    {"sizes are exact", sizes_are_exact},
    {"wrapping breaks between words", wrapping_breaks_between_words},
    {"text is counted in columns", text_is_counted_in_columns},
    {"cleaning leaves one printable line", cleaning_leaves_one_printable_line},
    {"an arena remembers a failure", an_arena_remembers_a_failure},
    CU_TEST_INFO_NULL,
};
