/* Event lists, event files and the spellings for other tools. */
#include "runner.h"

#include "events/event_file.h"
#include "events/spelling.h"
#include "machine/msr_device.h"
#include "text/text_file.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static struct event_list list;
static struct rdpmc_error error;

static void start(const char *core)
{
    static const char *selected;
    struct cpu_model cpu;

    CU_ASSERT_FATAL(cpu_model_named(&cpu, core, &error) == 0);
    event_list_free(&list);
    list = (struct event_list){.core = cpu.core,
                               .domain = RDPMC_DOMAIN_USER,
                               .preset_table = "home/share/papi_events.csv"};
    if (!text_equal(core, selected))
        tables_select(&cpu);
    selected = core;
}

static bool part_is(uint32_t event, uint32_t part, int32_t sign, uint64_t raw)
{
    return event < list_count(list.events) && part < list_items(list.events)[event].part_count &&
           list_items(list.events)[event].parts[part].weight == sign &&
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

    /* FP_ARITH_INST_RETIRED of scalar, 128-bit, 256-bit and 512-bit doubles. */
    CU_ASSERT_FATAL(event_list_add_all(&list, "PAPI_DP_OPS,LOADS - PAPI_DP_OPS,PAPI_DP_OPS / LOADS",
                                       &error) == 0);
    CU_ASSERT(part_is(3, 0, 1, 0x01c7) && part_is(3, 1, 2, 0x04c7) && part_is(3, 2, 4, 0x10c7) &&
              part_is(3, 3, 8, 0x40c7));
    CU_ASSERT(part_is(4, 4, -8, 0x40c7) && list_items(list.events)[3].is_one_name &&
              !list_items(list.events)[4].is_one_name);
    CU_ASSERT(event_value(&list_items(list.events)[3], (double[]){1, 10, 100, 1000}) == 8421);
    CU_ASSERT(event_value(&list_items(list.events)[5], (double[]){1, 10, 100, 1000, 3}) == 2807);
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
        status |= event_list_add(&list, "r00c0", text_printf("x%u", i), &error);
    CU_ASSERT(status == 0);
    CU_ASSERT(event_list_add(&list, "r00c0", "x", &error) != 0 &&
              strstr(rdpmc_error_message(&error).text, "10000"));
}

/* With 12, 3 and 2 as the counts of its terms. */
static bool computes(const char *text, uint32_t terms, double value)
{
    start("broadwell");
    if (event_list_add_all(&list, text, &error) || list_count(list.events) != 1)
        return false;

    const double computed = event_value(list_items(list.events), (const double[]){12, 3, 2});
    return list_items(list.events)->part_count == terms &&
           (isnan(value) ? isnan(computed) : computed == value);
}

static bool is_refused(const char *text, const char *cause)
{
    start("broadwell");
    return event_list_add_all(&list, text, &error) != 0 &&
           strstr(rdpmc_error_message(&error).text, cause);
}

static void formulas(void)
{
    CU_ASSERT(computes("LOADS / STORES", 2, 4));
    CU_ASSERT(computes("LOADS/STORES/BRANCHES", 3, 2));
    CU_ASSERT(computes("LOADS / STORES * BRANCHES", 3, 8));
    CU_ASSERT(computes("LOADS - STORES * BRANCHES", 3, 6));
    CU_ASSERT(computes("(LOADS - STORES) * BRANCHES", 3, 18));
    CU_ASSERT(computes("LOADS / (STORES * BRANCHES)", 3, 2));
    CU_ASSERT(computes("1000*LOADS/STORES", 2, 4000));
    CU_ASSERT(computes("1-LOADS/STORES", 2, -3));
    CU_ASSERT(computes("0.5 * LOADS + 25e-2 + 100.0 / STORES * 3", 2, 6.25 + 100.0 / 3 * 3));
    CU_ASSERT(computes("LOADS / (STORES - 3)", 2, NAN));
    CU_ASSERT(computes("1 / (LOADS / 0)", 1, NAN));
    CU_ASSERT(computes("LOADS - (STORES - BRANCHES)", 3, 11) &&
              !list_items(list.events)->formula.count && part_is(0, 2, 1, 0x00c4));
    CU_ASSERT(computes("2 * LOADS", 1, 24) && !event_list_find(&list, RDPMC_LOADS));

    /* A preset is one operand: LLC references less code reads that miss L2. */
    start("skylake");
    CU_ASSERT_FATAL(event_list_add_all(&list, "PAPI_L2_DCM/LOADS", &error) == 0);
    CU_ASSERT_STRING_EQUAL(
        formula_text(&list_items(list.events)->formula, (const char *const[]){"a", "b", "c"}),
        "(a - b) / c");
}

