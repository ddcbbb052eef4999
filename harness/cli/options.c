/* The command line: one table of options, of which each command takes some groups. */
#include "command.h"

#include "values.h"

#include "audit_record.h"
#include "events/tables.h"
#include "kernels/table.h"
#include "measure/versions.h"
#include "vpmu.h"

#include <argp.h>
#include <errno.h>
#include <stdlib.h>

#define CPU_MAX 65535

#define KEY_HELP 'h'
#define KEY_VERSION 'V'
#define KEY_USAGE 256
#define KEY_FIRST_ROW 257

#define HELP_EVENT_LIST                                                                            \
    "Look event names up in this list from Intel or Linux first, then in perf and libpfm4"

static struct invocation given;

#define SETTING(member) (&given.request.settings.member)

/* It has one of the ways to take a value, or is the heading of the options that follow. */
struct option_row {
    const char *name, *argument, *help;
    enum option_group heads;
    char letter;
    bool simulates; /* only the virtual PMU has it */
    const char **text;
    bool *flag;
    struct cache *cache;
    int (*take)(const char *text, struct rdpmc_error *error);
    uint32_t *number, least, most;
    const char *const *names; /* of the number's values, from `least` on */
};

static int take_methods(const char *text, struct rdpmc_error *error)
{
    static uint32_t positions[METHODS_MAX];
    text_list names LIST_AUTO = value_method_names();
    const int status =
        value_choices(text, list_items(names), positions, SETTING(method_count), error);

    for (uint32_t i = 0; i < *SETTING(method_count); i++)
        *SETTING(methods[i]) = &method_table[positions[i]];
    return status;
}

static int take_kernels(const char *text, struct rdpmc_error *error)
{
    const char *names[KERNEL_USER + 1] = {NULL};

    for (size_t i = 0; i < KERNEL_USER; i++)
        names[i] = kernels[i].name;
    return value_choices(text, names, *SETTING(kernels), SETTING(kernel_count), error);
}

static int add_kernel_source(struct kernel_source source, struct rdpmc_error *error)
{
    if (*SETTING(kernel_file) && given.command->kind != RESULT_COUNT)
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL, "a run takes one kernel file or snippet"),
            "'count' takes several");
    *SETTING(kernel_file) = source.text;
    *SETTING(kernel_is_snippet) = source.is_snippet;
    list_add(given.request.kernel_sources, source);
    return 0;
}

static int take_kernel_file(const char *text, struct rdpmc_error *error)
{
    list_add(given.inputs, text);
    return add_kernel_source((struct kernel_source){text, false}, error);
}

static int take_snippet(const char *text, struct rdpmc_error *error)
{
    return add_kernel_source((struct kernel_source){text, true}, error);
}

static int take_parameter(const char *text, struct rdpmc_error *error)
{
    if (session_check_parameter(&given.request.settings, text, error))
        return -EINVAL;
    list_add(*SETTING(parameters), text);
    return 0;
}

static int add_event_source(struct event_source source, struct rdpmc_error *error)
{
    if (*SETTING(event_source_count) == EVENT_SOURCES_MAX)
        return rdpmc_fail(error, -EINVAL, "it may be given at most %d times", EVENT_SOURCES_MAX);
    *SETTING(events[given.request.settings.event_source_count++]) = source;
    return 0;
}

static int take_events(const char *text, struct rdpmc_error *error)
{
    return add_event_source((struct event_source){text, false}, error);
}

static int take_event_list(const char *text, struct rdpmc_error *error)
{
    return tables_add_list(text, &given.inputs, error);
}

static int take_event_file(const char *text, struct rdpmc_error *error)
{
    list_add(given.inputs, text);
    return add_event_source((struct event_source){text, true}, error);
}

static int take_counter(const char *text, struct rdpmc_error *error)
{
    (void)error;
    list_add(given.counters, text);
    return 0;
}

static int take_size(const char *text, struct rdpmc_error *error)
{
    return value_size(text, SETTING(size), error);
}

