/* Vendors' names: event lists, perf's listing, CPU models, and LIKWID's names and groups. */
#include "runner.h"

#include "events/event_file.h"
#include "events/perf_list.h"
#include "events/vendor_json.h"

#include <errno.h>

static struct vendor_table table;
static struct event_list list;
static struct cpu_model cpu;
static struct rdpmc_error error;

static int load(const char *model, const char *json)
{
    g_autofree char *text = g_strdelimit(g_strdup(json), "'", '"');

    vendor_table_free(&table);
    table.title = "the list";
    CU_ASSERT_FATAL(cpu_model_named(&cpu, model, &error) == 0);
    return vendor_json_parse(&table, text, NULL, &error);
}

static int encode(struct rdpmc_event *event, const char *name)
{
    error = (struct rdpmc_error){0};

    const struct vendor_event *listed = vendor_table_find(&table, name, &cpu, &error);
    return listed       ? vendor_event_encode(listed, event, cpu.core, &error)
           : error.code ? error.code
                        : -ENOENT;
}

static bool has(const char *name, uint64_t config, uint64_t config1)
{
    struct rdpmc_event event;

    return encode(&event, name) == 0 && event.config == config && event.config1 == config1;
}

static bool refuses(const char *name, const char *cause)
{
    struct rdpmc_event event;

    return encode(&event, name) != 0 && strstr(error.cause, cause);
}

/* The expected values follow from the layout of the event-select register. */
static void intels_format(void)
{
    CU_ASSERT_FATAL(
        load("lunarlake",
             "{'Header': {}, 'Events': ["
             "{'EventName': 'A.ALL', 'EventCode': '0xA3', 'UMask': '0x0C', 'CounterMask': '12', "
             "'Invert': '1',"
             " 'EdgeDetect': '1', 'AnyThread': '1', 'MSRIndex': '0', 'MSRValue': '0'},"
             "{'EventName': 'A.TWO', 'EventCode': '0x2A, 0x2B', 'UMask': '0X01', 'MSRValue': "
             "'0x3FBFC00001 '},"
             "{'EventName': 'A.WIDE', 'EventCode': 209, 'Umask': '0x01', 'UMaskExt': '0x80'},"
             "{'EventName': 'A:b=C', 'EventCode': '0x01', 'SampleAfterValue': '7'},"
             "{'EventName': 'A.EQUAL', 'EventCode': '0x01', 'Equal': '1'},"
             "{'EventName': 'UNC_M', 'Unit': 'iMC', 'EventCode': '0x04', 'UMaskExt': "
             "'0xC816FE'}]}") == 0);
    CU_ASSERT(has("a:all", 12u << 24 | 1 << 23 | 1 << 21 | 1 << 18 | 0x0ca3, 0));
    CU_ASSERT(has("A.TWO", 0x012a, UINT64_C(0x3fbfc00001)));
    CU_ASSERT(has("A.WIDE", UINT64_C(0x80) << 40 | 0x01d1, 0));
    CU_ASSERT(has("A:b=C", 1, 0));
    CU_ASSERT(refuses("A.EQUAL", "'eq' is not a field"));
    CU_ASSERT(refuses("UNC_M", "unit iMC"));

    CU_ASSERT_FATAL(cpu_model_named(&cpu, "skylake", &error) == 0);
    CU_ASSERT(refuses("A.WIDE", "only 8 bits"));
    CU_ASSERT_FATAL(cpu_model_named(&cpu, "genoa", &error) == 0);
    CU_ASSERT(refuses("A:b=C", "the list is Intel's"));
}

