/* What each region has counted, for each CPU and each group. */
#include "sums.h"

#include "fastpath/notice.h"
#include "papi_component/counters/thread.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Less than this is a new thread on the way to its own CPU, or one that looks at a queue. */
#define SHARED_PART_MAX 0.05
#define ADJACENT_LINES_BYTES 128

struct cpu_sums {
    _Alignas(ADJACENT_LINES_BYTES) pthread_mutex_t mutex;
    void *tree; /* of tsearch */
    struct marker_sums *first;
};

static struct cpu_sums *cpus[MARKER_CPUS_MAX];

static void in_child(void)
{
    for (uint32_t i = 0; i < marker_plan.cpu_count; i++) {
        if (cpus[marker_plan.cpus[i]])
            cpus[marker_plan.cpus[i]]->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    }
}

int sums_prepare(struct rdpmc_error *error)
{
    static struct rdpmc_watcher watcher = {.in_child = in_child};

    for (uint32_t cpu = 0; cpu < MARKER_CPUS_MAX; cpu++) {
        if (cpus[cpu]) {
            tdestroy(cpus[cpu]->tree, free);
            free(cpus[cpu]);
            cpus[cpu] = NULL;
        }
    }
    rdpmc_thread_watch(&watcher);
    for (uint32_t i = 0; i < marker_plan.cpu_count; i++) {
        struct cpu_sums **own = &cpus[marker_plan.cpus[i]];

        if (!*own && !(*own = aligned_alloc(_Alignof(struct cpu_sums), sizeof **own)))
            return rdpmc_fail(error, -ENOMEM, "out of memory");
        **own = (struct cpu_sums){.mutex = PTHREAD_MUTEX_INITIALIZER};
    }
    return 0;
}

void sums_lock(uint32_t cpu)
{
    pthread_mutex_lock(&cpus[cpu]->mutex);
}

void sums_unlock(uint32_t cpu)
{
    pthread_mutex_unlock(&cpus[cpu]->mutex);
}

const struct marker_sums *sums_first(uint32_t cpu)
{
    return cpus[cpu]->first;
}

int sums_compare(const struct marker_sums *one, const struct marker_sums *other)
{
    if (one->group != other->group)
        return one->group - other->group;
    if (one->name.length != other->name.length)
        return one->name.length < other->name.length ? -1 : 1;
    return memcmp(one->name.text, other->name.text, one->name.length);
}

static int compare_nodes(const void *one, const void *other)
{
    return sums_compare(one, other);
}

static struct marker_sums *add(struct cpu_sums *own, const struct marker_sums *key)
{
    static uint64_t made;
    struct marker_sums *sums = calloc(1, sizeof *sums + key->name.length + 1);

    if (sums)
        *sums = (struct marker_sums){
            {memcpy(sums + 1, key->name.text, key->name.length), key->name.length},
            key->cpu,
            key->group,
            .order = __atomic_fetch_add(&made, 1, __ATOMIC_RELAXED),
            .next = own->first};
    if (sums && tsearch(sums, &own->tree, compare_nodes))
        return own->first = sums;
    free(sums);
    notice("a region goes uncounted: out of memory");
    return NULL;
}

struct marker_sums *sums_find(uint32_t cpu, uint32_t group, struct marker_name name)
{
    struct marker_sums key; /* the rest of it is not looked at */

    if (!cpus[cpu])
        return NULL;
    key.name = name;
    key.cpu = (uint16_t)cpu;
    key.group = (uint8_t)group;
    sums_lock(cpu);

    struct marker_sums *const *node = tfind(&key, &cpus[cpu]->tree, compare_nodes);
    struct marker_sums *sums = node ? *node : add(cpus[cpu], &key);
    sums_unlock(cpu);
    return sums;
}

bool sums_count(const struct marker_sums *sums, uint32_t event, uint64_t *count)
{
    const struct marker_totals *totals = &sums->totals;
    const uint8_t value = marker_plan.groups[sums->group].value_of[event];

    if (totals->missed_counts) {
        notice(
            "region '%s' has no counts on CPU %u: its thread was without counters for a part of it",
            sums->name.text, sums->cpu);
        return false;
    }
    if ((double)totals->shared_ticks > SHARED_PART_MAX * (double)totals->ticks) {
        notice("region '%s' has no counts on CPU %u: other threads or processes of the program ran "
               "there during it, and only LIKWID's own events see them; give each thread a CPU of "
               "its own, or set PAPI_RDPMC_DROP_IN=0",
               sums->name.text, sums->cpu);
        return false;
    }
    if (value != MARKER_NO_VALUE)
        *count = totals->counts[value];
    return value != MARKER_NO_VALUE;
}
