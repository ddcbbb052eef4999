/* The window of papi_rdpmc_measure and of count, read directly or with the kernel's lock. */
#include "window.h"

#define LINE_BYTES 64
#define LANE_ECX_BITS 16

/* A lane holds a count in its upper 48 bits. The lead-in's has the event's ECX below that. */
struct direct_state {
    measure_function *prepare, *run;
    void *argument;
    size_t size;
    uint64_t lanes[MEASURE_RUNS][PAPI_RDPMC_EVENTS_MAX]; /* in the order of the runs */
};

typedef void direct_code(struct direct_state *state);

/* By fence, steady_early and is_empty. */
HIDDEN extern direct_code *const measure_direct_code[PAPI_RDPMC_FENCE_CPUID + 1][2][2];

/* In assembly, so that from the lead-in on it touches one cache line: the one with the calls'
 * return address. All that must outlive a call is in the other 48 bytes of that line, or in a
 * register:
 *
 *     R12 to R15       the lead-in's lanes
 *     0 to 24(%rsp)    the second run's
 *     RBX, RBP, 32 and 40(%rsp)    run, argument, size and prepare; then the third run's lanes
 *
 * No load or store stands between the fences of a read, where a CPU might count it or not. The
 * empty window has a copy of its own, so that each call always has one target: a mispredicted one
 * would run part of the task where it should not, and bring its lines in. */
