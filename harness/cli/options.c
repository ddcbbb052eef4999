/* The command line: one table of options, of which each command takes some groups. */
#include "options.h"

#include "values.h"

#include "kernels/table.h"
#include "measure/json_value.h"
#include "measure/versions.h"
#include "vpmu.h"

#include <argp.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define CPU_MAX 65535
#define COMMANDS_MAX 16

enum key {
    KEY_HELP = 'h',
    KEY_OUTPUT = 'o',
    KEY_VERSION = 'V',
    KEY_FORMAT = 256,
    KEY_USAGE,
    KEY_METHODS,
    KEY_CPU,
    KEY_FENCE,
    KEY_TIMEOUT,
    KEY_LIKWID_FORCE,
    KEY_KERNELS,
    KEY_KERNEL_FILE,
    KEY_CFLAGS,
    KEY_EVENTS,
    KEY_EVENT_FILE,
    KEY_GROUP,
    KEY_SIZE,
    KEY_REPS,
    KEY_DOMAIN,
    KEY_SOURCE,
    KEY_CPU_MODEL,
    /* From here on, the options that only the virtual PMU has. */
    KEY_FAULT,
    KEY_SEED,
    KEY_L1D,
    KEY_L2,
    KEY_LLC,
    KEY_POLICY
};

/* An option's argp group is its enum option_group. */
static const struct argp_option all_options[] = {
    {"format", KEY_FORMAT, "F", 0, "table (default), csv, json, md, html or svg", OPTIONS_OUTPUT},
    {"output", KEY_OUTPUT, "FILE", 0,
     "Replace FILE atomically. Its extension picks the format; %h is the host, %r the MPI or Slurm "
     "rank",
     OPTIONS_OUTPUT},
    {"kernels", KEY_KERNELS, "A,B", 0, "Built-in kernels; see 'list'", OPTIONS_COUNTING},
    {"kernel-file", KEY_KERNEL_FILE, "F.c", 0, "Your own kernel, as source or as a built .so",
     OPTIONS_COUNTING},
    {"cflags", KEY_CFLAGS, "FLAGS", 0, "Options for compiling it", OPTIONS_COUNTING},
    {"events", KEY_EVENTS, "A,B", 0,
     "Events in any spelling, or sums such as 'LOADS - L1D_LOAD_HIT'", OPTIONS_COUNTING},
    {"event-file", KEY_EVENT_FILE, "FILE", 0, "Events in nanoBench's format, or one a line",
     OPTIONS_COUNTING},
    {"group", KEY_GROUP, "N", 0, "Read at most N events in one window, 1 to 4 (default 4)",
     OPTIONS_COUNTING},
    {"size", KEY_SIZE, "BYTES", 0, "The kernels' array, such as 32K", OPTIONS_COUNTING},
    {"reps", KEY_REPS, "N", 0, "Repetitions of 0, 1 and 2 copies", OPTIONS_COUNTING},
    {"domain", KEY_DOMAIN, "D", 0, "user (default), kernel or all", OPTIONS_COUNTING},
    {"methods", KEY_METHODS, "A,B", 0, "Ways of reading counters; see 'list'", OPTIONS_WORKERS},
    {"cpu", KEY_CPU, "N", 0, "Pin to this CPU", OPTIONS_WORKERS},
    {"fence", KEY_FENCE, "F", 0, "Around our rdpmc: none, lfence (default), mfence or cpuid",
     OPTIONS_WORKERS},
    {"timeout", KEY_TIMEOUT, "SECONDS", 0, "Give up on a repetition after this long (default 30)",
     OPTIONS_WORKERS},
    {"likwid-force", KEY_LIKWID_FORCE, NULL, 0, "Let LIKWID take counters that others use",
     OPTIONS_WORKERS},
    {"source", KEY_SOURCE, "S", 0, "auto (default), hardware or virtual", OPTIONS_SOURCE},
    {"fault", KEY_FAULT, "A,B", 0,
     "Virtual PMU: preempt, overflow, deschedule, watchdog, no-rdpmc, denied, no-pmu",
     OPTIONS_SOURCE},
    {"seed", KEY_SEED, "N", 0, "Virtual PMU: the seed of the faults (default 1)", OPTIONS_SOURCE},
    {"l1d", KEY_L1D, "SIZE,WAYS", 0, "Virtual PMU: the L1D (default 32K,8)", OPTIONS_SOURCE},
    {"l2", KEY_L2, "SIZE,WAYS", 0, "Virtual PMU: the L2 (default 256K,8)", OPTIONS_SOURCE},
    {"llc", KEY_LLC, "SIZE,WAYS", 0, "Virtual PMU: the LLC (default 6M,12)", OPTIONS_SOURCE},
    {"policy", KEY_POLICY, "P", 0, "Virtual PMU: lru (default) or plru", OPTIONS_SOURCE},
    {"cpu-model", KEY_CPU_MODEL, "CPU", 0,
     "Ask about another CPU: a core such as skylake or zen3, or intel-6-55", OPTIONS_CPU_MODEL},
    {"help", KEY_HELP, NULL, 0, "Print this help", -1},
    {"usage", KEY_USAGE, NULL, OPTION_HIDDEN, NULL, -1}, /* getopt's complaints point to it */
    {"version", KEY_VERSION, NULL, 0, "Print the versions in use", -1},
};

