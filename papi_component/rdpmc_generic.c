/* perf's generic event names, which the kernel maps to each CPU's events. */
#include "rdpmc_generic.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <strings.h>

#define HARDWARE(id) RDPMC_EVENT_GENERIC, PERF_COUNT_HW_##id
#define SOFTWARE(id) RDPMC_EVENT_SOFTWARE, PERF_COUNT_SW_##id
#define CACHE(cache, operation, result)                                                            \
    RDPMC_EVENT_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |     \
                           PERF_COUNT_HW_CACHE_RESULT_##result << 16

static const struct generic {
    const char *name;
    enum rdpmc_event_kind kind;
    uint64_t config;
} generics[] = {
    {"instructions", HARDWARE(INSTRUCTIONS)},
    {"cycles", HARDWARE(CPU_CYCLES)},
    {"cpu-cycles", HARDWARE(CPU_CYCLES)},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
    {"bus-cycles", HARDWARE(BUS_CYCLES)},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", HARDWARE(BRANCH_MISSES)},
    {"cache-references", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", HARDWARE(CACHE_MISSES)},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"L1-dcache-loads", CACHE(L1D, READ, ACCESS)},
    {"L1-dcache-load-misses", CACHE(L1D, READ, MISS)},
    {"L1-dcache-stores", CACHE(L1D, WRITE, ACCESS)},
    {"L1-dcache-store-misses", CACHE(L1D, WRITE, MISS)},
    {"L1-dcache-prefetches", CACHE(L1D, PREFETCH, ACCESS)},
    {"L1-icache-loads", CACHE(L1I, READ, ACCESS)},
    {"L1-icache-load-misses", CACHE(L1I, READ, MISS)},
    {"LLC-loads", CACHE(LL, READ, ACCESS)},
    {"LLC-load-misses", CACHE(LL, READ, MISS)},
    {"LLC-stores", CACHE(LL, WRITE, ACCESS)},
    {"LLC-store-misses", CACHE(LL, WRITE, MISS)},
    {"dTLB-loads", CACHE(DTLB, READ, ACCESS)},
    {"dTLB-load-misses", CACHE(DTLB, READ, MISS)},
    {"dTLB-stores", CACHE(DTLB, WRITE, ACCESS)},
    {"dTLB-store-misses", CACHE(DTLB, WRITE, MISS)},
    {"iTLB-loads", CACHE(ITLB, READ, ACCESS)},
    {"iTLB-load-misses", CACHE(ITLB, READ, MISS)},
    {"branch-loads", CACHE(BPU, READ, ACCESS)},
    {"branch-load-misses", CACHE(BPU, READ, MISS)},
    {"task-clock", SOFTWARE(TASK_CLOCK)},
    {"cpu-clock", SOFTWARE(CPU_CLOCK)},
    {"page-faults", SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS)},
};

#define GENERICS (sizeof generics / sizeof generics[0])

int rdpmc_generic_parse(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                        struct rdpmc_error *error)
{
    (void)core;
    if (!strcasecmp(name, "slots") || !strncasecmp(name, "topdown-", 8))
        return rdpmc_fail(error, -EOPNOTSUPP, RDPMC_TOPDOWN_REFUSAL);
    for (size_t i = 0; i < GENERICS; i++) {
        if (!strcasecmp(name, generics[i].name)) {
            event->kind = generics[i].kind;
            event->config = generics[i].config;
            return 0;
        }
    }
    return -ENOENT;
}

const char *rdpmc_generic_name(const struct rdpmc_event *event)
{
    for (size_t i = 0; i < GENERICS; i++) {
        if (event->kind == generics[i].kind && event->config == generics[i].config)
            return generics[i].name;
    }
    return NULL;
}

void rdpmc_generic_offer(struct rdpmc_suggestion *suggestion)
{
    for (size_t i = 0; i < GENERICS; i++)
        rdpmc_suggestion_offer(suggestion, generics[i].name);
}