static void fixed_counters(void)
{
    CU_ASSERT_FATAL(
        load("skylake",
             "[{'EventName': 'INST_RETIRED.ANY', 'UMask': '0x1'},"
             "{'EventName': 'CPU_CLK_UNHALTED.THREAD_ANY', 'UMask': '0x2', 'AnyThread': '1'},"
             "{'EventName': 'CPU_CLK_UNHALTED.REF', 'EventCode': '0xA', 'Counter': 'Fixed counter "
             "3'},"
             "{'EventName': 'CPU_CLK_UNHALTED.REF_XCLK', 'EventCode': '0x3c', 'UMask': '0x1'},"
             "{'EventName': 'OTHER', 'UMask': '0x2'}]") == 0);
    CU_ASSERT(has("INST_RETIRED.ANY", 0x00c0, 0));
    CU_ASSERT(has("CPU_CLK_UNHALTED.THREAD_ANY", 1 << 21 | 0x003c, 0));
    CU_ASSERT(has("CPU_CLK_UNHALTED.REF", 0x0300, 0));
    CU_ASSERT(has("CPU_CLK_UNHALTED.REF_XCLK", 0x013c, 0));
    CU_ASSERT(refuses("OTHER", "is another event's"));
}

static void linuxs_format(void)
{
    static const char hybrid[] =
        "[{'EventName': 'A', 'EventCode': '0x1', 'Unit': 'cpu_atom'},"
        "{'EventName': 'A', 'EventCode': '0x2', 'Unit': 'cpu_core'},"
        "{'EventName': 'B', 'EventCode': '0x3', 'Unit': 'cpu_atom'},"
        "{'EventName': 'C', 'EventCode': '0x4'}, {'EventName': 'C', 'EventCode': '0x5'}]";

    CU_ASSERT_FATAL(load("turin", "[{'MetricName': 'm', 'MetricExpr': 'a / b'},"
                                  "{'EventName': 'high', 'EventCode': '0x1c1', 'UMask': '0x02'},"
                                  "{'EventName': 'low', 'EventCode': '0x00', 'UMask': '0x02'},"
                                  "{'EventName': 'none'}]") == 0);
    CU_ASSERT(has("high", UINT64_C(1) << 32 | 0x02c1, 0) && has("low", 0x0200, 0));
    CU_ASSERT(refuses("none", "no code") && list_count(table.events) == 3);
    CU_ASSERT(load("alderlake", hybrid) == 0 && has("A", 2, 0) &&
              refuses("B", "belongs to cpu_atom"));
    CU_ASSERT(load("alderlake-atom", hybrid) == 0 && has("A", 1, 0) && has("B", 3, 0));
    CU_ASSERT(refuses("C", "both event=0x4 and event=0x5"));
}

static void bad_lists(void)
{
    static const char *const values[] = {"'d1'", "'08'", "'0x1000'", "-1", "1.5", "''", "true"};
    g_autoptr(GString) many = g_string_new("[");

    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        CU_ASSERT(load("skylake", text_printf("[{'EventName': 'A', 'EventCode': %s}]",
                                              values[i])) == -EINVAL &&
                  strstr(error.cause, "event 'A': its EventCode"));
    CU_ASSERT(load("skylake", "[{'EventName': 'A',\n'UMask': '1', 'UMask': '2'}]") &&
              strstr(error.cause, "line 2"));
    for (uint32_t i = 0; i <= VENDOR_LIST_EVENTS_MAX; i++)
        g_string_append(many, "{'EventName': 'A', 'Unit': 'x'},");
    CU_ASSERT(load("skylake", g_string_append(many, "{}]")->str) &&
              strstr(error.cause, "limit of 100000"));
}

static void perfs_listing(void)
{
    static const char listing[] =
        "  bare OR cpu/bare/   [Kernel PMU event]\n\ncache:\n"
        "  a.one   \n       [Two\n        lines. Unit: cpu_core]\n"
        "        cpu_core/event=0x48,cmask=0x1,period=0xf4243,umask=0x2/ \n"
        "  duration_time\n        tool/config=0x1/\n"
        "  cpu-cycles\n        cpu/legacy-hardware-config=0/\n"
        "  a.two\n       [Short]\n"
        "        default_core/event=0x2a,umask=1,offcore_rsp=0xbfc00001/\n";

    load("spr", "[]");
    perf_list_parse(&table, listing);
    CU_ASSERT_FATAL(list_count(table.events) == 3);

    const struct vendor_event *events = list_items(table.events);
    CU_ASSERT(has("A.ONE", 0x01000248, 0) && text_equal(events[1].description, "Two lines."));
    CU_ASSERT(events[0].unsure && !events[1].unsure && events[2].unsure);

    load("spr", "[]");
    perf_list_parse(
        &table, text_printf("%s  a.wide\n        cpu/event=1,offcore_rsp=0x100000000/\n", listing));
    CU_ASSERT(list_count(table.events) == 4 && !list_items(table.events)[2].unsure);
}

