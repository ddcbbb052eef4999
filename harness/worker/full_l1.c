/* One load through any method: one-hit and one-miss, with a prepare step that fills the L1. The
 * line is then the oldest of its set, and whatever a reader brings into that set evicts it. */
#include "jobs.h"

#include "kernels/table.h"

static struct {
    const struct method *method;
    uint64_t way_bytes;
    bool flushes;
} probe;

/* Loads `line` and the rest of an L1's worth of `bytes` behind it. The window's calls need a line
 * of stack, so that line's set gets one line fewer. */
static void fill_l1(void *line, size_t bytes)
{
    const uintptr_t way = probe.way_bytes, first = (uintptr_t)line;
    const uintptr_t return_address = (uintptr_t)__builtin_frame_address(0) + sizeof(void *);
    const uintptr_t end = first + bytes;
    const uintptr_t skipped =
        end - way + ((return_address & -LINE_BYTES) % way + way - first % way) % way;

    __asm__ volatile(
        "mov %[first], %%rax\n"
        "1: cmp %[skipped], %%rax\n je 2f\n mov (%%rax), %%edx\n"
        "2: add $64, %%rax\n cmp %[end], %%rax\n jb 1b\n"
        "test %[flushes], %[flushes]\n jz 3f\n mfence\n clflush (%[first])\n 3:"
        :
        : [first] "r"(first), [end] "r"(end), [skipped] "r"(skipped), [flushes] "r"(probe.flushes)
        : "rax", "rdx", "cc", "memory");
}

static void load_line(void *line, size_t bytes)
{
    (void)bytes;
    (void)*(const volatile uint8_t *)line;
}

static enum verdict measure_in_full_l1(const struct trial *trial, int64_t *counts,
                                       struct rdpmc_error *error)
{
    struct workload workload = *trial->workload;
    struct trial changed = *trial;

    if (workload.id != KERNEL_EMPTY) {
        probe.flushes = workload.id == KERNEL_ONE_MISS;
        workload.id = KERNEL_USER;
        workload.user_bytes = workload.bytes;
        workload.user_prepare = fill_l1;
        workload.user_kernel = load_line;
    }
    changed.workload = &workload;
    return probe.method->measure(&changed, counts, error);
}

int sample_in_full_l1(const struct job *job, const struct method *method, struct rdpmc_error *error)
{
    struct method in_full_l1 = *method;

    probe.method = method;
    probe.way_bytes = job->caches.l1d.bytes / job->caches.l1d.ways;
    in_full_l1.measure = measure_in_full_l1;
    return sample_kernels(job, &in_full_l1, error);
}
