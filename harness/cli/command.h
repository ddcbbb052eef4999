/* A subcommand. Its function returns 0; -EINVAL for wrong usage or input (exit status 2); or
 * another negative errno if nothing could be measured or written (exit status 1). */
#ifndef COMMAND_H
#define COMMAND_H

#include "analysis/analysis.h"
#include "report/output.h"

#define EXIT_USAGE 2
#define EXIT_GREW 3
#define OPERANDS_ANY UINT32_MAX

/* The topics of --help, in its order. */
enum option_group {
    OPTIONS_COUNTING = 1,
    OPTIONS_CPU_MODEL = 2,
    OPTIONS_WORKERS = 4, /* the command gets an open session */
    OPTIONS_AUDIT = 8,
    OPTIONS_OUTPUT = 16,
    OPTIONS_LIBRARY = 32,
    OPTIONS_OWN_RDPMC = 64,
    OPTIONS_SOURCE = 128,
    OPTIONS_BASELINE = 256,
    OPTIONS_TIMING = 512,
    OPTIONS_EXPORTS = 1024,
    OPTIONS_OF_PROGRAM = OPTIONS_AUDIT | OPTIONS_LIBRARY, /* the operands are a command line */
    OPTIONS_OF_RUN = OPTIONS_COUNTING | OPTIONS_WORKERS | OPTIONS_OUTPUT | OPTIONS_SOURCE
};

struct invocation {
    const struct command *command;
    struct request request;
    const char *format, *output_path;
    struct output output;
    bool drop_in, stock, nominal_cycles;
    text_list counters;
    text_list inputs; /* the files that options name for reading */
};

typedef int command_function(struct invocation *invocation, struct rdpmc_error *error);

struct command {
    const char *name, *operands, *summary, *examples;
    uint32_t options;
    uint32_t operands_min, operands_max;

    /* It has one of these: an analysis, whose result is written out; or a function of its own. */
    enum result_kind kind;
    analysis_function *analyse;
    command_function *run;
};

command_function command_report, command_env, command_exec;

/* Ends with a NULL name. The first is the default. */
extern const struct command commands[];

/* Wrong usage ends the program here, with status 2 and what would be valid. It may reorder argv. */
struct invocation *options_parse(int argc, char **argv);

/* On standard error, with the program's name. Returns the exit status. */
int command_complain(const struct rdpmc_error *error);

#endif
