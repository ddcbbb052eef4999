/* Where the counts come from: the CPU's counters, or the virtual PMU. */
#ifndef SOURCE_H
#define SOURCE_H

#include "machine/home.h"
#include "machine/parts.h"
#include "rdpmc_group.h"
#include "settings.h"

#define VPMU_ARGUMENTS_MAX 20

struct source_choice {
    bool starts_virtual_pmu;   /* around each program that counts */
    bool simulated;            /* that, or this process is on the virtual PMU already */
    struct rdpmc_error reason; /* for being simulated */
};

/* By opening an event; in a guest, also by seeing it count. */
enum rdpmc_access source_probe_hardware(struct rdpmc_error *reason);

/* -EINVAL for options that contradict each other; -ENODEV if the source cannot be had. */
int source_choose(struct source_choice *choice, const struct settings *settings,
                  struct rdpmc_error *error);

/* The words to put before a program's own. It points into itself, so it must not be copied. */
struct vpmu_command {
    const char *argv[VPMU_ARGUMENTS_MAX];
    size_t count;
    struct path program;
    char geometry[3][48], seed[24];
};

/* Leaves room for the caller's further options, "--" and a worker. */
void vpmu_command_start(struct vpmu_command *command, const struct simulation *simulation);

#endif