/* clang-format off */
__asm__(".pushsection .data.rel.ro\n .p2align 3\n"
        ".globl measure_direct_code\n .hidden measure_direct_code\n measure_direct_code:\n"
        ".text\n"

        ".macro MEASURE_FENCE fence\n"
        ".ifc \\fence, mfence\n mfence\n lfence\n .endif\n"
        ".ifc \\fence, lfence\n lfence\n .endif\n"
        ".ifc \\fence, cpuid\n movq %rbx, %xmm0\n xor %eax, %eax\n cpuid\n movq %xmm0, %rbx\n .endif\n"
        ".endm\n"

        ".macro MEASURE_LANE ecx, lane\n"
        "movzwl %\\ecx, %ecx\n ror $3, %ecx\n rdpmc\n"
        "shl $32, %rdx\n lea (%rax, %rdx), %\\lane\n shl $16, %\\lane\n"
        ".endm\n"

        ".macro MEASURE_READ fence\n"
        "MEASURE_FENCE \\fence\n"
        "MEASURE_LANE r12w, r8\n MEASURE_LANE r13w, r9\n"
        "MEASURE_LANE r14w, r10\n MEASURE_LANE r15w, r11\n"
        "MEASURE_FENCE \\fence\n"
        ".endm\n"

        ".macro MEASURE_ARGUMENTS prepares\n"
        "mov %rbp, %rdi\n mov 32(%rsp), %rsi\n"
        ".if \\prepares\n call *40(%rsp)\n mfence\n mov %rbp, %rdi\n mov 32(%rsp), %rsi\n .endif\n"
        ".endm\n"

        ".macro MEASURE_WINDOW name, fence, early\n"
        ".pushsection .data.rel.ro\n .quad \\name\n .popsection\n"
        ".type \\name, @function\n .p2align 6\n \\name: .cfi_startproc\n"
        ".irp saved, rbp, rbx, r12, r13, r14, r15, rdi\n"
        "push %\\saved\n .cfi_adjust_cfa_offset 8\n .cfi_rel_offset %\\saved, 0\n"
        ".endr\n"
        "mov %rsp, %rax\n .cfi_def_cfa_register %rax\n"
        "and $-64, %rsp\n sub $64 + 48, %rsp\n mov %rax, 48(%rsp)\n"
        ".cfi_escape 0x0f, 5, 0x77, 48, 0x06, 0x23, 64\n" /* the frame is at 64 + *48(%rsp) */
        "mov (%rdi), %rax\n mov %rax, 40(%rsp)\n mov 8(%rdi), %rbx\n mov 16(%rdi), %rbp\n"
        "mov 24(%rdi), %rax\n mov %rax, 32(%rsp)\n"
        "mov 32(%rdi), %r12\n mov 40(%rdi), %r13\n mov 48(%rdi), %r14\n mov 56(%rdi), %r15\n"

        "mfence\n MEASURE_ARGUMENTS 0\n MEASURE_READ \\fence\n"
        "sub %r8, %r12\n sub %r9, %r13\n sub %r10, %r14\n sub %r11, %r15\n"
        "call *%rbx\n MEASURE_READ \\fence\n"
        "add %r8, %r12\n add %r9, %r13\n add %r10, %r14\n add %r11, %r15\n"

        "MEASURE_ARGUMENTS (1 - \\early)\n MEASURE_READ \\fence\n"
        "mov %r8, (%rsp)\n mov %r9, 8(%rsp)\n mov %r10, 16(%rsp)\n mov %r11, 24(%rsp)\n"
        "call *%rbx\n MEASURE_READ \\fence\n"
        "sub (%rsp), %r8\n sub 8(%rsp), %r9\n sub 16(%rsp), %r10\n sub 24(%rsp), %r11\n"
        "mov %r8, (%rsp)\n mov %r9, 8(%rsp)\n mov %r10, 16(%rsp)\n mov %r11, 24(%rsp)\n"

        "MEASURE_ARGUMENTS \\early\n MEASURE_READ \\fence\n"
        "mov %rbx, %rax\n mov %r8, %rbx\n mov %r9, %rbp\n mov %r10, 32(%rsp)\n mov %r11, 40(%rsp)\n"
        "call *%rax\n MEASURE_READ \\fence\n"
        "sub %rbx, %r8\n sub %rbp, %r9\n sub 32(%rsp), %r10\n sub 40(%rsp), %r11\n"

        "movups (%rsp), %xmm0\n movups 16(%rsp), %xmm1\n"
        "mov 48(%rsp), %rsp\n .cfi_def_cfa %rsp, 64\n"
        "pop %rdi\n .cfi_adjust_cfa_offset -8\n"
        "mov %r12, 32(%rdi)\n mov %r13, 40(%rdi)\n mov %r14, 48(%rdi)\n mov %r15, 56(%rdi)\n"
        "movups %xmm0, 64(%rdi)\n movups %xmm1, 80(%rdi)\n"
        "mov %r8, 96(%rdi)\n mov %r9, 104(%rdi)\n mov %r10, 112(%rdi)\n mov %r11, 120(%rdi)\n"
        ".irp saved, r15, r14, r13, r12, rbx, rbp\n pop %\\saved\n .cfi_adjust_cfa_offset -8\n .endr\n"
        "ret\n .cfi_endproc\n .size \\name, . - \\name\n"
        ".endm\n"

        ".irp fence, none, lfence, mfence, cpuid\n"
        "MEASURE_WINDOW measure_late_\\fence, \\fence, 0\n"
        "MEASURE_WINDOW measure_late_empty_\\fence, \\fence, 0\n"
        "MEASURE_WINDOW measure_early_\\fence, \\fence, 1\n"
        "MEASURE_WINDOW measure_early_empty_\\fence, \\fence, 1\n"
        ".endr\n"

        ".globl measure_nothing\n .hidden measure_nothing\n .type measure_nothing, @function\n"
        "measure_nothing: .cfi_startproc\n ret\n .cfi_endproc\n .size measure_nothing, 1\n"
        ".popsection");
/* clang-format on */

static enum measure_run run_at(const struct measure_window *window, uint32_t place)
{
    return window->steady_early && place > 0 ? MEASURE_RUNS - place : place;
}

static int take_direct(const struct measure_window *window, measure_function *run,
                       struct measure_sample *sample)
{
    const struct measure_task *task = window->task;
    papi_rdpmc_reader_t *reader = window->reader;
    struct direct_state state = {task->prepare, run, task->argument, task->size, {{0}}};
    uint32_t ecx = 0;
    int status = PAPI_OK;