static void cpu_models(void)
{
    static const char *const known[][3] = {
        {"coffeelake", "GenuineIntel-6-9E-0", "skylake"},
        {"Cascade Lake", "GenuineIntel-6-55-5", "skylake-x"},
        {"alderlake", "GenuineIntel-6-97-0", "goldencove"},
        {"alderlake-atom", "GenuineIntel-6-97-0", "gracemont"},
        {"emerald_rapids", "GenuineIntel-6-CF-0", "sapphirerapids"},
        {"genoa", "AuthenticAMD-25-11-0", "zen4"},
        {"skx", "GenuineIntel-6-55-0", "skylake-x"},
        {"intel-6-55-b", "GenuineIntel-6-55-B", "skylake-x"},
        {"AuthenticAMD-23-71", "AuthenticAMD-23-71-0", "zen2"},
    };
    text_list names LIST_AUTO = cpu_model_names();

    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        CU_ASSERT(cpu_model_named(&cpu, known[i][0], &error) == 0 &&
                  text_equal(cpu_model_signature(&cpu), known[i][1]) &&
                  text_equal(cpu.core->name, known[i][2]));
    LIST_FOR_EACH (name, names)
        CU_ASSERT(cpu_model_named(&cpu, *name, &error) == 0 && !strstr(cpu.core->name, "unknown") &&
                  (!rdpmc_core_named(*name) || cpu.core == rdpmc_core_named(*name)));
    CU_ASSERT(cpu_model_named(&cpu, "skylake-atom", &error) && strstr(error.cause, "no E-cores"));
    CU_ASSERT(cpu_model_named(&cpu, "intel-6-155", &error) && cpu_model_named(&cpu, "", &error));
}

static int read_file(const char *model, const char *text)
{
    g_autofree char *copy = g_strdup(text);

    CU_ASSERT_FATAL(cpu_model_named(&cpu, model, &error) == 0);
    tables_select(&cpu);
    event_list_free(&list);
    list = (struct event_list){.core = cpu.core, .domain = RDPMC_DOMAIN_USER};
    return event_file_parse(&list, copy, &error);
}

static bool means(const char *name, uint64_t raw)
{
    struct term term;

    return term_parse(&term, name, cpu.core, RDPMC_DOMAIN_USER, &error) == 0 && term.raw == raw;
}

/* No LIKWID stands beside this program, so the codes are the vendors'. names.sh asks LIKWID. */
static void likwids_names(void)
{
    CU_ASSERT_FATAL(read_file("skylake", "LOADS") == 0);
    CU_ASSERT(means("L1D_REPLACEMENT:PMC2", 0x0151));
    CU_ASSERT(means("MEM_LOAD_RETIRED_L1_MISS:PMC0", 0x08d1));
    CU_ASSERT(means("INSTR_RETIRED_ANY:FIXC0", 0x00c0) &&
              means("CPU_CLK_UNHALTED_REF:FIXC2", 0x0300));
    CU_ASSERT(means("GENERIC_EVENT:PMC0:CONFIG=0x51:UMASK=0x01", 0x0151));
    CU_ASSERT(means("L1D_REPLACEMENT:PMC0:UMASK=4:THRESHOLD=10:INVERT", 0x10800451));
    CU_ASSERT(means("UOPS_ISSUED_ANY:PMC3:EDGEDETECT", 0x0104010e));
    CU_ASSERT(!means("L1D_REPLACEMENT:PMC0:MATCH0=0x1", 0x0151) &&
              strstr(error.cause, "only for Intel's offcore events"));
    CU_ASSERT(means("UOPS_ISSUED_ANY:PMC3:THRESHOLD=4:THRESHOLD=2:EDGEDETECT", 0x0304010e));
    CU_ASSERT(!means("L2_LINES_IN_I:PMC0", 0) && strstr(error.cause, "is missing"));
    CU_ASSERT_FATAL(read_file("zen3", "LOADS") == 0);
    CU_ASSERT(means("RETIRED_BRANCH_INSTR:PMC2", 0x00c2) &&
              means("RETIRED_MISP_BRANCH_INSTR:PMC3", 0x00c3));
    CU_ASSERT(means("RETIRED_INSTRUCTIONS:PMC2:CONFIG=0x1c1:UMASK=0x00", UINT64_C(1) << 32 | 0xc1));
}