static int take_timeout(const char *text, struct rdpmc_error *error)
{
    return value_seconds(text, SETTING(timeout), error);
}

static int take_seconds(const char *text, struct rdpmc_error *error)
{
    return value_seconds(text, &given.request.timed_seconds, error);
}

static int take_faults(const char *text, struct rdpmc_error *error)
{
    static const char *const names[] = {VPMU_FAULT_NAMES, NULL};
    static uint32_t positions[G_N_ELEMENTS(names)], count;
    const uint32_t known = count;
    const int status = value_choices(text, names, positions, &count, error);

    for (uint32_t i = known; i < count; i++)
        *SETTING(simulation.faults) =
            text_join(*SETTING(simulation.faults), ",", names[positions[i]]);
    return status;
}

static int take_policy(const char *text, struct rdpmc_error *error)
{
    const int policy = value_choice(text, (const char *const[]){"lru", "plru", NULL}, error);

    *SETTING(simulation.caches.tree_plru) = policy == 1;
    *SETTING(simulation.has_policy) = true;
    return policy;
}

static int take_layer(const char *text, struct rdpmc_error *error)
{
    if (!*text || strlen(text) >= AUDIT_LAYER_BYTES)
        return rdpmc_fail(error, -EINVAL, "a pattern has 1 to %d bytes", AUDIT_LAYER_BYTES - 1);
    if (list_count(given.request.layers) == AUDIT_LAYERS)
        return rdpmc_fail(error, -EINVAL, "it may be given at most %d times", AUDIT_LAYERS);
    list_add(given.request.layers, text);
    return 0;
}

