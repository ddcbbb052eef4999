/* Where the counts come from: the CPU's counters, or the virtual PMU. */
#ifndef SOURCE_H
#define SOURCE_H

#include "papi_component/counters/group.h"
#include "settings.h"

struct source_choice {
    bool starts_virtual_pmu;   /* around each program that counts */
    bool simulated;            /* that, or this process is on the virtual PMU already */
    struct rdpmc_error reason; /* for being simulated; its code is 0 unless the hardware failed */
};

/* By opening an event; in a guest, also by seeing it count. */
enum rdpmc_access source_probe_hardware(struct rdpmc_error *reason);

/* Its value is the default of --caches. */
#define CACHES_VARIABLE "PMC_COMPARE_CACHES"

/* -EINVAL for options that contradict each other; -ENODEV if the source cannot be had. */
int source_choose(struct source_choice *choice, const struct settings *settings,
                  struct rdpmc_error *error);

/* -EINVAL if the virtual PMU cannot simulate it, which then says why. */
int simulation_check(const struct simulation *simulation, struct rdpmc_error *error);

/* Fills in the levels that no option gave. */
void simulation_choose_caches(struct simulation *simulation, const struct caches *host);

/* Adds the virtual PMU's program and options. Further ones, "--" and a program may follow. */
void vpmu_command_start(text_list *argv, const struct simulation *simulation);

#endif