static void slashes_of_names_and_of_ratios(void)
{
    CU_ASSERT(computes("cpu/event=0xd1,umask=0x08/ / cpu/event=0xd0,umask=0x81/u", 2, 4) &&
              part_is(0, 0, 1, 0x08d1) && part_is(0, 1, 1, 0x81d0));
    CU_ASSERT(computes("cpu/event=0xd1, umask=0x08//LOADS", 2, 4));
    CU_ASSERT(computes("cpu/r08d1/u/cpu/r81d0/:u/2", 2, 2));
    CU_ASSERT(computes("LOADS/cpu/event=0xd1,umask=0x08/", 2, 4));
    CU_ASSERT(computes("LOADS-cpu/event=0xd1,umask=0x08/-STORES", 3, 7));
    CU_ASSERT(computes("cache-misses/cpu-cycles/branches", 3, 2));
    CU_ASSERT(is_refused("cpu/event=0xd1/LOADS", "'LOADS' is not a modifier"));
    CU_ASSERT(is_refused("cpu/event=0xd1", "closing slash"));
    CU_ASSERT(is_refused("LAODS/STORES/BRANCHES", "did you mean LOADS"));

    start("broadwell");
    CU_ASSERT_FATAL(event_list_add_all(&list,
                                       "LOADS/STORES,BRANCHES/LOADS,uncore_imc/event=1,umask=2/",
                                       &error) == 0);
    CU_ASSERT(list_count(list.events) == 3 && list_items(list.events)[2].unavailable);
}

static void numbers_and_nanobench_codes(void)
{
    CU_ASSERT(computes("51.01", 1, 12) && part_is(0, 0, 1, 0x0151));
    CU_ASSERT(computes("51.1", 1, 12) && part_is(0, 0, 1, 0x0151));
    CU_ASSERT(computes("(24.41 + 24.21) / D0.81", 3, 7.5));
    CU_ASSERT(is_refused("51.01 / LOADS", "51.01e+0 for the number, or 51.01:u for the event"));
    CU_ASSERT(computes("51.01:u / LOADS", 2, 4));
    CU_ASSERT(computes("51.25e+0 * LOADS", 1, 615));
    CU_ASSERT(is_refused("LOADS + 1.5", "may be a number or"));
    CU_ASSERT(PARSE_FILE("000.04 an event of Zen's\n") == 0 &&
              list_items(list.events)->unavailable);
}

static void bad_formulas(void)
{
    CU_ASSERT(is_refused("(LOADS", "not closed"));
    CU_ASSERT(is_refused("LOADS)", "not opened"));
    CU_ASSERT(is_refused("LOADS * / STORES", "each side"));
    CU_ASSERT(is_refused("()", "each side"));
    CU_ASSERT(is_refused("LOADS,,STORES", "empty"));
    CU_ASSERT(is_refused("2 (LOADS)", "2 is only a number"));
    CU_ASSERT(is_refused("LOADS / 1,000", "000 is only a number"));
    CU_ASSERT(is_refused("1e999 * LOADS", "too large"));
    CU_ASSERT(is_refused("(((((((((((((((((LOADS)))))))))))))))))", "16 deep"));
    CU_ASSERT(computes("LOADS*1*1*1*1*1*1*1*1*1*1*1*1*1*1*1", 1, 12));
    CU_ASSERT(is_refused("LOADS*1*1*1*1*1*1*1*1*1*1*1*1*1*1*1*1", "16 terms and constants"));
}

