/* The windows of papi_rdpmc_measure. */
#include "window.h"

#include "fastpath/interpose.h"

struct calls {
    void (*prepare)(void *), (*first)(void *), (*second)(void *);
    void *argument;
};

typedef void direct_code(const struct calls *calls, const uint32_t ecx[PAPI_RDPMC_EVENTS_MAX],
                         uint64_t differences[PAPI_RDPMC_EVENTS_MAX]);

HIDDEN direct_code measure_direct_0, measure_direct_1, measure_direct_2;
HIDDEN void measure_nothing(void *argument);

/* In assembly, so that no compiler can spill into the window. What must outlive the calls is in
 * RBX, R12 and R13, and in the line that the calls need anyway:
 *
 *     bytes 8 to 15: the return address     16 to 31: four ECX     32 to 63: four first readings
 *
 * No load or store stands between the fences of a read, where a CPU might count it or not. The same
 * code is there once for each number of copies, so that each call always has one target: a
 * mispredicted one would run part of the task where it should not, and bring its lines in. */
/* clang-format off */
__asm__(".pushsection .text\n"

        ".macro MEASURE_FUNCTION name\n"
        ".globl \\name\n .hidden \\name\n .type \\name, @function\n .p2align 6\n"
        "\\name: .cfi_startproc\n"
        ".endm\n"

        ".macro MEASURE_READS\n"
        "mov (%rsp), %r8d\n mov 4(%rsp), %r9d\n mov 8(%rsp), %r10d\n mov 12(%rsp), %r11d\n"
        "lfence\n"
        ".irp lane, r8, r9, r10, r11\n"
        "mov %\\lane, %rcx\n rdpmc\n shl $32, %rdx\n lea (%rax, %rdx), %\\lane\n"
        ".endr\n"
        "lfence\n"
        ".endm\n"

        ".irp name, measure_direct_0, measure_direct_1, measure_direct_2\n"
        "MEASURE_FUNCTION \\name\n"
        "push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"
        "push %rbx\n push %r12\n push %r13\n push %rdx\n"
        ".cfi_offset %rbx, -24\n .cfi_offset %r12, -32\n .cfi_offset %r13, -40\n"
        "and $-64, %rsp\n sub $48, %rsp\n"
        "movups (%rsi), %xmm0\n movups %xmm0, (%rsp)\n"
        "mov (%rdi), %rax\n mov 8(%rdi), %r12\n mov 16(%rdi), %r13\n mov 24(%rdi), %rbx\n"
        "mov %rbx, %rdi\n call *%rax\n mfence\n"

        "MEASURE_READS\n"
        "mov %r8, 16(%rsp)\n mov %r9, 24(%rsp)\n mov %r10, 32(%rsp)\n mov %r11, 40(%rsp)\n"
        "mov %rbx, %rdi\n call *%r12\n"
        "mov %rbx, %rdi\n call *%r13\n"
        "MEASURE_READS\n"

        "sub 16(%rsp), %r8\n sub 24(%rsp), %r9\n sub 32(%rsp), %r10\n sub 40(%rsp), %r11\n"
        "lea -32(%rbp), %rsp\n pop %rdx\n"
        "mov %r8, (%rdx)\n mov %r9, 8(%rdx)\n mov %r10, 16(%rdx)\n mov %r11, 24(%rdx)\n"
        "pop %r13\n pop %r12\n pop %rbx\n pop %rbp\n .cfi_def_cfa %rsp, 8\n"
        "ret\n .cfi_endproc\n .size \\name, . - \\name\n"
        ".endr\n"

        "MEASURE_FUNCTION measure_nothing\n"
        "ret\n .cfi_endproc\n .size measure_nothing, . - measure_nothing\n"
        ".popsection");
/* clang-format on */

static struct calls calls_of(const papi_rdpmc_task_t *task, uint32_t copies)
{
    return (struct calls){task->prepare ? task->prepare : measure_nothing,
                          copies > 0 ? task->run : measure_nothing,
                          copies > 1 ? task->run : measure_nothing, task->argument};
}

int measure_window_direct(papi_rdpmc_reader_t *reader, const papi_rdpmc_task_t *task,
                          uint32_t copies, long long counts[PAPI_RDPMC_EVENTS_MAX])
{
    static direct_code *const code[COPY_COUNTS] = {measure_direct_0, measure_direct_1,
                                                   measure_direct_2};
    const struct calls calls = calls_of(task, copies);
    uint64_t differences[PAPI_RDPMC_EVENTS_MAX];
    uint32_t ecx[PAPI_RDPMC_EVENTS_MAX];
    int status = PAPI_OK;

    /* A lane without an event of its own reads the first one's counter. */
    for (uint32_t i = 0; i < PAPI_RDPMC_EVENTS_MAX; i++) {
        if (i >= reader->events && i > 0)
            ecx[i] = ecx[0];
        else if (papi_rdpmc_arm_event(reader, i, &ecx[i]) != PAPI_OK)
            return PAPI_ECLOST;
    }
    code[copies](&calls, ecx, differences);
    for (uint32_t i = 0; i < reader->events; i++)
        status |= papi_rdpmc_check_event(reader, i, differences[i], &counts[i]);
    return status;
}

int measure_window_locked(papi_rdpmc_reader_t *reader, const papi_rdpmc_task_t *task,
                          uint32_t copies, long long counts[PAPI_RDPMC_EVENTS_MAX])
{
    long long start[PAPI_RDPMC_EVENTS_MAX] = {0}, stop[PAPI_RDPMC_EVENTS_MAX] = {0};
    struct calls calls = calls_of(task, copies);

    /* The compiler must not know the targets, or each number of copies might get other code. */
    __asm__ __volatile__("" : "+r"(calls.first), "+r"(calls.second), "+r"(calls.argument));
    calls.prepare(calls.argument);
    papi_rdpmc_fence(PAPI_RDPMC_FENCE_MFENCE);
    if (papi_rdpmc_read(reader, start) != PAPI_OK)
        return PAPI_ECLOST;
    calls.first(calls.argument);
    calls.second(calls.argument);
    if (papi_rdpmc_read(reader, stop) != PAPI_OK)
        return PAPI_ECLOST;
    for (uint32_t i = 0; i < reader->events; i++)
        counts[i] = stop[i] - start[i];
    return PAPI_OK;
}