static const struct listed_event *labelled(const char *label)
{
    LIST_FOR_EACH (event, list.events) {
        if (text_equal(event->label, label))
            return event;
    }
    return NULL;
}

static bool is_unavailable(const char *label, const char *cause)
{
    return labelled(label) && labelled(label)->unavailable &&
           strstr(labelled(label)->unavailable, cause);
}

static void likwids_groups(void)
{
    CU_ASSERT_FATAL(
        read_file(
            "skylake",
            "SHORT  A test\r\n\r\nEVENTSET\r\nFIXC0 INSTR_RETIRED_ANY\n"
            "PMC1\tL1D_REPLACEMENT \nPMC10 NOT_THERE\nMBOX0C0 CAS\nMBOX1C0 CAS\n"
            "PMC3:OPCODE=0x1 LOADS\nPMC2:EDGEDETECT UOPS_ISSUED_ANY\n\nMETRICS\n"
            "Runtime (RDTSC) [s] time\nRate [1/s] PMC1/time\n"
            "Volume [kB]  1.E-03*(PMC1+FIXC0)*64.00\nStarts PMC2:EDGEDETECT+51.01\n"
            "Memory MBOX0C0*64\nLost PMC10\nTypo PMC7\nOdd -PMC1\n"
            "Twice PMC1 * PMC1\nTwice 2* PMC1\nTwice PMC1 +PMC1\nStarts PMC1\nCalled half(PMC1)\n"
            "LUA\nfunction half(x)\n  return x / 2\nend\n"
            "\nLONG\nMETRICS\nanything + else\n") == 0);
    CU_ASSERT_FATAL(list_count(list.events) == 18 && !labelled("Rate [1/s]"));
    CU_ASSERT(event_term(&list, labelled("L1D_REPLACEMENT"), 0)->raw == 0x0151);
    CU_ASSERT(event_term(&list, labelled("Volume [kB]"), 1)->raw == 0x00c0);
    CU_ASSERT_DOUBLE_EQUAL(event_value(labelled("Volume [kB]"), (const double[]){900, 100}), 64,
                           1e-9);
    CU_ASSERT_DOUBLE_EQUAL(event_value(labelled("Starts"), (const double[]){1}), 52.01, 1e-9);
    CU_ASSERT(is_unavailable("CAS:MBOX1C0", "MBOX1C0") && is_unavailable("Memory", "MBOX0C0"));
    CU_ASSERT(is_unavailable("NOT_THERE", "no vendor's table") &&
              is_unavailable("Lost", "NOT_THERE"));
    CU_ASSERT(is_unavailable("Typo", "PMC7") && is_unavailable("Odd", "not a formula"));
    CU_ASSERT(is_unavailable("Twice PMC1 * PMC1", "where the formula starts") &&
              is_unavailable("Twice 2* PMC1", "where the formula starts") &&
              is_unavailable("Twice PMC1 +PMC1", "where the formula starts"));
    CU_ASSERT(event_term(&list, labelled("Starts PMC1"), 0)->raw == 0x0151);
    CU_ASSERT(is_unavailable("Called", "half") &&
              is_unavailable("LOADS:PMC3:OPCODE=0x1", "OPCODE"));
}

