/* Parses and validates; it touches nothing. */
#include "options.h"

#include <argp.h>
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../evtsel.h"
#include "../vpmu.h"
#include "config.h"

#define CACHE_BYTES_MIN 1024
#define DEFAULT_SEED 1
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* The first three are in the order of the levels. */
enum key {
    KEY_L1D = 0x100,
    KEY_L2,
    KEY_LLC,
    KEY_L1I,
    KEY_NOMINAL_CYCLES,
    KEY_EXPLAIN,
    KEY_POLICY,
    KEY_FAULT,
    KEY_SEED,
    KEY_COUNTER,
    KEY_AUDIT,
    KEY_BLAME,
    KEY_SUMMARY,
    KEY_CHECK
};

const char *argp_program_version = "valgrind-" VALGRIND_VERSION;

static const struct argp_option table[] = {
    {"l1d", KEY_L1D, "BYTES,WAYS", 0, "The L1 data cache (default 32K,8)", 0},
    {"l2", KEY_L2, "BYTES,WAYS", 0, "The L2 cache (default 256K,8)", 0},
    {"llc", KEY_LLC, "BYTES,WAYS", 0, "The last-level cache (default 6M,12)", 0},
    {"l1i", KEY_L1I, "BYTES,WAYS", 0, "The L1 instruction cache (default 32K,8)", 0},
    {"nominal-cycles", KEY_NOMINAL_CYCLES, NULL, 0, "Count one cycle for each instruction", 0},
    {"explain", KEY_EXPLAIN, NULL, 0, "Say at the end why events were refused", 0},
    {"policy", KEY_POLICY, "lru|plru", 0, "How the caches choose a line to evict (default lru)", 0},
    {"fault", KEY_FAULT, "A,B", 0,
     "Be hostile: preempt, overflow, deschedule, watchdog, no-rdpmc, denied, no-pmu", 0},
    {"seed", KEY_SEED, "N", 0, "Decides when the faults strike (default 1)", 0},
    {"counter", KEY_COUNTER, "ECX=EVTSEL", 0, "Set a counter up, and permit rdpmc to all", 0},
    {"audit", KEY_AUDIT, "FILE", 0, "Pass calls of PAPI and LIKWID to 'pmc-compare audit'", 0},
    {"blame", KEY_BLAME, "FILE", 0, "Append the instructions that were counted to FILE", 0},
    {"summary", KEY_SUMMARY, "FILE", 0, "Append each process's totals to FILE, as JSON lines", 0},
    {"check", KEY_CHECK, NULL, 0, "Only validate the options", 0},
    {0},
};

static const char *const fault_names[] = {VPMU_FAULT_NAMES};

static bool take_number(const char **text, uint64_t *number)
{
    char *end;

    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return !errno;
}

static bool take_size(const char **text, uint64_t *bytes)
{
    static const char units[] = "KMG";

    if (!take_number(text, bytes))
        return false;

    const char *unit = **text ? strchr(units, toupper((unsigned char)**text)) : NULL;
    if (!unit)
        return true;
    ++*text;
    return !__builtin_mul_overflow(*bytes, UINT64_C(1024) << 10 * (unit - units), bytes);
}

static struct geometry geometry_of(uint64_t bytes, uint64_t ways)
{
    return (struct geometry){bytes / LINE_BYTES / ways, ways};
}

static struct geometry parse_geometry(const char *option, const char *text)
{
    const char *rest = text;
    uint64_t bytes, ways;

    if (!take_size(&rest, &bytes) || *rest++ != ',' || !take_number(&rest, &ways) || *rest)
        errx(EXIT_USAGE, "--%s '%s': expected BYTES,WAYS, such as 32K,8", option, text);
    if (ways < 1 || ways > WAYS_MAX)
        errx(EXIT_USAGE, "--%s %s: the ways must be from 1 to %d", option, text, WAYS_MAX);
    if (bytes < CACHE_BYTES_MIN || bytes > VPMU_CACHE_BYTES_MAX)
        errx(EXIT_USAGE, "--%s %s: the size must be from 1K to 1G", option, text);
    if (bytes % (ways * LINE_BYTES))
        errx(EXIT_USAGE,
             "--%s %s: the size must be a multiple of %" PRIu64 " (%" PRIu64
             " ways of %d-byte lines)",
             option, text, ways * LINE_BYTES, ways, LINE_BYTES);
    return geometry_of(bytes, ways);
}

static uint32_t parse_fault(const char *name, size_t length)
{
    for (size_t i = 0; i < LENGTH(fault_names); i++) {
        if (strlen(fault_names[i]) == length && !strncmp(name, fault_names[i], length))
            return 1U << i;
    }
    fprintf(stderr, "%s: unknown fault '%.*s'; choose from", program_invocation_short_name,
            (int)length, name);
    for (size_t i = 0; i < LENGTH(fault_names); i++)
        fprintf(stderr, " %s%s", fault_names[i], i + 1 < LENGTH(fault_names) ? "," : "\n");
    exit(EXIT_USAGE);
}

static uint32_t parse_faults(const char *list)
{
    uint32_t faults = 0;

    do {
        const size_t length = strcspn(list, ",");

        faults |= parse_fault(list, length);
        list += length;
    } while (*list++);
    return faults;
}