#define OPTION_COUNT (sizeof all_options / sizeof all_options[0])

static int add_methods(struct settings *settings, const char *text, struct rdpmc_error *error)
{
    uint32_t positions[METHODS_MAX];

    for (uint32_t i = 0; i < settings->method_count; i++)
        positions[i] = (uint32_t)(settings->methods[i] - method_catalog);

    const int status =
        value_choices(text, method_names(), positions, &settings->method_count, error);
    for (uint32_t i = 0; i < settings->method_count; i++)
        settings->methods[i] = &method_catalog[positions[i]];
    return status;
}

static int add_kernels(struct settings *settings, const char *text, struct rdpmc_error *error)
{
    const char *names[KERNEL_USER + 1] = {NULL};

    for (size_t i = 0; i < KERNEL_USER; i++)
        names[i] = kernels[i].name;
    return value_choices(text, names, settings->kernels, &settings->kernel_count, error);
}

static int add_faults(struct simulation *simulation, const char *text, struct rdpmc_error *error)
{
    static const char *const names[] = {VPMU_FAULT_NAMES, NULL};
    static uint32_t positions[sizeof names / sizeof names[0]], count;
    const int status = value_choices(text, names, positions, &count, error);
    size_t length = 0;

    for (uint32_t i = 0; i < count; i++)
        length += (size_t)snprintf(simulation->faults + length, sizeof simulation->faults - length,
                                   "%s%s", i ? "," : "", names[positions[i]]);
    return status;
}

static int add_event_source(struct settings *settings, const char *text, bool is_file,
                            struct rdpmc_error *error)
{
    if (settings->event_source_count == EVENT_SOURCES_MAX)
        return rdpmc_fail(error, -EINVAL, "it may be given at most %d times", EVENT_SOURCES_MAX);
    settings->events[settings->event_source_count++] = (struct event_source){text, is_file};
    return 0;
}

static int set_simulation(struct simulation *simulation, int key, const char *text,
                          struct rdpmc_error *error)
{
    static const char *const policies[] = {"lru", "plru", NULL};
    struct caches *caches = &simulation->caches;
    uint32_t policy;

    simulation->asked_for = true;
    if (key == KEY_FAULT)
        return add_faults(simulation, text, error);
    if (key == KEY_SEED)
        return value_integer(text, 0, UINT32_MAX, &simulation->seed, error);
    if (key != KEY_POLICY)
        return value_cache(text,
                           key == KEY_L1D  ? &caches->l1d
                           : key == KEY_L2 ? &caches->l2
                                           : &caches->llc,
                           error);

    const int status = value_choice(text, policies, &policy, error);
    caches->tree_plru = policy == 1;
    return status;
}

static int set_option(struct invocation *invocation, int key, const char *text,
                      struct rdpmc_error *error)
{
    struct settings *settings = &invocation->settings;
    uint64_t number = 0;
    uint32_t choice = 0;
    int status = 0;

    switch (key) {
    case KEY_FORMAT:
        invocation->format = text;
        break;
    case KEY_OUTPUT:
        invocation->output_path = text;
        break;
    case KEY_CPU_MODEL:
        invocation->cpu_model = text;
        break;
    case KEY_METHODS:
        return add_methods(settings, text, error);
    case KEY_KERNELS:
        return add_kernels(settings, text, error);
    case KEY_KERNEL_FILE:
        if (settings->kernel_file)
            return rdpmc_fail(error, -EINVAL, "a run takes one kernel file");
        settings->kernel_file = text;
        break;
    case KEY_CFLAGS:
        settings->cflags = text;
        break;
    case KEY_EVENTS:
    case KEY_EVENT_FILE:
        return add_event_source(settings, text, key == KEY_EVENT_FILE, error);
    case KEY_SIZE:
        return value_size(text, &settings->size, error);
    case KEY_TIMEOUT:
        return value_seconds(text, &settings->timeout, error);
    case KEY_LIKWID_FORCE:
        settings->likwid_force = true;
        break;
    case KEY_GROUP:
        status = value_integer(text, 1, PASS_EVENTS_MAX, &number, error);
        settings->group = (uint32_t)number;
        break;
    case KEY_REPS:
        status = value_integer(text, 1, REPS_MAX, &number, error);
        settings->reps = (uint32_t)number;
        break;
    case KEY_CPU:
        status = value_integer(text, 0, CPU_MAX, &number, error);
        settings->cpu = (int32_t)number;
        break;
    case KEY_FENCE:
        status = value_choice(text, fence_names, &choice, error);
        settings->fence = (papi_rdpmc_fence_t)choice;
        break;
    case KEY_DOMAIN:
        status = value_choice(text, domain_names + RDPMC_DOMAIN_USER, &choice, error);
        settings->domain = (enum rdpmc_domain)(RDPMC_DOMAIN_USER + choice);
        break;
    case KEY_SOURCE:
        status = value_choice(text, source_names, &choice, error);
        settings->source = (enum source)choice;
        break;
    default:
        return set_simulation(&settings->simulation, key, text, error);
    }
    return status;
}

