/* A subcommand. Its function returns 0; -EINVAL for wrong usage or input (exit status 2); or
 * another negative errno if nothing could be measured or written (exit status 1). */
#ifndef COMMAND_H
#define COMMAND_H

#include "measure/session.h"
#include "report/output.h"

#define EXIT_USAGE 2
#define OPERANDS_ANY INT_MAX

enum option_group {
    OPTIONS_OUTPUT = 1,
    OPTIONS_COUNTING = 2, /* what to count */
    OPTIONS_WORKERS = 4,  /* which methods, and where; the command gets an open session */
    OPTIONS_SOURCE = 8,
    OPTIONS_CPU_MODEL = 16,
    OPTIONS_OF_RUN = OPTIONS_OUTPUT | OPTIONS_COUNTING | OPTIONS_WORKERS | OPTIONS_SOURCE
};

struct invocation {
    const struct command *command;
    struct settings settings;
    const char *format, *output_path, *cpu_model;
    char **operands;
    int operand_count;

    struct output output;
    struct session session;
    json_t *document; /* written out if the command gives it "results" */
};

struct command {
    const char *name, *operands, *summary, *examples;
    uint32_t options;
    int operands_min, operands_max;
    int (*run)(struct invocation *invocation, struct rdpmc_error *error);
};

extern const struct command command_run, command_list, command_doctor, command_timing,
    command_explain, command_sweep, command_blame, command_study, command_report, command_env,
    command_exec;

/* Ends with NULL. The first is the default. */
extern const struct command *const commands[];

#endif
