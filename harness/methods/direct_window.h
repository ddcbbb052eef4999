/* The reference's window: preparing the cache, both reads and the kernel between them are one
 * statement of assembly on named registers. No compiler can add an instruction to it. It fetches
 * its state before it prepares the cache, and stores the counts after its last fence. */
#ifndef DIRECT_WINDOW_H
#define DIRECT_WINDOW_H

#include "method.h"

struct direct_state {
    uint64_t ecx[PASS_EVENTS_MAX], start[PASS_EVENTS_MAX], stop[PASS_EVENTS_MAX];
};

/* False if an event is without a counter. */
bool direct_arm(papi_rdpmc_reader_t *reader, struct direct_state *state);
enum verdict direct_check(const papi_rdpmc_reader_t *reader, const struct direct_state *state,
                          int64_t *counts);

/* clang-format off */
#define DIRECT_FENCE                                                                               \
    ".if %c[lfence]\n" PAPI_RDPMC_ASM_LFENCE                                                       \
    ".elseif %c[mfence]\n" PAPI_RDPMC_ASM_MFENCE                                                   \
    ".elseif %c[cpuid]\n" PAPI_RDPMC_ASM_CPUID                                                     \
    ".endif\n"

/* One event: its ECX is in R14, and it leaves the two values in R15 and R8. */
#define DIRECT_ONE(copy, loses_ecx)                                                                \
    DIRECT_FENCE "mov %%r14d, %%ecx\n" PAPI_RDPMC_ASM_START("%%r15") DIRECT_FENCE                  \
    ".rept %c[copies]\n" copy ".endr\n"                                                            \
    DIRECT_FENCE ".if " loses_ecx "\n mov %%r14d, %%ecx\n .endif\n"                                \
    PAPI_RDPMC_ASM_READ "mov %%rax, %%r8\n" DIRECT_FENCE
#define DIRECT_STORE_ONE(state) "mov %%r15, %c[start](" state ")\n mov %%r8, %c[stop](" state ")\n"

/* Several: event i starts in XMM i and stops in XMM 1i. */
#define DIRECT_EACH(code) ".irp i, 0, 1, 2, 3\n .if \\i < %c[events]\n" code ".endif\n .endr\n"
#define DIRECT_READS(xmm) DIRECT_FENCE DIRECT_EACH(PAPI_RDPMC_ASM_LANE(xmm)) DIRECT_FENCE

#define DIRECT_CONSTANTS(event_count, copy_count, fence)                                           \
    [events] "i"(event_count), [copies] "i"(copy_count),                                           \
    [lfence] "i"((fence) == PAPI_RDPMC_FENCE_LFENCE),                                              \
    [mfence] "i"((fence) == PAPI_RDPMC_FENCE_MFENCE),                                              \
    [cpuid] "i"((fence) == PAPI_RDPMC_FENCE_CPUID),                                                \
    [start] "i"(offsetof(struct direct_state, start)),                                             \
    [stop] "i"(offsetof(struct direct_state, stop))

/* `prepare` and `copy` are a kernel's assembly, on the variables `address` and `size`. The last
 * three arguments are constants. */
/* NOLINTBEGIN(bugprone-macro-parentheses): asm takes a bare string */
#define DIRECT_WINDOW(direct, prepare, copy, address, size, event_count, copy_count, fence)        \
    __asm__ volatile(                                                                              \
        ".if %c[events] == 1\n"                                                                    \
            "mov (%[state]), %%r14\n"                                                              \
            prepare "mfence\n"                                                                     \
            DIRECT_ONE(copy, "%c[cpuid]")                                                          \
            DIRECT_STORE_ONE("%[state]")                                                           \
        ".else\n"                                                                                  \
            DIRECT_EACH("movq 8 * \\i(%[state]), %%xmm\\i\n movdqa %%xmm\\i, %%xmm1\\i\n")         \
            prepare "mfence\n"                                                                     \
            DIRECT_READS("%%xmm\\i")                                                               \
            ".rept %c[copies]\n" copy ".endr\n"                                                    \
            DIRECT_READS("%%xmm1\\i")                                                              \
            DIRECT_EACH("movq %%xmm\\i, %c[start] + 8 * \\i(%[state])\n"                           \
                        "movq %%xmm1\\i, %c[stop] + 8 * \\i(%[state])\n")                          \
        ".endif\n"                                                                                 \
        : [base] "+&r"(address), [bytes] "+&r"(size)                                               \
        : [state] "r"(direct), DIRECT_CONSTANTS(event_count, copy_count, fence)                    \
        : "rax", "rbx", "rcx", "rdx", "rsi", "r8", "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3",   \
          "xmm10", "xmm11", "xmm12", "xmm13", "xmm15", "cc", "memory")
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