static void formulas_and_labels_in_files(void)
{
    CU_ASSERT_FATAL(PARSE_FILE("LOADS / STORES per store\n( LOADS -STORES ) * 2\nLOADS (all)\n"
                               "cpu/event=0xd1, umask=8/ misses/run\nSTORES /iteration\n") == 0);
    CU_ASSERT_STRING_EQUAL(list_items(list.events)[0].label, "per store");
    CU_ASSERT(event_value(&list_items(list.events)[1], (const double[]){12, 3}) == 18);
    CU_ASSERT_STRING_EQUAL(list_items(list.events)[2].label, "(all)");
    CU_ASSERT_STRING_EQUAL(list_items(list.events)[3].label, "misses/run");
    CU_ASSERT_STRING_EQUAL(list_items(list.events)[4].label, "/iteration");
    CU_ASSERT(PARSE_FILE("LOADS /STORES\n") != 0 && strstr(error.cause, "start of its label"));
    CU_ASSERT(PARSE_FILE("LOADS *64\n") != 0 && strstr(error.cause, "start of its label"));
    CU_ASSERT(PARSE_FILE("LOADS,STORES\n") != 0 && strstr(error.cause, "',STORES' follows"));
}

static void one_label_for_two_events(void)
{
    CU_ASSERT(PARSE_FILE("D1.08 misses\n51.01 misses\n") != 0 &&
              strstr(error.cause, "line 2: two different events have the label 'misses'"));
    CU_ASSERT(PARSE_FILE("2 * LOADS x\n3 * LOADS x\n") != 0);
    CU_ASSERT(PARSE_FILE("D1.08 misses\nr08d1 misses\n") == 0 && list_count(list.events) == 1);
    CU_ASSERT(computes("LOADS,LOADS", 1, 12));
}

static bool line_is_refused(const char *line, const char *cause)
{
    const bool refused = parse_file(line, strlen(line)) == -EINVAL && strstr(error.cause, cause);

    if (!refused)
        printf("# %s: %s\n", line, error.cause);
    return refused;
}

static void a_slip_is_no_label(void)
{
    static const char *const computing[] = {"LOADS -L1D_LOAD_MISS  hits",
                                            "LOADS \xe2\x80\x93 L1D_LOAD_MISS  hits",
                                            "LOADS \xe2\x88\x92STORES",
                                            "LOADS \xc3\x97 2",
                                            "LOADS x 2",
                                            "LOADS % 3",
                                            "LOADS , STORES",
                                            "LOADS -L1D_LAOD_MISS",
                                            "LOADS :k",
                                            "D1.08 .CMSK=1",
                                            "cpu/event=0xc0/ k"};
    static const char *const two[] = {
        "LOADS STORES", "LOADS STORES both",       "cycles instructions",    "r08d1 r81d0",
        "D1.08 51.01",  "PAPI_L1_DCM PAPI_L2_DCM", "LOADS\xe2\x80\x89STORES"};
    static const char *const labels[] = {"D0.81 MEM_UOPS_RETIRED.ALL_STORES",
                                         "L1D_LOAD_MISS loads that missed",
                                         "L1D_LOAD_MISS L1D misses",
                                         "L1D_LOAD_MISS l1d-misses",
                                         "l1d.replacement loads and stores",
                                         "LOADS \xe2\x80\x93 all of them",
                                         "LOADS (2 copies)",
                                         "LOADS 2nd run",
                                         "LOADS MEM_UOPS_RETIRED.ALL_LOADS",
                                         "PMC1 instructions"};

    for (size_t i = 0; i < G_N_ELEMENTS(computing); i++)
        CU_ASSERT(line_is_refused(computing[i], "may be part of the event"));
    for (size_t i = 0; i < G_N_ELEMENTS(two); i++)
        CU_ASSERT(line_is_refused(two[i], "may be another event"));
    CU_ASSERT(
        line_is_refused("PMC1 L1D_REPLACEMENT", "a line of a LIKWID group, or a bare counter"));
    CU_ASSERT(line_is_refused("FIXC0 INSTR_RETIRED_ANY", "FIXC0") &&
              strstr(error.remedy.advice, "EVENTSET"));
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        CU_ASSERT(parse_file(labels[i], strlen(labels[i])) == 0 &&
                  text_equal(list_items(list.events)->label, strchr(labels[i], ' ') + 1));
}

