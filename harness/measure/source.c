/* Where the counts come from: the CPU's counters, or the virtual PMU. */
#include "source.h"

#include "machine/counter_use.h"
#include "machine/hypervisor.h"
#include "machine/process.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>

#define ALREADY_SIMULATED "the program itself runs on the virtual PMU"

/* Counting would overwrite a counter that the user has programmed, so a CPU with any counter in use
 * is not tried. The caller is pinned. */
static bool counters_stand_still(void)
{
    const struct rdpmc_event instructions = {RDPMC_EVENT_GENERIC, RDPMC_DOMAIN_USER,
                                             PERF_COUNT_HW_INSTRUCTIONS, 0};
    struct rdpmc_reading reading;
    struct rdpmc_error ignored;
    struct rdpmc_group group;
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);

    const struct counter_use use = counter_use_here(&cpu);
    if (use.general || use.fixed ||
        rdpmc_group_open(&group, &cpu, &instructions, 1, true, &ignored))
        return false;

    const bool stands_still = rdpmc_group_enable(&group, &ignored) == 0 &&
                              rdpmc_counter_read(&group.counters[0], &reading) == 0 &&
                              reading.count == 0;
    rdpmc_group_close(&group);
    return stands_still;
}

enum rdpmc_access source_probe_hardware(struct rdpmc_error *reason)
{
    cpu_set_t affinity, here;
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);

    const enum rdpmc_access access = rdpmc_access_probe(&cpu, reason);
    CPU_ZERO(&here);
    CPU_SET(sched_getcpu(), &here);
    if (access > RDPMC_ACCESS_NO_RDPMC || !hypervisor_name() || inside_virtual_pmu() ||
        sched_getaffinity(0, sizeof affinity, &affinity) ||
        sched_setaffinity(0, sizeof here, &here))
        return access;

    const bool stands_still = counters_stand_still();
    sched_setaffinity(0, sizeof affinity, &affinity);
    if (stands_still)
        return rdpmc_fail(reason, RDPMC_ACCESS_NO_PMU,
                          "no PMU: the hypervisor shows counters, but they do not count");
    return access;
}

void vpmu_command_start(struct vpmu_command *command, const struct simulation *simulation)
{
    static const char *const levels[] = {"--l1d", "--l2", "--llc"};
    const struct caches *caches = &simulation->caches;
    const struct cache geometry[] = {caches->l1d, caches->l2, caches->llc};
    const char **word = command->argv;

    *command = (struct vpmu_command){.program = home_path(VPMU_PROGRAM)};
    *word++ = command->program.text;
    for (size_t i = 0; i < sizeof levels / sizeof levels[0]; i++) {
        snprintf(command->geometry[i], sizeof command->geometry[i], "%" PRIu64 ",%u",
                 geometry[i].bytes, geometry[i].ways);
        *word++ = levels[i];
        *word++ = command->geometry[i];
    }
    snprintf(command->seed, sizeof command->seed, "%" PRIu64, simulation->seed);
    *word++ = "--seed";
    *word++ = command->seed;
    *word++ = "--policy";
    *word++ = caches->tree_plru ? "plru" : "lru";
    if (simulation->faults[0]) {
        *word++ = "--fault";
        *word++ = simulation->faults;
    }
    command->count = (size_t)(word - command->argv);
}

/* The virtual PMU knows its own limits, and says what is wrong. */
static int check_simulation(const struct simulation *simulation, struct rdpmc_error *error)
{
    struct vpmu_command command;

    if (!simulation->asked_for)
        return 0;
    vpmu_command_start(&command, simulation);
    command.argv[command.count] = "--check";

    const pid_t pid = process_start(&(struct process){.argv = command.argv}, error);
    if (pid < 0)
        return -ENODEV;
    return process_wait(pid) ? rdpmc_fail(error, -EINVAL, "the virtual PMU cannot simulate that")
                             : 0;
}

int source_choose(struct source_choice *choice, const struct settings *settings,
                  struct rdpmc_error *error)
{
    const bool inside = inside_virtual_pmu();
    const bool wants_virtual = settings->source == SOURCE_VIRTUAL || settings->simulation.asked_for;

    if (settings->simulation.asked_for && (inside || settings->source == SOURCE_HARDWARE))
        return rdpmc_fail(error, -EINVAL, "--fault, --seed, --l1d, --l2, --llc and --policy %s",
                          inside ? "belong to the outer command, which started the virtual PMU"
                                 : "need --source virtual");
    *choice = (struct source_choice){.simulated = inside};
    if (wants_virtual && !inside) {
        rdpmc_error_format(&choice->reason, "it was asked for");
    } else if (source_probe_hardware(&choice->reason) <= RDPMC_ACCESS_NO_RDPMC) {
        rdpmc_error_format(&choice->reason, ALREADY_SIMULATED);
        return 0;
    } else if (inside || settings->source == SOURCE_HARDWARE) {
        rdpmc_error_format(error, "%s%s", choice->reason.text,
                           inside ? "" : "; or use --source virtual");
        rdpmc_error_format(&choice->reason, ALREADY_SIMULATED);
        return -ENODEV;
    }
    if (part_is_missing(VPMU_PROGRAM, error))
        return rdpmc_fail(error, -ENODEV, "the virtual PMU is needed (%s), but %s",
                          choice->reason.text, error->text);
    choice->starts_virtual_pmu = choice->simulated = true;
    return check_simulation(&settings->simulation, error);
}