    /* A lane without an event of its own reads the last one's counter. */
    for (uint32_t i = 0; i < PAPI_RDPMC_EVENTS_MAX; i++) {
        if (i < reader->events && papi_rdpmc_arm_event(reader, i, &ecx) != PAPI_OK)
            return PAPI_ECLOST;
        state.lanes[0][i] = papi_rdpmc_pack(ecx, 0);
    }
    measure_direct_code[window->fence][window->steady_early][window->is_empty](&state);
    for (uint32_t place = 0; place < MEASURE_RUNS; place++) {
        for (uint32_t i = 0; i < reader->events; i++) {
            long long count;

            status |= papi_rdpmc_check_event(
                reader, i, (uint64_t)((int64_t)state.lanes[place][i] >> LANE_ECX_BITS), &count);
            sample->counts[run_at(window, place)][i] = count;
        }
    }
    return status;
}

static inline void flush(uintptr_t address)
{
    __asm__ __volatile__("clflush (%0)" : : "r"(address) : "memory");
}

static inline uint32_t page_updates(const papi_rdpmc_reader_t *reader)
{
    uint32_t sum = 0;

    for (uint32_t i = 0; i < reader->events; i++)
        sum += reader->page[i]->lock;
    return sum;
}

/* A read starts again if Linux updates a page during it, and then costs more than the empty
 * window's did. That is as rare for a long task as for a short one. */
static inline __attribute__((always_inline)) int
read_at_usual_cost(const papi_rdpmc_reader_t *reader, long long *totals)
{
    const uint32_t before = page_updates(reader);

    if (papi_rdpmc_read(reader, totals) != PAPI_OK)
        return PAPI_ECLOST;
    return page_updates(reader) == before ? PAPI_OK : PAPI_RDPMC_DISTURBED;
}

/* The second read would miss on its own lines after a large task, and hit after the empty one. They
 * are flushed, so that it misses after both. */
static __attribute__((noinline)) int run_locked(const struct measure_window *window,
                                                measure_function *run, int64_t *counts)
{
    struct {
        _Alignas(LINE_BYTES) papi_rdpmc_reader_t reader;
        long long start[PAPI_RDPMC_EVENTS_MAX], stop[PAPI_RDPMC_EVENTS_MAX];
    } own = {.reader = *window->reader};
    const struct measure_task task = *window->task;
    const uint32_t events = own.reader.events;
    int status;

    do
        status = read_at_usual_cost(&own.reader, own.start);
    while (status == PAPI_RDPMC_DISTURBED);
    if (status != PAPI_OK)
        return status;
    for (uint32_t i = 0; i < events; i++)
        flush((uintptr_t)own.reader.page[i]);
    flush(papi_rdpmc_thread());
    for (uint32_t offset = 0; offset < sizeof own; offset += LINE_BYTES)
        flush((uintptr_t)&own + offset);
    papi_rdpmc_fence(PAPI_RDPMC_FENCE_MFENCE);
    run(task.argument, task.size);
    status = read_at_usual_cost(&own.reader, own.stop);
    for (uint32_t i = 0; i < events; i++)
        counts[i] = own.stop[i] - own.start[i];
    return status;
}

int measure_window_take(const struct measure_window *window, struct measure_sample *sample)
{
    const struct measure_task *task = window->task;
    measure_function *const run = window->is_empty ? task->empty : task->run;
    bool is_disturbed = false;

    if (!window->is_empty)
        task->prepare(task->argument, task->size);
    if (!window->locked)
        return take_direct(window, run, sample);
    for (uint32_t place = 0; place < MEASURE_RUNS; place++) {
        if (run_at(window, place) == MEASURE_FIRST)
            task->prepare(task->argument, task->size);
        papi_rdpmc_fence(PAPI_RDPMC_FENCE_MFENCE);

        const int status = run_locked(window, run, sample->counts[run_at(window, place)]);
        if (status == PAPI_ECLOST)
            return status;
        is_disturbed |= status == PAPI_RDPMC_DISTURBED;
    }
    return is_disturbed ? PAPI_RDPMC_DISTURBED : PAPI_OK;
}
