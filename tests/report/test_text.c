/* Numbers, wrapping and cleaning in reports. */
#include "../unit/runner.h"
#include "text/text.h"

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
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        CU_ASSERT_STRING_EQUAL(text_number(cases[i].number), cases[i].text);
}

static void tenths_round_and_carry(void)
{
    CU_ASSERT_STRING_EQUAL(text_tenths(1999.96), "2,000.0");
    CU_ASSERT_STRING_EQUAL(text_tenths(-0.26), "-0.3");
    CU_ASSERT_STRING_EQUAL(text_tenths(-0.04), "0.0");
}

static void sizes_are_exact(void)
{
    CU_ASSERT_STRING_EQUAL(text_size(64), "64");
    CU_ASSERT_STRING_EQUAL(text_size(48 << 10), "48K");
    CU_ASSERT_STRING_EQUAL(text_size(1536 << 10), "1,536K");
    CU_ASSERT_STRING_EQUAL(text_size(1 << 30), "1G");
    CU_ASSERT_STRING_EQUAL(text_size(8000000), "8,000,000");
}

static void wrapping_breaks_between_words(void)
{
    CU_ASSERT_STRING_EQUAL(text_wrap("one two three", 7), "one two\nthree");
    CU_ASSERT_STRING_EQUAL(text_wrap("one two three", 6), "one\ntwo\nthree");
    CU_ASSERT_STRING_EQUAL(text_wrap("unbreakable", 4), "unbr\neaka\nble");
    CU_ASSERT_STRING_EQUAL(text_wrap("x", 0), "x");
    CU_ASSERT_STRING_EQUAL(text_wrap("", 5), "");
}

static void text_is_counted_in_columns(void)
{
    CU_ASSERT_EQUAL(text_width("größe"), 5);
    CU_ASSERT_EQUAL(text_width("日本"), 4);
    CU_ASSERT_STRING_EQUAL(text_wrap("日本語", 5), "日本\n語");
    CU_ASSERT_STRING_EQUAL(text_shorten("größenwahn", 7), "größ...");
    CU_ASSERT_STRING_EQUAL(text_printable("größe", ""), "größe");
    CU_ASSERT_STRING_EQUAL(text_printable("\xc2\x9b", ""), "\\xc2\\x9b"); /* the one-byte ESC [ */
}

static void cleaning_leaves_one_printable_line(void)
{
    CU_ASSERT_STRING_EQUAL(text_printable(NULL, ""), "");
    CU_ASSERT_STRING_EQUAL(text_printable("a\tb\r\nc", ""), "a b  c");
    CU_ASSERT_STRING_EQUAL(text_printable("\033[2J\177", ""), "\\x1b[2J\\x7f");
    CU_ASSERT_STRING_EQUAL(text_printable("\xff\xe6\x97", ""), "\ufffd\ufffd\ufffd");
    CU_ASSERT_STRING_EQUAL(text_printable("a\xe2\x80\x8f", ""),
                           "a\\xe2\\x80\\x8f"); /* right to left */
    CU_ASSERT_STRING_EQUAL(text_printable("a\tb\nc", "\n"), "a b\nc");
}

static void lists_keep_their_order(void)
{
    static const char *const texts[] = {"c", "a", NULL, "c", "b", "a", "d"};
    text_list list LIST_AUTO = {0};

    CU_ASSERT_STRING_EQUAL(text_list_enumerate(list, 3), "");
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        list_add(list, texts[i]);
    text_list_distinct(&list);
    CU_ASSERT_STRING_EQUAL(text_list_enumerate(list, 4), "c, a, b and d");
    CU_ASSERT_STRING_EQUAL(text_list_enumerate(list, 2), "c, a and 2 more");
}

const CU_TestInfo unit_cases[] = {
    {"numbers keep their meaning", numbers_keep_their_meaning},
    {"tenths round and carry", tenths_round_and_carry},
    {"sizes are exact", sizes_are_exact},
    {"wrapping breaks between words", wrapping_breaks_between_words},
    {"text is counted in columns", text_is_counted_in_columns},
    {"cleaning leaves one printable line", cleaning_leaves_one_printable_line},
    {"lists keep their order, and are told in words", lists_keep_their_order},
    CU_TEST_INFO_NULL,
};