static void bad_groups(void)
{
    static const char *const files[][2] = {
        {"SHORT x\nPMC0 LOADS\n", "lists no event"},
        {"EVENTSET\nPMC0 LOADS x\n", "line 2: 'PMC0 LOADS x' is not a counter and an event"},
        {"EVENTSET\nLOADS PMC0\n", "not a counter and an event"},
        {"EVENTSET\nPMC0 LOADS\nPMC0 STORES\n", "line 3: PMC0 has an event already"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        CU_ASSERT(read_file("broadwell", files[i][0]) == -EINVAL &&
                  strstr(error.cause, files[i][1]));
}

static void lists_in_quotes(void)
{
    static const char *const bad[][2] = {
        {"\"LOADS\"\n\"STORES\",", "line 1: a comma is missing"},
        {"// a\r\"LOADS\",\r\n#if 0\n\"STORES\",", "line 3: '#if 0' is not a name in quotes"},
        {"\"LOADS\",\n\"STORES,\n", "line 2: '\"STORES,' is not a name"},
        {"\"LOADS\",\n\n\"NOT_THERE\",", "line 3: event 'NOT_THERE'"},
    };

    CU_ASSERT_FATAL(
        read_file("broadwell",
                  "// \"CYCLES\",\n/* \"BRANCHES\",\n*/ \"LOADS\", \"L1D:REPLACEMENT\" ,\r\n"
                  "\t\"STORES\", // the last\n") == 0);
    CU_ASSERT(list_count(list.events) == 3 && labelled("LOADS") && labelled("STORES"));
    CU_ASSERT(event_term(&list, labelled("L1D:REPLACEMENT"), 0)->raw == 0x0151);
    CU_ASSERT(read_file("broadwell", "// bare names\nLOADS,\nSTORES,\n") == 0 &&
              labelled("STORES"));
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        CU_ASSERT(read_file("broadwell", bad[i][0]) != 0 && strstr(error.cause, bad[i][1]));
}

/* The codes are those of Linux's arch/x86/events. */
static void generic_events(void)
{
    static const struct {
        const char *cpu, *name;
        uint64_t code;
    } known[] = {
        {"skylake", "branch-misses", 0x00c5},
        {"zen3", "branch-misses", 0x00c3},
        {"intel-6-fe", "branch-misses", 0x00c5},
        {"zen2", "L1-dcache-loads", 0x0040},
        {"ivybridge", "L1-dcache-loads", 0xf1d0},
        {"ivybridge", "dTLB-load-misses", 0x8108},
        {"alderlake", "dTLB-load-misses", 0x0e12},
        {"alderlake-atom", "dTLB-load-misses", 0x0e08},
        {"icelake", "iTLB-loads", 0},
        {"zen3", "stalled-cycles-frontend", 0},
        {"skylake", "LLC-loads", 0},
        {"zen1", "cache-references", 0xff60},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        CU_ASSERT(cpu_model_named(&cpu, known[i].cpu, &error) == 0 &&
                  means(known[i].name, known[i].code));
}

const CU_TestInfo unit_cases[] = {
    {"every field of Intel's lists", intels_format},
    {"the events of fixed counters get real codes, and no other event gets theirs", fixed_counters},
    {"Linux's lists, for AMD and for each kind of core", linuxs_format},
    {"a bad list names the event and the cause", bad_lists},
    {"perf's listing, and the fields that it cuts short", perfs_listing},
    {"CPUs by the names that people know", cpu_models},
    {"LIKWID's names and options", likwids_names},
    {"LIKWID's groups, with the metrics that need only events", likwids_groups},
    {"a bad group names the line and the cause", bad_groups},
    {"a list in C's syntax, as PolyBench's", lists_in_quotes},
    {"the codes behind perf's generic events", generic_events},
    CU_TEST_INFO_NULL,
};