static void groups_in_braces(void)
{
    start("broadwell");
    CU_ASSERT_FATAL(event_list_add_all(&list,
                                       "BRANCHES,{LOADS, cpu/event=0xd1,umask=8/}:k, {r0151}",
                                       &error) == 0);

    const struct listed_event *events = list_items(list.events);
    const struct term *terms = list_items(list.terms);
    CU_ASSERT_FATAL(list_count(list.events) == 4 && part_is(2, 0, 1, 0x08d1));
    CU_ASSERT_STRING_EQUAL(events[1].label, "LOADS:k");
    CU_ASSERT(terms[1].event.domain == RDPMC_DOMAIN_KERNEL &&
              terms[2].event.domain == RDPMC_DOMAIN_KERNEL &&
              terms[3].event.domain == RDPMC_DOMAIN_USER);
    CU_ASSERT(!events[0].group && events[1].group == events[2].group &&
              events[2].group != events[3].group);
    CU_ASSERT(terms[1].starts_pass && !terms[2].starts_pass && terms[3].starts_pass);
    CU_ASSERT(is_refused("{LOADS,STORES", "not closed"));
    CU_ASSERT(is_refused("{}", "empty"));
    CU_ASSERT(is_refused("LOADS}", "follows without a comma"));
    CU_ASSERT(is_refused("{LOADS,{STORES}}", "not a modifier"));
    CU_ASSERT(is_refused("{LOADS,STORES}:S", "the modifier :S is for sampling"));
    CU_ASSERT(is_refused("{LOADS:u,STORES}:k", "not its group's"));
    CU_ASSERT(is_refused("2 * {LOADS}", "not inside a formula"));
}

static void a_misspelt_name_is_no_difference(void)
{
    CU_ASSERT(is_refused("L1-dcache-load-mises", "did you mean L1-dcache-load-misses?"));
    CU_ASSERT(is_refused("L1-dcache-load-misses:pp", "the modifier :pp"));
    CU_ASSERT(computes("branches-loads", 2, 9));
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
                              nanobench = spell_for_nanobench(&event, event.config, core->vendor),
                              likwid = spell_for_likwid(&event, event.config, 2, core->vendor),
                              papi = spell_for_papi(&event, NULL);
        char select[24];

        snprintf(select, sizeof select, "%#llx",
                 (unsigned long long)event_select_value(event.config, event.domain));
        CU_ASSERT(parses_to(perf.text, &event, core));
        CU_ASSERT(parses_to(nanobench.text, &event, core));
        CU_ASSERT(event.config1 || parses_to(select, &event, core));
        CU_ASSERT(likwid_cannot_count(&event, event.config, core->vendor) ||
                  parses_to(likwid.text, &event, core));
        CU_ASSERT(event.config1 ? !papi.text[0] : parses_to(papi.text, &event, core));
        CU_ASSERT(!event.config1 ||
                  parses_to(spell_for_component_without_comma(&event).text, &event, core));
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
    {"formulas follow the rules of arithmetic, and a division by 0 has no value", formulas},
    {"a slash divides unless it belongs to a PMU's name", slashes_of_names_and_of_ratios},
    {"a number that may be nanoBench's code is refused", numbers_and_nanobench_codes},
    {"a bad formula names its cause", bad_formulas},
    {"formulas and labels in files", formulas_and_labels_in_files},
    {"one label for two events is refused, and one event is kept once", one_label_for_two_events},
    {"a slip in a file is refused, and not taken for a label", a_slip_is_no_label},
    {"perf's groups in braces", groups_in_braces},
    {"a misspelt name with hyphens is not taken for a difference",
     a_misspelt_name_is_no_difference},
    {"the limit of events", the_limit_of_events},
    {"spellings round-trip through the parser", spellings_round_trip},
    CU_TEST_INFO_NULL,
};
