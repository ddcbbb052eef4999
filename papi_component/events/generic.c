/* perf's generic event names, which the kernel maps to each CPU's events. */
#include "generic.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#define HARDWARE(id) RDPMC_EVENT_GENERIC, PERF_COUNT_HW_##id
#define SOFTWARE(id) RDPMC_EVENT_SOFTWARE, PERF_COUNT_SW_##id
#define CACHE_CONFIG(cache, operation, result) ((cache) | (operation) << 8 | (result) << 16)
#define CACHE(cache, operation, result)                                                            \
    RDPMC_EVENT_CACHE,                                                                             \
        CACHE_CONFIG(PERF_COUNT_HW_CACHE_##cache, PERF_COUNT_HW_CACHE_OP_##operation,              \
                     PERF_COUNT_HW_CACHE_RESULT_##result)

#define LIBPFM4_PREFIX "perf::"
#define SYNONYMS_MAX 4

/* An event's first name is the one that is printed. */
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
    {"idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"L1-dcache-loads", CACHE(L1D, READ, ACCESS)},
    {"L1-dcache-load-misses", CACHE(L1D, READ, MISS)},
    {"L1-dcache-stores", CACHE(L1D, WRITE, ACCESS)},
    {"L1-dcache-store-misses", CACHE(L1D, WRITE, MISS)},
    {"L1-dcache-prefetches", CACHE(L1D, PREFETCH, ACCESS)},
    {"L1-dcache-prefetch-misses", CACHE(L1D, PREFETCH, MISS)},
    {"L1-icache-loads", CACHE(L1I, READ, ACCESS)},
    {"L1-icache-load-misses", CACHE(L1I, READ, MISS)},
    {"L1-icache-prefetches", CACHE(L1I, PREFETCH, ACCESS)},
    {"L1-icache-prefetch-misses", CACHE(L1I, PREFETCH, MISS)},
    {"LLC-loads", CACHE(LL, READ, ACCESS)},
    {"LLC-load-misses", CACHE(LL, READ, MISS)},
    {"LLC-stores", CACHE(LL, WRITE, ACCESS)},
    {"LLC-store-misses", CACHE(LL, WRITE, MISS)},
    {"LLC-prefetches", CACHE(LL, PREFETCH, ACCESS)},
    {"LLC-prefetch-misses", CACHE(LL, PREFETCH, MISS)},
    {"dTLB-loads", CACHE(DTLB, READ, ACCESS)},
    {"dTLB-load-misses", CACHE(DTLB, READ, MISS)},
    {"dTLB-stores", CACHE(DTLB, WRITE, ACCESS)},
    {"dTLB-store-misses", CACHE(DTLB, WRITE, MISS)},
    {"dTLB-prefetches", CACHE(DTLB, PREFETCH, ACCESS)},
    {"dTLB-prefetch-misses", CACHE(DTLB, PREFETCH, MISS)},
    {"iTLB-loads", CACHE(ITLB, READ, ACCESS)},
    {"iTLB-load-misses", CACHE(ITLB, READ, MISS)},
    {"branch-loads", CACHE(BPU, READ, ACCESS)},
    {"branch-load-misses", CACHE(BPU, READ, MISS)},
    {"node-loads", CACHE(NODE, READ, ACCESS)},
    {"node-load-misses", CACHE(NODE, READ, MISS)},
    {"node-stores", CACHE(NODE, WRITE, ACCESS)},
    {"node-store-misses", CACHE(NODE, WRITE, MISS)},
    {"node-prefetches", CACHE(NODE, PREFETCH, ACCESS)},
    {"node-prefetch-misses", CACHE(NODE, PREFETCH, MISS)},
    {"task-clock", SOFTWARE(TASK_CLOCK)},
    {"cpu-clock", SOFTWARE(CPU_CLOCK)},
    {"page-faults", SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"alignment-faults", SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", SOFTWARE(EMULATION_FAULTS)},
    {"faults", SOFTWARE(PAGE_FAULTS)},
    {"cs", SOFTWARE(CONTEXT_SWITCHES)},
    {"migrations", SOFTWARE(CPU_MIGRATIONS)},
};

#define GENERICS (sizeof generics / sizeof generics[0])

/* The words of perf's cache events, by their numbers. perf also takes "branches" for the predictor,
 * but branches-loads is a difference here. */
typedef const char *const synonyms[SYNONYMS_MAX];

static synonyms caches[PERF_COUNT_HW_CACHE_MAX] = {
    {"L1-dcache", "l1-d", "l1d", "L1-data"},
    {"L1-icache", "l1-i", "l1i", "L1-instruction"},
    {"LLC", "L2"},
    {"dTLB", "d-tlb", "Data-TLB"},
    {"iTLB", "i-tlb", "Instruction-TLB"},
    {"branch", "bpu", "btb", "bpc"},
    {"node"},
};
static synonyms operations[PERF_COUNT_HW_CACHE_OP_MAX] = {
    {"load", "loads", "read"},
    {"store", "stores", "write"},
    {"prefetch", "prefetches", "speculative-read", "speculative-load"},
};
static synonyms results[PERF_COUNT_HW_CACHE_RESULT_MAX] = {
    {"refs", "Reference", "ops", "access"},
    {"misses", "miss"},
};

/* The number of the word that the text starts with, which then moves past it and its hyphen; or -1.
 */
static int32_t take_word(const char **text, synonyms *words, int32_t count)
{
    for (int32_t number = 0; number < count; number++) {
        for (size_t i = 0; i < SYNONYMS_MAX && words[number][i]; i++) {
            const size_t length = strlen(words[number][i]);

            if (strncasecmp(*text, words[number][i], length) != 0 ||
                ((*text)[length] && ((*text)[length] != '-' || !(*text)[length + 1])))
                continue;
            *text += length + ((*text)[length] == '-');
            return number;
        }
    }
    return -1;
}

/* A cache, then an operation, a result or both in either order. They default to loads and accesses.
 */
static int parse_cache(struct rdpmc_event *event, const char *name, struct rdpmc_error *error)
{
    const char *rest = name;
    const int32_t cache = take_word(&rest, caches, PERF_COUNT_HW_CACHE_MAX);

    if (cache < 0 || !*rest)
        return -ENOENT;

    const int32_t early = take_word(&rest, results, PERF_COUNT_HW_CACHE_RESULT_MAX);
    const int32_t operation = take_word(&rest, operations, PERF_COUNT_HW_CACHE_OP_MAX);
    const int32_t result =
        early < 0 ? take_word(&rest, results, PERF_COUNT_HW_CACHE_RESULT_MAX) : early;
    event->kind = RDPMC_EVENT_CACHE;
    event->config = (uint64_t)CACHE_CONFIG(cache, MAX(operation, 0), MAX(result, 0));
    if (*rest || !rdpmc_generic_name(event))
        return -ENOENT;
    if (!strncasecmp(name, "L2-", 3))
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL, "in perf, L2 means the last-level cache"),
            "write %s for that, or an event of L2 itself, such as L2_LOAD_MISS",
            rdpmc_generic_name(event));
    return 0;
}

int rdpmc_generic_parse(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                        struct rdpmc_error *error)
{
    (void)core;
    if (!strncasecmp(name, LIBPFM4_PREFIX, strlen(LIBPFM4_PREFIX)))
        name += strlen(LIBPFM4_PREFIX);
    if (!strcasecmp(name, "slots") || !strncasecmp(name, "topdown-", 8))
        return rdpmc_fail(error, -EOPNOTSUPP, RDPMC_TOPDOWN_REFUSAL);
    for (size_t i = 0; i < GENERICS; i++) {
        if (!strcasecmp(name, generics[i].name)) {
            event->kind = generics[i].kind;
            event->config = generics[i].config;
            return 0;
        }
    }
    return parse_cache(event, name, error);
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
