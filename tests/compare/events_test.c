/* Event lists, event files and the spellings for other tools. */
#include "runner.h"

#include "events/event_file.h"
#include "events/spelling.h"
#include "machine/msr_device.h"
#include "text/text_file.h"

#include <stdio.h>
#include <string.h>

static struct event_list list;
static struct rdpmc_error error;

static void start(const char *core)
{
    event_list_free(&list);
    list = (struct event_list){.core = rdpmc_core_named(core),
                               .domain = RDPMC_DOMAIN_USER,
                               .preset_table = "home/share/papi_events.csv"};
    term_load_tables(list.core);
}

static bool part_is(uint32_t event, uint32_t part, int32_t sign, uint64_t raw)
{
    return event < list_count(list.events) && part < list_items(list.events)[event].part_count &&
           list_items(list.events)[event].parts[part].sign == sign &&
           list_items(list.terms)[list_items(list.events)[event].parts[part].term].raw == raw;
}

static int parse_file(const char *bytes, size_t size)
{
    FILE *stream = fmemopen((char *)bytes, size, "r");
    g_autofree char *text = NULL;
    const int status = text_stream_read(&text, stream, size, &error);

    fclose(stream);
    start("broadwell");
    return status ? status : event_file_parse(&list, text, &error);
}

#define PARSE_FILE(literal) parse_file(literal, sizeof(literal) - 1)

static void commas_inside_slashes(void)
{
    start("broadwell");
    CU_ASSERT_FATAL(event_list_add_all(&list, "LOADS, cpu/event=0xd1,umask=0x08/u,D1.08", &error) ==
                    0);
    CU_ASSERT(list_count(list.events) == 3 && list_count(list.terms) == 2);
    CU_ASSERT_STRING_EQUAL(list_items(list.events)[1].label, "cpu/event=0xd1,umask=0x08/u");
    CU_ASSERT(list_items(list.terms)[1].alias == RDPMC_L1D_LOAD_MISS);
}

static void sums_and_hyphenated_names(void)
{
    start("broadwell");
    CU_ASSERT_FATAL(
        event_list_add_all(
            &list,
            "LOADS - L1D_LOAD_HIT,LOADS-L1D_LOAD_HIT+STORES,L1-dcache-load-misses-cache-misses",
            &error) == 0);
    CU_ASSERT(part_is(0, 0, 1, 0x81d0) && part_is(0, 1, -1, 0x01d1));
    CU_ASSERT(part_is(1, 1, -1, 0x01d1) && part_is(1, 2, 1, 0x82d0));
    CU_ASSERT(part_is(2, 0, 1, 0x0151) && part_is(2, 1, -1, 0x412e));
    CU_ASSERT(event_list_add_all(&list, "LOADS -", &error) != 0 &&
              strstr(rdpmc_error_message(&error).text, "each side"));
    CU_ASSERT(event_list_add_all(&list, "LOADS STORES", &error) != 0 &&
              strstr(rdpmc_error_message(&error).text, "STORES"));
    CU_ASSERT(event_list_add_all(&list, "LOADS+LOADS+LOADS+LOADS+LOADS+LOADS+LOADS+LOADS+LOADS",
                                 &error) != 0);
}

static void newer_names_on_older_cores(void)
{
    start("broadwell");
    CU_ASSERT_FATAL(event_list_add_all(&list,
                                       "MEM_LOAD_RETIRED.L1_MISS,mem_load_retired:l1_miss:c=1",
                                       &error) == 0);
    CU_ASSERT(part_is(0, 0, 1, 0x08d1) && part_is(1, 0, 1, 0x010008d1));
    CU_ASSERT(event_list_add_all(&list, "MEM_LOAD_RETIRED.NOTHING", &error) != 0);
}

static void presets(void)
{
    start("skylake");
    CU_ASSERT_FATAL(
        event_list_add_all(&list, "PAPI_L1_DCM,PAPI_L2_TCM,LOADS - PAPI_L2_DCM", &error) == 0);
    CU_ASSERT(part_is(0, 0, 1, 0x0151) && part_is(1, 0, 1, 0x4f2e));
    /* LLC references less code reads that miss L2; subtracting it turns both signs. */
    CU_ASSERT(part_is(2, 1, -1, 0x4f2e) && part_is(2, 2, 1, 0x2424));
    CU_ASSERT(event_list_add_all(&list, "PAPI_NO_SUCH", &error) != 0);
}

static void lacking_event_is_kept_as_unavailable(void)
{
    start("zen3");
    CU_ASSERT_FATAL(event_list_add_all(&list, "LOADS - L1D_LOAD_HIT,LOADS", &error) == 0);
    CU_ASSERT(list_items(list.events)[0].unavailable &&
              strstr(list_items(list.events)[0].unavailable, "L1D_LOAD_HIT"));
    CU_ASSERT(!list_items(list.events)[1].unavailable &&
              list_items(list.terms)[list_items(list.events)[1].parts[0].term].stand_in);
}

static bool holds_the_two_events(void)
{
    return list_count(list.events) == 2 && part_is(0, 0, 1, 0x81d0) &&
           !strcmp(list_items(list.events)[0].label, "a b") && part_is(1, 0, 1, 0x0c000ca3) &&
           !strcmp(list_items(list.events)[1].label, "\xc3\xa9");
}

