/* Where the counts come from: the CPU's counters, or the virtual PMU. */
#include "source.h"

#include "machine/counter_use.h"
#include "machine/home.h"
#include "machine/hypervisor.h"
#include "machine/parts.h"
#include "machine/process.h"
#include "vpmu.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>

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
    if (!stands_still)
        return access;
    rdpmc_error_set(reason, -ENODEV,
                    "no PMU: the hypervisor shows counters, but they do not count");
    return RDPMC_ACCESS_NO_PMU;
}

static const char *geometry(struct cache cache)
{
    return text_printf("%" PRIu64 ",%u", cache.bytes, cache.ways);
}

/* A hypervisor may hide a level or its ways, or give a size that is no whole number of sets. */
static void choose_level(struct cache *level, struct cache host, struct cache fixed, uint64_t step)
{
    const uint32_t ways = host.ways && host.ways <= VPMU_WAYS_MAX ? host.ways : fixed.ways;
    const uint64_t bytes = MIN(host.bytes, VPMU_CACHE_BYTES_MAX) / (ways * step) * (ways * step);

    if (!level->bytes)
        *level = bytes ? (struct cache){bytes, ways} : fixed;
}

void simulation_choose_caches(struct simulation *simulation, const struct caches *host)
{
    static const struct caches unknown;
    struct caches *own = &simulation->caches;

    if (simulation->usual_caches
            ? simulation->usual_caches == CACHES_FIXED
            : text_equal(g_getenv(CACHES_VARIABLE), caches_options[CACHES_FIXED]))
        host = &unknown;
    choose_level(&own->l1d, host->l1d, (struct cache){VPMU_L1D_BYTES, VPMU_L1D_WAYS}, LINE_BYTES);
    choose_level(&own->l1i, host->l1i, (struct cache){VPMU_L1I_BYTES, VPMU_L1I_WAYS}, PAGE_BYTES);
    choose_level(&own->l2, host->l2, (struct cache){VPMU_L2_BYTES, VPMU_L2_WAYS}, LINE_BYTES);
    choose_level(&own->llc, host->llc, (struct cache){VPMU_LLC_BYTES, VPMU_LLC_WAYS}, LINE_BYTES);
}

void vpmu_command_start(text_list *argv, const struct simulation *simulation)
{
    const struct caches *caches = &simulation->caches;
    const char *const options[][2] = {
        {"--l1d", geometry(caches->l1d)},
        {"--l1i", geometry(caches->l1i)},
        {"--l2", geometry(caches->l2)},
        {"--llc", geometry(caches->llc)},
        {"--seed", text_printf("%u", simulation->seed)},
        {"--policy", caches->tree_plru ? "plru" : "lru"},
        {"--fault", simulation->faults},
    };

    list_add(*argv, text_keep(home_path(VPMU_PROGRAM).text));
    for (size_t i = 0; i < G_N_ELEMENTS(options) && options[i][1]; i++)
        g_array_append_vals(argv->array, options[i], 2);
}

int simulation_check(const struct simulation *simulation, struct rdpmc_error *error)
{
    text_list argv LIST_AUTO = {0};

    if (!simulation->asked_for)
        return 0;
    vpmu_command_start(&argv, simulation);
    list_add(argv, "--check");
    list_add(argv, NULL);

    const pid_t pid = process_start(&(struct process){.argv = list_items(argv)}, error);
    if (pid < 0)
        return pid;
    return process_wait(pid) ? rdpmc_fail(error, -EINVAL, "the virtual PMU cannot simulate that")
                             : 0;
}

static int refuse_hardware(bool inside, struct rdpmc_error *error)
{
    if (!inside)
        rdpmc_error_advise(error, "%s",
                           text_join(error->remedy.advice, "; or ", "use --source virtual"));
    return error->code = -ENODEV;
}

int source_choose(struct source_choice *choice, const struct settings *settings,
                  struct rdpmc_error *error)
{
    const bool inside = inside_virtual_pmu();
    const bool wants_virtual = settings->source == SOURCE_VIRTUAL || settings->simulation.asked_for;

    if (!g_strv_contains(caches_options, text_after("", g_getenv(CACHES_VARIABLE))))
        return rdpmc_fail(error, -EINVAL, CACHES_VARIABLE " must be host or fixed");
    if (settings->simulation.asked_for && (inside || settings->source == SOURCE_HARDWARE))
        return rdpmc_fail(error, -EINVAL,
                          "--fault, --seed, --caches, --l1d, --l1i, --l2, --llc and --policy %s",
                          inside ? "belong to the outer command, which started the virtual PMU"
                                 : "need --source virtual");
    *choice = (struct source_choice){.simulated = inside};
    if (wants_virtual && !inside) {
        rdpmc_error_set(&choice->reason, 0, "it was asked for");
    } else {
        const bool counts = source_probe_hardware(&choice->reason) <= RDPMC_ACCESS_NO_RDPMC;

        if (counts || inside || settings->source == SOURCE_HARDWARE) {
            *error = choice->reason;
            rdpmc_error_set(&choice->reason, 0, "the program itself runs on the virtual PMU");
            return counts ? 0 : refuse_hardware(inside, error);
        }
    }
    if (part_check(VPMU_PROGRAM, error))
        return rdpmc_wrap(error, -ENODEV, "the virtual PMU is needed (%s), but %s",
                          rdpmc_error_message(&choice->reason).text, error->cause);
    choice->starts_virtual_pmu = choice->simulated = true;
    return 0;
}