static const struct option_row rows[] = {
    {.help = "What to count:", .heads = OPTIONS_COUNTING},
    {"kernels", "A,B", "Built-in kernels; see 'list'", .take = take_kernels},
    {"kernel-file", "F.c", "Your own kernel: C, C++, Fortran, assembly or a built .so",
     .take = take_kernel_file},
    {"asm", "CODE", "A snippet of assembly as the kernel; R14 points to the buffer",
     .take = take_snippet},
    {"param", "NAME=VALUE", "A parameter for your kernel, which reads it with getenv",
     .take = take_parameter},
    {"cflags", "FLAGS", "Options for compiling your kernel", .text = SETTING(cflags)},
    {"events", "A,B", "Events in any spelling, or formulas such as 'L1D_LOAD_MISS / LOADS'",
     .take = take_events},
    {"event-file", "FILE",
     "Read events from a file: one per line, a LIKWID group, or PolyBench's papi_counters.list",
     .take = take_event_file},
    {"event-list", "FILE.json", HELP_EVENT_LIST, .take = take_event_list},
    {"group", "N", "Read at most N events in one window, 1 to 4 (default 4)",
     .number = SETTING(group), 1, PASS_EVENTS_MAX},
    {"size", "BYTES", "The size of the kernels' array, such as 32K or 1.5M", .take = take_size},
    {"reps", "N", "Repeat each measurement N times", .number = SETTING(reps), 1, REPS_MAX},
    {"domain", "D", "The mode to count in: user (default), kernel or all",
     .number = SETTING(domain), RDPMC_DOMAIN_USER, .names = domain_names},

    {.help = "Against an earlier run:", .heads = OPTIONS_BASELINE},
    {"baseline", "FILE", "Compare the counts with those in this JSON file",
     .text = &given.request.baseline},
    {"fail-above", "LIMITS",
     "Exit with status 3 if a count grew by more than its limit. Give one limit, such as 5%, or a "
     "list, such as 5%,L1D_LOAD_MISS=100,L1D_LOAD_HIT=-5%",
     .text = &given.request.limits},

    {.help = "What to time:", .heads = OPTIONS_TIMING},
    {"size", "BYTES", "The size of the warm array. The default and the limit are the L1's size",
     .take = take_size},
    {"group", "N", "Read N events in each call, 1 (default) to 4",
     .number = &given.request.timed_events, 1, PASS_EVENTS_MAX},
    {"seconds", "S", "Measure each call for this long, up to 10 (default 0.6)",
     .take = take_seconds},

    {.help = "Which CPU:", .heads = OPTIONS_CPU_MODEL},
    {"cpu-model", "CPU",
     "Ask about another CPU, such as coffeelake, genoa, zen3, alderlake-atom or intel-6-55",
     .text = &given.request.cpu_model},
    {"event-list", "FILE.json", HELP_EVENT_LIST, .take = take_event_list},

    {.help = "How to read the counters:", .heads = OPTIONS_WORKERS},
    {"methods", "A,B", "Ways of reading counters; see 'list'", .take = take_methods},
    {"cpu", "N", "Pin to this CPU", .number = (uint32_t *)SETTING(cpu), 0, CPU_MAX},
    {"fence", "F", "The fence around our rdpmc: none, lfence (default), mfence or cpuid",
     .number = SETTING(fence), .names = rdpmc_fence_names},
    {"timeout", "SECONDS", "Give up on a repetition after this long (default 30)",
     .take = take_timeout},
    {"likwid-force", NULL, "Let LIKWID take counters that others use",
     .flag = SETTING(likwid_force)},

    {.help = "What to audit:", .heads = OPTIONS_AUDIT},
    {"events", "A,B",
     "The events to count in PAPI's high-level regions, in LIKWID's markers, or in a program "
     "without regions",
     .take = take_events},
    {"layer", "PATTERN",
     "Count a profiler's functions or library as part of the API, as in 'timer_*' or libprof.so",
     .take = take_layer},
    {"callgrind", "FILE", "Also write the misses by line and data, for KCachegrind",
     .text = &given.request.callgrind},
    {"drop-in", NULL, "Run the program in drop-in mode", .flag = &given.drop_in},

    {.help = "Output:", .heads = OPTIONS_OUTPUT},
    {"detail", NULL, "Show every table of a run", .flag = &given.output.detail},
    {"format", "F", "The format (default table):", .text = &given.format},
    {"output", "FILE",
     "Write to FILE. Its extension picks the format. In the name, %h is the host and %r the MPI or "
     "Slurm rank",
     .letter = 'o', .text = &given.output_path},

    {.help = "Which libpapi to use (the default is ours, which has the rdpmc component):",
     .heads = OPTIONS_LIBRARY},
    {"drop-in", NULL, "Use the program's own PAPI or LIKWID, with our fast path in front of it",
     .flag = &given.drop_in},
    {"stock", NULL, "Use the program's own libpapi without the fast path, for comparison",
     .flag = &given.stock},

    {.help = "Which exports:", .heads = OPTIONS_EXPORTS},
    {"drop-in", NULL, "Print the exports that put a whole shell or job script in drop-in mode",
     .flag = &given.drop_in},

    {.help = "For the program's counters:", .heads = OPTIONS_OWN_RDPMC},
    {"counter", "N=EVENT",
     "Set counter N up for a program that runs rdpmc itself. On hardware, only check it and print "
     "the commands",
     .take = take_counter},
    {"nominal-cycles", NULL,
     "On the virtual PMU, count one cycle per instruction instead of refusing cycle events",
     .flag = &given.nominal_cycles},

    {.help = "Hardware or the virtual PMU (each option but --source selects the virtual PMU):",
     .heads = OPTIONS_SOURCE},
    {"source", "S", "Where the counts come from: auto (default), hardware or virtual",
     .number = SETTING(source), .names = source_options},
    {"fault", "A,B",
     "Inject faults: preempt, overflow, deschedule, watchdog, no-rdpmc, denied, no-pmu",
     .take = take_faults, .simulates = true},
    {"seed", "N", "The seed of the faults (default 1)", .number = SETTING(simulation.seed), 0,
     UINT32_MAX, .simulates = true},
    {"caches", "C",
     "The simulated caches: host (like this machine's) or fixed (32K, 256K and 6M). The default is "
     "host; for count it is fixed",
     .number = SETTING(simulation.usual_caches), .least = CACHES_HOST, .names = caches_options,
     .simulates = true},
    {"l1i", "SIZE,WAYS", "The L1I, such as 32K,8", .cache = SETTING(simulation.caches.l1i)},
    {"l1d", "SIZE,WAYS", "The L1D, such as 48K,12", .cache = SETTING(simulation.caches.l1d)},
    {"l2", "SIZE,WAYS", "The L2, such as 2M,16", .cache = SETTING(simulation.caches.l2)},
    {"llc", "SIZE,WAYS", "The LLC, such as 32M,16", .cache = SETTING(simulation.caches.llc)},
    {"policy", "P", "The replacement policy: lru (default) or plru", .take = take_policy,
     .simulates = true},
};

