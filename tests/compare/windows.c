/* Runs every window of the two readers and of PAPI_read, on the virtual PMU, and compares its
 * counts with its kernel's. windows.sh links it with the windows of each compiler. */
#include "methods/papi_set.h"
#include "methods/reader_windows.h"
#include "papi_component/counters/group.h"
#include "vpmu.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#define KERNEL_BYTES 1024

static const struct caches caches = {.l1d = {VPMU_L1D_BYTES, VPMU_L1D_WAYS}};
static struct rdpmc_error error;
static uint32_t windows_run;

/* What one call of PAPI_read below adds to a window: it loads ECX and its return address, and
 * stores that address and its result. */
#define READ_ACCESSES 2
uint32_t read_ecx;

__asm__(".pushsection .text\n.globl PAPI_read, returns_at_once\n"
        "PAPI_read: mov read_ecx(%rip), %ecx; rdpmc; shl $32, %rdx; or %rdx, %rax\n"
        "mov %rax, (%rsi); xor %eax, %eax\n"
        "returns_at_once: ret\n.popsection");
user_function returns_at_once;

struct reading {
    const char *name;
    enum verdict (*measure)(const struct trial *trial, int64_t *counts, struct rdpmc_error *error);
    const enum rdpmc_alias *aliases;
    uint32_t events;
    int64_t own_accesses; /* or ANSWER_UNKNOWN, if they need only be the same each time */
    bool locked;
};

/* A user's kernel takes two moves, a call that stores its return address, and a return. */
static int64_t of_one_copy(const struct workload *workload, enum rdpmc_alias alias)
{
    if (workload->id == KERNEL_USER)
        return alias == RDPMC_INSTRUCTIONS ? 4 : 1;
    return kernel_expected(workload->id, workload->bytes, &caches, alias);
}

static void try_kernel(const struct reading *reading, const struct workload *workload)
{
    int64_t own[PASS_EVENTS_MAX] = {0};

    for (uint32_t copies = 0; copies < COPY_COUNTS; copies++, windows_run++) {
        const struct trial trial = {workload, copies, 0, reading->locked, NULL};
        int64_t counts[PASS_EVENTS_MAX];

        if (reading->measure(&trial, counts, &error) != VERDICT_GOOD)
            errx(1, "%s: the window failed", reading->name);
        for (uint32_t i = 0; i < reading->events; i++) {
            const bool known = reading->own_accesses != ANSWER_UNKNOWN &&
                               reading->aliases[i] != RDPMC_INSTRUCTIONS;

            if (copies == 0)
                own[i] = known ? reading->own_accesses : counts[i];

            const int64_t expected = own[i] + copies * of_one_copy(workload, reading->aliases[i]);
            if (counts[i] != expected)
                printf("%s, %u events, %u x %s: %" PRId64 " %s, not %" PRId64 "\n", reading->name,
                       reading->events, copies, kernels[workload->id].name, counts[i],
                       rdpmc_aliases[reading->aliases[i]].name, expected);
        }
    }
}

static void try_kernels(const struct reading *reading)
{
    for (enum kernel_id id = 0; id < KERNEL_USER; id++) {
        const uint64_t bytes =
            kernels[id].sized ? KERNEL_BYTES : kernels[id].default_bytes(&caches.l1d);
        struct workload workload;

        if (workload_create(&workload, id, bytes, &caches.l1d, NULL, &error))
            errx(1, "%s", rdpmc_error_message(&error).text);
        try_kernel(reading, &workload);
        workload_destroy(&workload);
    }
    try_kernel(reading, &(struct workload){.id = KERNEL_USER,
                                           .user_kernel = returns_at_once,
                                           .user_prepare = returns_at_once});
}

static void try_events(const enum rdpmc_alias *aliases, uint32_t count)
{
    struct rdpmc_event events[PASS_EVENTS_MAX];
    struct rdpmc_group group;
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    for (uint32_t i = 0; i < count; i++)
        events[i] = (struct rdpmc_event){RDPMC_EVENT_RAW, RDPMC_DOMAIN_USER,
                                         cpu.core->aliases[aliases[i]].config, 0};
    if (rdpmc_group_open(&group, &cpu, events, count, false, &error) ||
        rdpmc_group_enable(&group, &error) || rdpmc_group_bind(&group, &window_reader, &error))
        errx(1, "%s", rdpmc_error_message(&error).text);
    for (papi_rdpmc_fence_t fence = 0; fence <= PAPI_RDPMC_FENCE_CPUID; fence++) {
        char name[32];
        const struct reading reading = {name, reader_measure, aliases, count, 0, false};

        snprintf(name, sizeof name, "rdpmc with fence %d", fence);
        reader_choose(&rdpmc_windows, fence);
        try_kernels(&reading);
        snprintf(name, sizeof name, "papi-inline with fence %d", fence);
        reader_choose(&inline_windows, fence);
        try_kernels(&reading);
    }
    try_kernels(&(struct reading){"locked", reader_measure, aliases, count, ANSWER_UNKNOWN, true});
    if (count == 1) {
        read_ecx = window_reader.page[0]->index - 1;
        papi_set_events = 1;
        try_kernels(
            &(struct reading){"PAPI_read", papi_set_measure, aliases, 1, READ_ACCESSES, false});
    }
    rdpmc_group_close(&group);
}

int main(void)
{
    static const enum rdpmc_alias aliases[] = {RDPMC_LOADS, RDPMC_STORES, RDPMC_INSTRUCTIONS,
                                               RDPMC_LOADS};

    try_events(&aliases[1], 1);
    try_events(&aliases[2], 1);
    for (uint32_t count = 1; count <= PASS_EVENTS_MAX; count++)
        try_events(aliases, count);
    printf("%u windows\n", windows_run);
    return 0;
}