static void print_help(const struct argp_state *state, const struct command *command)
{
    argp_state_help(state, stdout, ARGP_HELP_SHORT_USAGE | ARGP_HELP_DOC | ARGP_HELP_LONG);
    if (command == commands[0]) {
        puts("\nCommands, each with its own --help:");
        for (const struct command *const *other = commands; *other; other++)
            printf("  %-8s %s\n", (*other)->name, (*other)->summary);
    }
    printf("\nExamples:\n%s", command->examples);
}

static void print_versions(void)
{
    static const char *const rows[][2] = {{"papi", "PAPI with the component"},
                                          {"papi_stock", "stock PAPI"},
                                          {"likwid", "LIKWID"},
                                          {"libpfm4", "libpfm4"},
                                          {"perf", "perf"},
                                          {"valgrind", "Valgrind"}};
    json_t *versions = versions_value((const char *const[]){"LC_ALL=C", NULL});

    printf("pmc-compare (papi-rdpmc) %s\n", text_field(versions, "papi_rdpmc"));
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        const char *version = text_field(versions, rows[i][0]);
        const char *detail = text_field(json_object_get(versions, "details"), rows[i][0]);

        printf("%s: %s%s%s\n", rows[i][1], *version ? version : "unavailable", *detail ? ", " : "",
               detail);
    }
    json_decref(versions);
}

static _Noreturn void exit_with_usage(const struct argp_state *state)
{
    argp_state_help(state, stderr, ARGP_HELP_USAGE);
    exit(EXIT_USAGE);
}

static void check_operands(const struct argp_state *state, const struct invocation *invocation)
{
    const struct command *command = invocation->command;

    if (invocation->operand_count < command->operands_min)
        fprintf(stderr, "%s: %s is missing\n", state->name, command->operands);
    else if (invocation->operand_count > command->operands_max)
        fprintf(stderr, "%s: unexpected argument '%s'\n", state->name,
                invocation->operands[command->operands_max]);
    else if (invocation->settings.cflags && !invocation->settings.kernel_file)
        fprintf(stderr, "%s: --cflags needs --kernel-file\n", state->name);
    else
        return;
    exit_with_usage(state);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct invocation *invocation = state->input;
    struct rdpmc_error error;

    if (key == KEY_HELP || key == KEY_VERSION) {
        if (key == KEY_HELP)
            print_help(state, invocation->command);
        else
            print_versions();
        exit(EXIT_SUCCESS);
    }
    if (key == KEY_USAGE) {
        argp_state_help(state, stdout, ARGP_HELP_USAGE);
        exit(EXIT_SUCCESS);
    }
    if (key == ARGP_KEY_ERROR)
        exit_with_usage(state);
    if (key == ARGP_KEY_END)
        check_operands(state, invocation);
    if (key == ARGP_KEY_ARGS) {
        invocation->operands = state->argv + state->next;
        invocation->operand_count = state->argc - state->next;
        return 0;
    }
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        if (all_options[i].key != key)
            continue;
        if (set_option(invocation, key, text, &error) == 0)
            return 0;
        fprintf(stderr, "pmc-compare: --%s: %s\n", all_options[i].name, error.text);
        exit(EXIT_USAGE);
    }
    return ARGP_ERR_UNKNOWN;
}

static bool names_command(int argc, char *const *argv)
{
    return argc > 1 && argv[1][0] != '-';
}

const struct command *options_find_command(int argc, char *const *argv)
{
    const char *names[COMMANDS_MAX] = {NULL};
    struct rdpmc_error error;
    uint32_t position = 0;

    for (size_t i = 0; commands[i]; i++)
        names[i] = commands[i]->name;
    if (names_command(argc, argv) && value_choice(argv[1], names, &position, &error)) {
        fprintf(stderr, "pmc-compare: the command %s\n", error.text);
        exit(EXIT_USAGE);
    }
    return commands[position];
}

void options_parse(struct invocation *invocation, int argc, char **argv)
{
    static char name[32];
    const struct command *command = invocation->command;
    struct argp_option options[OPTION_COUNT + 1] = {{NULL, 0, NULL, 0, NULL, 0}};
    const struct argp parser = {.options = options,
                                .parser = parse_option,
                                .args_doc = command->operands,
                                .doc = command->summary};
    const bool named = names_command(argc, argv);
    size_t count = 0;

    for (size_t i = 0; i < OPTION_COUNT; i++) {
        if ((uint32_t)all_options[i].group & command->options || all_options[i].group < 0)
            options[count++] = all_options[i];
    }
    snprintf(name, sizeof name, "pmc-compare%s%s", named ? " " : "", named ? command->name : "");
    argv[named] = name;
    invocation->settings = default_settings;
    /* What follows exec's program belongs to that program. */
    argp_parse(&parser, argc - named, argv + named,
               ARGP_NO_HELP | ARGP_NO_EXIT | (command == &command_exec ? ARGP_IN_ORDER : 0), NULL,
               invocation);
}