static int key_of(const struct option_row *row)
{
    return row->letter ? row->letter : KEY_FIRST_ROW + (int)(row - rows);
}

/* An error is negative. */
static int take_value(const struct option_row *row, const char *text, struct rdpmc_error *error)
{
    *SETTING(simulation.asked_for) |= row->simulates || row->cache;
    if (row->text)
        *row->text = text;
    if (row->flag)
        *row->flag = true;
    if (row->cache)
        return value_cache(text, row->cache, error);
    if (row->take)
        return row->take(text, error);
    if (!row->names)
        return row->number ? value_integer(text, row->least, row->most, row->number, error) : 0;

    const int position = value_choice(text, row->names + row->least, error);
    *row->number = row->least + (uint32_t)position;
    return position;
}

static void print_help(const struct argp_state *state, const struct command *command)
{
    argp_help(state->root_argp, stdout, ARGP_HELP_SHORT_USAGE | ARGP_HELP_DOC | ARGP_HELP_LONG,
              state->name);
    if (command == commands) {
        puts("\nCommands, each with its own --help:");
        for (const struct command *other = commands; other->name; other++)
            printf("  %-8s %s\n", other->name, other->summary);
    }
    printf("\nExamples:\n%s", command->examples);
}

static void print_versions(void)
{
    static const char *const names[LIBRARY_COUNT] = {[LIBRARY_PAPI] = "PAPI with the component",
                                                     [LIBRARY_STOCK_PAPI] = "stock PAPI",
                                                     [LIBRARY_LIBPFM4] = "libpfm4",
                                                     [LIBRARY_LIKWID] = "LIKWID",
                                                     [LIBRARY_PERF] = "perf",
                                                     [LIBRARY_VALGRIND] = "Valgrind"};
    const struct versions versions = versions_find((const char *const[]){"LC_ALL=C", NULL}, true);

    printf("pmc-compare (papi-rdpmc) %s\n", versions.of[LIBRARY_OURS]);
    for (enum library i = LIBRARY_PAPI; i < LIBRARY_COUNT; i++)
        printf("%s: %s\n", names[i],
               text_join(versions.of[i] ? versions.of[i] : "unavailable", ", ",
                         versions.details.of[i]));
}

static _Noreturn void exit_with_usage(const struct argp_state *state)
{
    argp_help(state->root_argp, stderr, ARGP_HELP_USAGE, state->name);
    exit(EXIT_USAGE);
}