static void parse_counter(struct settings *settings, const char *text)
{
    char *end;
    const uint64_t ecx = strtoull(text, &end, 0), number = ecx & ~(uint64_t)ECX_FIXED;
    const uint64_t evtsel = end > text && *end == '=' ? strtoull(end + 1, &end, 0) : 0;
    const uint64_t counter = number + (ecx & ECX_FIXED ? GENERAL_COUNTERS : 0);
    const struct model *model = model_of_evtsel(evtsel);

    if (!evtsel || *end)
        errx(EXIT_USAGE, "--counter '%s': expected ECX=EVTSEL, such as 0=0x4108d1", text);
    if (number >= (ecx & ECX_FIXED ? FIXED_COUNTERS : GENERAL_COUNTERS))
        errx(EXIT_USAGE,
             "--counter %s: the virtual PMU has the counters 0 to 3, and the fixed ones 0x40000000 "
             "to 0x40000002",
             text);
    if (!(evtsel & EVTSEL_EN) || !(evtsel & EVTSEL_USR))
        errx(EXIT_USAGE, "--counter %s: the virtual PMU counts user mode only; set bits 16 and 22",
             text);
    if (!model)
        errx(EXIT_USAGE, "--counter %s: the virtual PMU does not model this event; see 'list'",
             text);
    if (!(model->counters >> counter & 1))
        errx(EXIT_USAGE, "--counter %s: this counter cannot count this event", text);
    settings->presets |= 1U << counter;
    settings->preset_evtsel[counter] = (uint32_t)evtsel;
}

/* The outer levels make do with an uneven tree; known answers rest on the L1D's being even. */
static void check_policy(const struct settings *settings)
{
    const uint32_t ways = settings->caches[LEVEL_L1D].ways;

    if (settings->plru && ways & (ways - 1) && ways != ICE_LAKE_WAYS)
        errx(EXIT_USAGE,
             "--policy plru: the L1D's ways must be 12 or a power of two, and --l1d has %" PRIu32
             "; change the ways, or use --policy lru",
             ways);
}

static void check_cycles(const struct settings *settings)
{
    for (uint32_t counter = 0; counter < COUNTERS && !settings->nominal_cycles; counter++) {
        if (model_is_cycles(model_of_evtsel(settings->preset_evtsel[counter])))
            errx(EXIT_USAGE, "--counter: the virtual PMU does not simulate cycles; "
                             "--nominal-cycles gives one for each instruction");
    }
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    struct settings *settings = &options->settings;
    const char *rest = argument;

    switch (key) {
    case KEY_L1D:
    case KEY_L2:
    case KEY_LLC:
        settings->caches[key - KEY_L1D] = parse_geometry(table[key - KEY_L1D].name, argument);
        break;
    case KEY_L1I:
        settings->l1i = parse_geometry("l1i", argument);
        if (settings->l1i.sets % L1I_SETS_STEP)
            errx(EXIT_USAGE, "--l1i %s: each way must be a multiple of 4K", argument);
        break;
    case KEY_NOMINAL_CYCLES:
        settings->nominal_cycles = true;
        break;
    case KEY_EXPLAIN:
        settings->explains = true;
        break;
    case KEY_POLICY:
        settings->plru = !strcmp(argument, "plru");
        if (!settings->plru && strcmp(argument, "lru") != 0)
            errx(EXIT_USAGE, "unknown policy '%s'; choose from lru, plru", argument);
        break;
    case KEY_FAULT:
        settings->faults |= parse_faults(argument);
        break;
    case KEY_SEED:
        if (!take_number(&rest, &settings->seed) || *rest)
            errx(EXIT_USAGE, "--seed '%s': expected a whole number below 2^64", argument);
        break;
    case KEY_COUNTER:
        parse_counter(settings, argument);
        break;
    case KEY_AUDIT:
        options->audit = argument;
        break;
    case KEY_BLAME:
        options->blame = argument;
        break;
    case KEY_SUMMARY:
        options->summary = argument;
        break;
    case KEY_CHECK:
        options->check_only = true;
        break;
    case ARGP_KEY_ARGS:
        options->command = state->argv + state->next;
        state->next = state->argc;
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

void options_parse(struct options *options, int argc, char **argv)
{
    static const struct argp parser = {
        .options = table,
        .parser = parse_option,
        .args_doc = "-- PROGRAM [ARG...]",
        .doc = "Runs a program and its children on a simulated PMU and simulated caches.",
    };

    *options = (struct options){.settings = {.magic = SETTINGS_MAGIC,
                                             .seed = DEFAULT_SEED,
                                             .caches = {geometry_of(VPMU_L1D_BYTES, VPMU_L1D_WAYS),
                                                        geometry_of(VPMU_L2_BYTES, VPMU_L2_WAYS),
                                                        geometry_of(VPMU_LLC_BYTES, VPMU_LLC_WAYS)},
                                             .l1i = geometry_of(VPMU_L1I_BYTES, VPMU_L1I_WAYS)}};
    argp_err_exit_status = EXIT_USAGE;
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, options);
    check_policy(&options->settings);
    check_cycles(&options->settings);
    if (!options->command && !options->check_only)
        errx(EXIT_USAGE, "no program to run; put it after '--'");
}
