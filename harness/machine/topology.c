/* The CPU to measure on, and what hwloc knows of it. */
#include "topology.h"

#include <errno.h>
#include <glib.h>
#include <hwloc.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The CPU that we are on is the one that the scheduler found idle, so two runs at once spread out.
 * On a hybrid CPU a performance core goes first; hwloc lists that kind last. */
static int choose_cpu(hwloc_topology_t machine, hwloc_const_bitmap_t allowed)
{
    hwloc_bitmap_t candidates = hwloc_bitmap_alloc();
    const int current = sched_getcpu();
    int kind = hwloc_cpukinds_get_nr(machine, 0);

    while (kind-- > 0 && hwloc_bitmap_iszero(candidates)) {
        hwloc_cpukinds_get_info(machine, (unsigned)kind, candidates, NULL, NULL, NULL, 0);
        hwloc_bitmap_and(candidates, candidates, allowed);
    }
    if (hwloc_bitmap_iszero(candidates))
        hwloc_bitmap_copy(candidates, allowed);

    const int cpu =
        hwloc_bitmap_isset(candidates, (unsigned)current) ? current : hwloc_bitmap_last(candidates);
    hwloc_bitmap_free(candidates);
    return cpu;
}

static void describe(struct topology *topology, hwloc_obj_t thread)
{
    struct caches *caches = &topology->caches;

    for (hwloc_obj_t object = thread; object; object = object->parent) {
        const char *model = hwloc_obj_get_info_by_name(object, "CPUModel");

        if (model)
            snprintf(topology->model, sizeof topology->model, "%s", model);
        if (object->type == HWLOC_OBJ_CORE) {
            hwloc_bitmap_t others = hwloc_bitmap_dup(object->complete_cpuset);

            hwloc_bitmap_clr(others, thread->os_index);
            hwloc_bitmap_list_snprintf(topology->siblings, sizeof topology->siblings, others);
            hwloc_bitmap_free(others);
        }
        if (!hwloc_obj_type_is_cache(object->type))
            continue;

        const int ways = object->attr->cache.associativity;
        const bool is_code = hwloc_obj_type_is_icache(object->type);
        *(is_code ? &caches->l1i : &caches->llc) =
            (struct cache){object->attr->cache.size, ways > 0 ? (uint32_t)ways : 0};
        if (!is_code && object->attr->cache.depth <= 2)
            *(object->attr->cache.depth == 1 ? &caches->l1d : &caches->l2) = caches->llc;
    }
    if (!caches->l1d.bytes || !caches->l1d.ways) { /* glibc asks CPUID */
        const long bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE), ways = sysconf(_SC_LEVEL1_DCACHE_ASSOC);

        caches->l1d = bytes > 0 && ways > 0 ? (struct cache){(uint64_t)bytes, (uint32_t)ways}
                                            : (struct cache){0, 0};
    }
}

/* From the next one on, so that two runs at once spread out. */
static void list_spare_cpus(struct topology *topology, hwloc_const_bitmap_t allowed)
{
    int cpu = (int)topology->cpu;

    while (topology->spare_count < SPARE_CPUS_MAX) {
        cpu = hwloc_bitmap_next(allowed, cpu);
        if (cpu == (int)topology->cpu)
            break;
        if (cpu >= 0)
            topology->spare_cpus[topology->spare_count++] = (uint32_t)cpu;
    }
}

static int pin(struct topology *topology, hwloc_topology_t machine, hwloc_bitmap_t allowed,
               int32_t cpu, struct rdpmc_error *error)
{
    const bool is_any = cpu == CPU_ANY;
    char list[256];

    if (hwloc_topology_load(machine) || hwloc_get_cpubind(machine, allowed, HWLOC_CPUBIND_THREAD))
        return rdpmc_fail(error, -EIO, "hwloc cannot read this machine: %s", strerror(errno));
    if (is_any)
        cpu = choose_cpu(machine, allowed);

    hwloc_obj_t thread = hwloc_get_pu_obj_by_os_index(machine, (unsigned)cpu);
    hwloc_bitmap_list_snprintf(list, sizeof list, allowed);
    if (!thread || !hwloc_bitmap_isset(allowed, (unsigned)cpu))
        return rdpmc_fail(error, -EINVAL, "--cpu %d: this process may run on CPUs %s", cpu, list);
    if (hwloc_set_cpubind(machine, thread->cpuset, HWLOC_CPUBIND_THREAD))
        return rdpmc_fail(error, -EIO, "cannot pin to CPU %d: %s", cpu, strerror(errno));

    const int kinds = hwloc_cpukinds_get_nr(machine, 0);
    *topology = (struct topology){
        .cpu = (uint32_t)cpu, .core_kinds = kinds > 1 ? (uint32_t)kinds : 1, .model = "unknown"};
    describe(topology, thread);
    if (is_any)
        list_spare_cpus(topology, allowed);
    return 0;
}

/* HWLOC_XMLFILE and its like would describe some other machine. */
static void drop_hwloc_variables(void)
{
    g_auto(GStrv) names = g_listenv();

    for (char **name = names; *name; name++) {
        if (g_str_has_prefix(*name, "HWLOC_"))
            unsetenv(*name);
    }
}

int topology_pin(struct topology *topology, int32_t cpu, struct rdpmc_error *error)
{
    hwloc_topology_t machine;

    drop_hwloc_variables();
    setenv("HWLOC_PLUGINS_PATH", "", 1); /* they find GPUs and PCI devices, slowly */
    if (hwloc_topology_init(&machine))
        return rdpmc_fail(error, -EIO, "hwloc does not start: %s", strerror(errno));

    hwloc_topology_set_icache_types_filter(machine, HWLOC_TYPE_FILTER_KEEP_ALL);

    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    const int status = pin(topology, machine, allowed, cpu, error);
    hwloc_bitmap_free(allowed);
    hwloc_topology_destroy(machine);
    return status;
}

struct caches topology_caches(void)
{
    static char **environment; /* the process goes on with this copy */
    struct topology topology = {0};
    struct rdpmc_error ignored;
    cpu_set_t cpus;

    environment = g_get_environ();
    if (!sched_getaffinity(0, sizeof cpus, &cpus) && !topology_pin(&topology, CPU_ANY, &ignored))
        sched_setaffinity(0, sizeof cpus, &cpus);
    environ = environment;
    return topology.caches;
}