static void check_operands(const struct argp_state *state)
{
    const struct command *command = given.command;

    if (given.request.operand_count < command->operands_min)
        fprintf(stderr, "%s: %s is missing\n", state->name, command->operands);
    else if (given.request.operand_count > command->operands_max)
        fprintf(stderr, "%s: unexpected argument '%s'\n", state->name,
                text_printable(given.request.operands[command->operands_max], ""));
    else if ((*SETTING(cflags) || list_count(*SETTING(parameters))) && !*SETTING(kernel_file) &&
             !(command->kind == RESULT_COUNT && given.request.operand_count))
        fprintf(stderr, "%s: %s needs --kernel-file\n", state->name,
                *SETTING(cflags) ? "--cflags" : "--param");
    else
        return;
    exit_with_usage(state);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct rdpmc_error error;

    if (key == KEY_HELP)
        print_help(state, given.command);
    if (key == KEY_VERSION)
        print_versions();
    if (key == KEY_USAGE)
        argp_help(state->root_argp, stdout, ARGP_HELP_USAGE, state->name);
    if (key == KEY_HELP || key == KEY_VERSION || key == KEY_USAGE)
        exit(EXIT_SUCCESS);
    if (key == ARGP_KEY_END)
        check_operands(state);
    if (key == ARGP_KEY_ARGS) {
        given.request.operands = state->argv + state->next;
        given.request.operand_count = (size_t)(state->argc - state->next);
        return 0;
    }
    for (const struct option_row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        if (key_of(row) != key)
            continue;
        if (take_value(row, text, &error) < 0)
            exit(command_complain(
                rdpmc_error_wrap(&error, -EINVAL, "--%s: %s", row->name, error.cause)));
        return 0;
    }
    return ARGP_ERR_UNKNOWN;
}

static const struct command *find_command(const char *name)
{
    text_list names LIST_AUTO = {0};
    struct rdpmc_error error;

    for (const struct command *command = commands; command->name; command++)
        list_add(names, command->name);
    list_add(names, NULL);

    const int position = value_choice(name, list_items(names), &error);
    if (position < 0)
        exit(command_complain(rdpmc_error_wrap(&error, position, "the command %s", error.cause)));
    return &commands[position];
}

static error_t take_anything(int key, char *text, struct argp_state *state)
{
    (void)text;
    if (key == ARGP_KEY_ERROR)
        exit_with_usage(state);
    return key == ARGP_KEY_ARG ? ARGP_ERR_UNKNOWN : 0;
}

/* getopt quotes a wrong option as it is. So it parses in silence, and after a mistake once more,
 * aloud, with printable words. */
static void explain_mistake(struct argp parser, int argc, char **argv, uint32_t flags)
{
    for (int i = 0; i < argc; i++)
        argv[i] = (char *)text_printable(argv[i], "");
    parser.parser = take_anything;
    argp_parse(&parser, argc, argv, flags, NULL, NULL);
}

struct invocation *options_parse(int argc, char **argv)
{
    const bool named = argc > 1 && argv[1][0] != '-';
    const struct command *command = given.command = named ? find_command(argv[1]) : commands;
    LIST(struct argp_option) options LIST_AUTO = {0};
    enum option_group group = 0;

    for (const struct option_row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        const char *help =
            text_join(row->help, " ", row->text == &given.format ? output_format_names() : "");

        group = row->heads ? row->heads : group;
        if (group & command->options)
            list_add(options,
                     {row->name, row->name ? key_of(row) : 0, row->argument, 0, help, (int)group});
    }
    list_add(options, {.doc = "Help:", .group = -1});
    list_add(options, {"help", KEY_HELP, NULL, 0, "Print this help", -1});
    list_add(options,
             {"usage", KEY_USAGE, NULL, OPTION_HIDDEN, NULL, -1}); /* getopt points to it */
    list_add(options, {"version", KEY_VERSION, NULL, 0, "Print the versions in use", -1});
    list_add(options, {0});

    argv[named] = (char *)text_join("pmc-compare", " ", named ? command->name : "");
    given.request.settings = default_settings;

    const struct argp parser = {list_items(options), parse_option, command->operands,
                                .doc = command->summary};
    /* What follows a program belongs to that program. */
    const uint32_t flags =
        ARGP_NO_HELP | ARGP_NO_EXIT | (command->options & OPTIONS_OF_PROGRAM ? ARGP_IN_ORDER : 0);
    if (argp_parse(&parser, argc - named, argv + named, flags | ARGP_NO_ERRS, NULL, NULL)) {
        explain_mistake(parser, argc - named, argv + named, flags);
        exit(EXIT_USAGE);
    }
    return &given;
}
