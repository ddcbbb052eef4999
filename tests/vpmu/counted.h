/* Counts a piece of assembly, for the test programs that run on the virtual PMU. */
#ifndef COUNTED_H
#define COUNTED_H

#include <sys/mman.h>
#include <unistd.h>

#include "guest.h"

#define KIB 1024

static __attribute__((used)) char *buffer;
static __attribute__((unused)) int rounds = 2;

/* Runs `before`, then counts `code`; neither touches other memory than it names. Both may use RSI
 * and RDI (the buffer at first), RBX, R8 to R11, vector registers 0 to 2 and, below the red zone,
 * the stack. The three instructions of the bracket are taken off. It runs `rounds` times, so that
 * its code is in the L1I. */
#define COUNT_ATTR(attr, before, code)                                                             \
    ({                                                                                             \
        const int fd_ = open_attr(attr, -1);                                                       \
        user_page *page_ = map_page(fd_);                                                          \
        uint32_t count_ = 0;                                                                       \
        for (volatile int round_ = 0; round_ < rounds; round_++)                                   \
            __asm__ volatile("sub $128, %%rsp; mov %1, %%rsi; mov %1, %%rdi\n" before "\n"         \
                             "mov %2, %%ecx; rdpmc; mov %%eax, %%r12d\n" code "\n"                 \
                             "mov %2, %%ecx; rdpmc; sub %%r12d, %%eax; add $128, %%rsp"            \
                             : "=&a"(count_)                                                       \
                             : "r"(buffer), "r"(page_->index - 1)                                  \
                             : "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", \
                               "xmm0", "xmm1", "xmm2", "cc", "memory");                            \
        munmap((void *)page_, PAGE_BYTES);                                                         \
        close(fd_);                                                                                \
        (int64_t) count_ - ((attr).config == INSTRUCTIONS ? 3 : 0);                                \
    })
#define COUNT_AFTER(event, before, code) COUNT_ATTR(raw_attr(event), before, code)
#define COUNT(event, code) COUNT_AFTER(event, "", code)

#define EXPECT_MIX(code, instructions, loads, stores)                                              \
    do {                                                                                           \
        EXPECT_EQUAL(COUNT(INSTRUCTIONS, code), instructions);                                     \
        EXPECT_EQUAL(COUNT(LOADS, code), loads);                                                   \
        EXPECT_EQUAL(COUNT(STORES, code), stores);                                                 \
    } while (0)

/* Applies an instruction to `lines` addresses, `stride` apart, with the address in RBX. */
#define EACH(instruction, lines, stride)                                                           \
    "mov %%rsi, %%rbx; mov $" #lines ", %%r8\n"                                                    \
    "1: " instruction "; add $" #stride ", %%rbx; dec %%r8; jnz 1b\n"
#define LOAD(lines) EACH("mov (%%rbx), %%r9", lines, 64)
#define STORE(lines) EACH("mov %%r9, (%%rbx)", lines, 64)
#define FLUSH(lines) EACH("clflush (%%rbx)", lines, 64)

/* By the unit mask's bits: scalar, 128-bit and 256-bit; each of doubles, then of singles. */
#define EXPECT_FLOPS(code, ...)                                                                    \
    for (int bit = 0; bit < 6; bit++)                                                              \
    EXPECT_EQUAL(COUNT(FP_ARITH | 0x100 << bit, code), ((const int[6]){__VA_ARGS__})[bit])

static inline void prepare(void)
{
    buffer = allocate(16 * KIB * KIB);
}

#endif
