/* The parsers of perf's and PAPI's output. The samples follow perf-stat(1) and papi_hl.c. */
#include "runner.h"

#include "methods/papi_hl_output.h"
#include "methods/perf_output.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static struct rdpmc_error error;
static int64_t count;

static enum perf_line perf(const char *line)
{
    count = -1;
    return perf_output_parse(line, "r08d1:u", &count, &error);
}

static void perf_counts(void)
{
    CU_ASSERT(perf("1730;;r08d1:u;104795;100.00;;\n") == PERF_LINE_COUNT && count == 1730);
    CU_ASSERT(perf("0;;r08d1:u;5;100.00") == PERF_LINE_COUNT && count == 0);
    CU_ASSERT(perf("281474976710657;;r08d1:u;1.25%;5;100.00;;\n") == PERF_LINE_COUNT &&
              count == (INT64_C(1) << 48) + 1);
    CU_ASSERT(perf_output_parse("7;;L1-dcache-loads;5;100.00;;\n", "L1-dcache-loads:u", &count,
                                &error) == PERF_LINE_COUNT);
}

static void perf_estimates_are_no_counts(void)
{
    CU_ASSERT(perf("<not counted>;;r08d1:u;0;100.00;;\n") == PERF_LINE_PARTIAL);
    CU_ASSERT(perf("1730;;r08d1:u;104795;99.99;;\n") == PERF_LINE_PARTIAL);
    CU_ASSERT(perf("1730;;r08d1:u;100.00%;104795;50.00;;\n") == PERF_LINE_PARTIAL);
}

static void perf_refusals(void)
{
    CU_ASSERT(perf("<not supported>;;r08d1:u;0;100.00;;\n") == PERF_LINE_REFUSED &&
              strstr(rdpmc_error_message(&error).text, "<not supported>"));
    CU_ASSERT(perf("12;;cpu-clock:u;9;100.00;;\n") == PERF_LINE_REFUSED &&
              strstr(rdpmc_error_message(&error).text, "cpu-clock"));
    CU_ASSERT(perf("12;;r08;9;100.00;;\n") == PERF_LINE_REFUSED);
    CU_ASSERT(perf("1.730;;r08d1:u;9;100.00;;\n") == PERF_LINE_REFUSED);
    CU_ASSERT(perf("3;msec;r08d1:u;9;100.00;;\n") == PERF_LINE_REFUSED);
    CU_ASSERT(perf_output_parse("7;;cycles:u;5;100.00;;\n", "cycles:uk", &count, &error) ==
              PERF_LINE_REFUSED);
}

static bool takes_for(const char *printed, const char *asked)
{
    char line[200];

    snprintf(line, sizeof line, "7;;%s;5;100.00;;\n", printed);
    return perf_output_parse(line, asked, &count, &error) == PERF_LINE_COUNT;
}

static void perf_hybrid_names(void)
{
    CU_ASSERT(takes_for("cpu_core/L1-dcache-load-misses/", "cpu_core/L1-dcache-load-misses/u"));
    CU_ASSERT(takes_for("cpu_core/branches/", "cpu_core/branches/uk"));
    CU_ASSERT(takes_for("cpu_atom/instructions/u", "cpu_atom/instructions/u"));
    CU_ASSERT(takes_for("cpu_atom/instructions:u/", "cpu_atom/instructions/u"));
    CU_ASSERT(takes_for("cpu_core/config=0x8d1,config1=0/u", "cpu_core/config=0x8d1,config1=0/u"));
    CU_ASSERT(takes_for("cpu/instructions/u", "instructions:u"));

    CU_ASSERT(!takes_for("cpu_atom/instructions/u", "cpu_core/instructions/u"));
    CU_ASSERT(!takes_for("cpu_atom/instructions/u", "instructions:u"));
    CU_ASSERT(!takes_for("cpu_core/branches/u", "cpu_core/branches/uk"));
    CU_ASSERT(!takes_for("cpu_core/branches:u/", "cpu_core/branches/uk"));
    CU_ASSERT(!takes_for("cpu_core/L1-dcache-loads/", "cpu_core/L1-dcache-load-misses/u"));
}

static void perf_other_lines(void)
{
    CU_ASSERT(perf("Events enabled\n") == PERF_LINE_OTHER);
    CU_ASSERT(perf("\n") == PERF_LINE_OTHER);
    CU_ASSERT(perf(";;;;;0.51;stalled cycles per insn\n") == PERF_LINE_OTHER);
}

static void papi_regions(void)
{
    json_t *document =
        json_loads("{\"threads\": {\"0\": {\"regions\": {"
                   "\"0\": {\"name\": \"r\", \"cycles\": \"900\", \"r08d1\": \"29\"},"
                   "\"1\": {\"name\": \"r\", \"r08d1\": \"9007199254740993\"},"
                   "\"2\": {\"name\": \"r\", \"PAPI_TOT_INS\": \"5\"},"
                   "\"3\": {\"name\": \"r\", \"r08d1\": \"-281474976710650\"},"
                   "\"4\": {\"name\": \"r\", \"r08d1\": \"12x\"}}}}}",
                   0, NULL);

    CU_ASSERT(papi_hl_output_count(document, 0, "r08d1", &count, &error) == 0 && count == 29);
    CU_ASSERT(papi_hl_output_count(document, 1, "r08d1", &count, &error) == 0 &&
              count == (INT64_C(1) << 53) + 1);
    CU_ASSERT(papi_hl_output_count(document, 2, "r08d1", &count, &error) != 0 &&
              strstr(rdpmc_error_message(&error).text, "dropped"));
    CU_ASSERT(papi_hl_output_count(document, 3, "r08d1", &count, &error) != 0);
    CU_ASSERT(papi_hl_output_count(document, 4, "r08d1", &count, &error) != 0);
    CU_ASSERT(papi_hl_output_count(document, 5, "r08d1", &count, &error) != 0 &&
              strstr(rdpmc_error_message(&error).text, "region 5"));
    json_decref(document);
}

const CU_TestInfo unit_cases[] = {
    {"perf: counts", perf_counts},
    {"perf: not counted, or scaled, is no count", perf_estimates_are_no_counts},
    {"perf: unsupported, substituted and non-integer values are refused", perf_refusals},
    {"perf: each version's names on a hybrid CPU, and no other event's", perf_hybrid_names},
    {"perf: messages and metrics are passed over", perf_other_lines},
    {"PAPI high-level: counts, and dropped events", papi_regions},
    CU_TEST_INFO_NULL,
};
