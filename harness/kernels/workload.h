/* A kernel with its memory, and the two steps that a method's window inlines. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include "papi_component/events/error.h"
#include "table.h"
#include "user_code.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Makes the compiler load a value now, rather than inside the window. */
#define IN_REGISTER(value) __asm__ volatile("" : "+r"(value))

struct workload {
    enum kernel_id id;
    uint8_t *base;
    uint64_t bytes, mapped_bytes;
    user_function *user_kernel, *user_prepare, *user_empty; /* the last may be NULL */
    uint64_t user_bytes; /* their second argument: `bytes`, or its address */
    uint32_t line_shift; /* of `base` from the start of its page */
};

/* `code` is that of KERNEL_USER, whose workload must then stay where it is. */
int workload_create(struct workload *workload, enum kernel_id id, uint64_t bytes,
                    const struct cache *l1d, const struct user_code *code,
                    struct rdpmc_error *error);
/* For a kernel with `any_set`. Without memory, it only notes the shift. */
void workload_move(struct workload *workload, uint32_t line_shift, const struct cache *l1d);
void workload_destroy(struct workload *workload);

/* All that a copy needs, so that nothing is fetched from memory once the cache is prepared. */
struct prepared {
    uint8_t *base;
    uint64_t bytes;
    user_function *user_kernel;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): asm takes a bare string */
#define KERNEL_ASM(code)                                                                           \
    __asm__ volatile(code                                                                          \
                     : [base] "+r"(state->base), [bytes] "+r"(state->bytes)                        \
                     :                                                                             \
                     : "rax", "rdx", "rsi", "xmm15", "cc", "memory")
/* NOLINTEND(bugprone-macro-parentheses) */

/* mfence: flushes and stores must have finished before the window opens. */
#define PREPARE_CASE(name, unused)                                                                 \
    if (id == KERNEL_##name)                                                                       \
        KERNEL_ASM(name##_PREPARE "mfence\n");

ALWAYS_INLINE void workload_prepare(const struct workload *workload, enum kernel_id id,
                                    struct prepared *state)
{
    *state = (struct prepared){workload->base,
                               id == KERNEL_USER ? workload->user_bytes : workload->bytes,
                               workload->user_kernel};
    EACH_ASSEMBLY_KERNEL(PREPARE_CASE, )
    if (id == KERNEL_USER) {
        IN_REGISTER(state->user_kernel);
        workload->user_prepare(state->base, state->bytes);
        KERNEL_ASM("mfence\n");
    }
}

/* One statement with the same operands for 0, 1 and 2 copies: the code around it stays the same. */
#define COPIES_CASE(name, copies)                                                                  \
    if (id == KERNEL_##name)                                                                       \
        KERNEL_ASM(".rept " #copies "\n" name##_COPY ".endr\n");

#define USER_COPY(base, bytes, kernel)                                                             \
    "mov " base ", %%rdi\n mov " bytes ", %%rsi\n call *" kernel "\n"
/* What a function may overwrite, besides RAX, RCX, RDX, RSI and RDI. */
#define CALL_CLOBBERS                                                                              \
    "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",      \
        "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory"

/* The stack is aligned and has no red zone in use, because workload_prepare made a call. */
#define USER_COPIES(copies)                                                                        \
    __asm__ volatile(".rept " #copies "\n" USER_COPY("%0", "%1", "%2") ".endr\n"                   \
                     :                                                                             \
                     : "r"(state->base), "r"(state->bytes), "r"(state->user_kernel)                \
                     : "rax", "rcx", "rdx", "rsi", "rdi", CALL_CLOBBERS)

#define RUN_COPIES(count)                                                                          \
    if (copies == (count)) {                                                                       \
        EACH_ASSEMBLY_KERNEL(COPIES_CASE, count)                                                   \
        if (id == KERNEL_USER)                                                                     \
            USER_COPIES(count);                                                                    \
    }

/* `id` and `copies` must be constants. */
ALWAYS_INLINE void workload_run(struct prepared *state, enum kernel_id id, uint32_t copies)
{
    RUN_COPIES(0)
    RUN_COPIES(1)
    RUN_COPIES(2)
}

#endif