static void files_as_people_save_them(void)
{
    static const char plain[] = "D0.81 a b\nA3.0C.CMSK=12 \xe9";
    char little[2 * sizeof plain] = "\xff\xfe", big[2 * sizeof plain] = "\xfe\xff";

    CU_ASSERT(PARSE_FILE("# c\nD0.81 a b\nA3.0C.CMSK=12 \xc3\xa9\n") == 0 &&
              holds_the_two_events());
    CU_ASSERT(
        PARSE_FILE(
            "\xef\xbb\xbf# c\r\n\r\n  d0.81\ta  b \r\na3.0c.cmsk=0xc\xc2\xa0\xc3\xa9 # \xe9") ==
            0 &&
        holds_the_two_events());
    CU_ASSERT(PARSE_FILE("D0.81 a b\rA3.0C.CMSK=12 \xc3\xa9\r") == 0 && holds_the_two_events());
    for (size_t i = 0; plain[i]; i++) /* Latin-1 is the low byte of UTF-16 */
        little[2 + 2 * i] = big[3 + 2 * i] = plain[i];
    CU_ASSERT(parse_file(little, sizeof little) == 0 && holds_the_two_events());
    CU_ASSERT(parse_file(big, sizeof big) == 0 && holds_the_two_events());
}

static void labels_and_sums_in_files(void)
{
    CU_ASSERT_FATAL(PARSE_FILE("LOADS\nLOADS - L1D_LOAD_HIT\nLOADS + STORES both\nLOADS -x\n") ==
                    0);
    CU_ASSERT_STRING_EQUAL(list_items(list.events)[0].label, "LOADS");
    CU_ASSERT_STRING_EQUAL(list_items(list.events)[1].label, "LOADS - L1D_LOAD_HIT");
    CU_ASSERT(!strcmp(list_items(list.events)[2].label, "both") &&
              list_items(list.events)[2].part_count == 2);
    CU_ASSERT(!strcmp(list_items(list.events)[3].label, "-x") &&
              list_items(list.events)[3].part_count == 1);
}

static void bad_files(void)
{
    CU_ASSERT(PARSE_FILE("LOADS\r\n\r\nD1.08.BOGUS x\r\n") != 0 &&
              strstr(rdpmc_error_message(&error).text, "line 3") &&
              strstr(rdpmc_error_message(&error).text, "BOGUS"));
    CU_ASSERT(PARSE_FILE("LOADS caf\xe9\n") != 0 &&
              strstr(rdpmc_error_message(&error).text, "UTF-8"));
    CU_ASSERT(PARSE_FILE("LOADS a\x1b[2J\n") != 0 &&
              strstr(rdpmc_error_message(&error).text, "control"));
    CU_ASSERT(PARSE_FILE("# nothing\n") != 0 &&
              strstr(rdpmc_error_message(&error).text, "no event"));
    CU_ASSERT(PARSE_FILE("L\0O\0") != 0 && strstr(rdpmc_error_message(&error).text, "NUL"));
    CU_ASSERT(PARSE_FILE("\xff\xfeL") != 0 && strstr(rdpmc_error_message(&error).text, "UTF-16"));
}

static void the_limit_of_events(void)
{
    int status = 0;

    start("broadwell");
    for (uint32_t i = 0; i < EVENTS_MAX; i++)
        status |= event_list_add(&list, "r00c0", "x", &error);
    CU_ASSERT(status == 0);
    CU_ASSERT(event_list_add(&list, "r00c0", "x", &error) != 0 &&
              strstr(rdpmc_error_message(&error).text, "10000"));
}

static bool parses_to(const char *text, const struct rdpmc_event *event,
                      const struct rdpmc_core *core)
{
    struct term term;

    return term_parse(&term, text, core, event->domain, &error) == 0 &&
           term.event.config == event->config && term.event.config1 == event->config1 &&
           term.event.domain == event->domain;
}

static void spellings_round_trip(void)
{
    uint16_t seed[3] = {1, 1, 2};

    for (uint32_t trial = 0; trial < 2000; trial++) {
        const struct rdpmc_core *core = rdpmc_core_named(trial % 2 ? "zen3" : "skylake");
        const uint64_t bits = (uint64_t)jrand48(seed) * UINT64_C(0x9e3779b97f4a7c15);
        const uint64_t fields = EVTSEL_EVENT | EVTSEL_UMASK | EVTSEL_EDGE | EVTSEL_INV |
                                EVTSEL_CMASK | (trial % 2 ? EVTSEL_AMD_EVENT_HIGH : EVTSEL_ANY);
        const struct rdpmc_event event = {RDPMC_EVENT_RAW, (enum rdpmc_domain)(1 + trial % 3),
                                          (bits & fields) | 1, trial % 10 ? 0 : bits >> 20};
        const struct spelling perf = spell_for_perf(&event, "cpu"),
                              nanobench = spell_for_nanobench(&event, event.config);
        char select[24];

        snprintf(select, sizeof select, "%#llx",
                 (unsigned long long)event_select_value(event.config, event.domain));
        CU_ASSERT(parses_to(perf.text, &event, core));
        CU_ASSERT(parses_to(nanobench.text, &event, core));
        CU_ASSERT(event.config1 || parses_to(select, &event, core));
    }
}

const CU_TestInfo unit_cases[] = {
    {"commas inside slashes do not separate, and equal events share a term", commas_inside_slashes},
    {"sums and differences, beside names with hyphens", sums_and_hyphenated_names},
    {"Skylake's names for the load events work on older cores", newer_names_on_older_cores},
    {"PAPI's presets become sums", presets},
    {"an event that the core lacks is kept as unavailable", lacking_event_is_kept_as_unavailable},
    {"files with a BOM, CRLF, CR, tabs or UTF-16 read alike", files_as_people_save_them},
    {"labels and sums in files", labels_and_sums_in_files},
    {"a bad file names the line and the cause", bad_files},
    {"the limit of events", the_limit_of_events},
    {"spellings round-trip through the parser", spellings_round_trip},
    CU_TEST_INFO_NULL,
};
