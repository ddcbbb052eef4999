/* AVX-512's registers and MXCSR belong to the thread. The cases hold natively too. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "guest.h"

#define MXCSR_DEFAULT 0x1f80
#define MXCSR_FLUSHES 0x9fc0 /* as -Ofast leaves it */
#define MXCSR_INEXACT 0x20
#define AREA_BYTES 4096

struct state {
    uint64_t vectors[32][8], masks[8];
    uint64_t mxcsr;
};

#define ALL_ZMM(line)                                                                              \
    ".irp "                                                                                        \
    "r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,"        \
    "31\n" line "\n.endr\n"
#define ALL_MASKS(line) ".irp r,0,1,2,3,4,5,6,7\n" line "\n.endr\n"
#define LOAD_FROM(base)                                                                            \
    ALL_ZMM("vmovdqu64 64*\\r(" base "), %%zmm\\r")                                                \
    ALL_MASKS("kmovq 2048+8*\\r(" base "), %%k\\r") "ldmxcsr 2112(" base ")\n"
#define STORE_TO(base)                                                                             \
    ALL_ZMM("vmovdqu64 %%zmm\\r, 64*\\r(" base ")")                                                \
    ALL_MASKS("kmovq %%k\\r, 2048+8*\\r(" base ")") "stmxcsr 2112(" base ")\n"
#define OTHER LOAD_FROM("%[other]")
#define COMPONENTS(mask) "mov $" #mask ", %%eax; xor %%edx, %%edx\n"
#define SYSCALL(number) "mov $" #number ", %%eax; syscall\n"

/* Runs the code on the state `before`. RDI and RSI are as given; gives the state and RAX after. */
#define AROUND(before, code, after, rdi, rsi)                                                      \
    ({                                                                                             \
        uint64_t rax_;                                                                             \
        __asm__ volatile(LOAD_FROM("%[in]") code "\n" STORE_TO("%[out]") "vzeroupper"              \
                         : "=&a"(rax_)                                                             \
                         : [in] "r"(before), [out] "r"(after), [other] "r"(&other), "D"(rdi),      \
                           "S"(rsi)                                                                \
                         : "rcx", "rdx", "r11", "cc", "memory", "xmm0", "xmm1", "xmm2", "xmm3",    \
                           "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",       \
                           "xmm12", "xmm13", "xmm14", "xmm15");                                    \
        rax_;                                                                                      \
    })
#define EXPECT_SAME(one, another) EXPECT(!memcmp(&(one), &(another), sizeof(one)))

static struct state own, other, found;
static _Alignas(64) char areas[2][AREA_BYTES];

static void fill(struct state *state, uint64_t seed, uint32_t mxcsr)
{
    for (size_t i = 0; i < sizeof state->vectors / sizeof(uint64_t); i++)
        state->vectors[i / 8][i % 8] = state->masks[i % 8] = seed * 0x9e3779b97f4a7c15 + i;
    state->mxcsr = mxcsr;
}

static void begin(void)
{
    needs_host_flag("avx512bw");
    fill(&own, 1, MXCSR_FLUSHES);
    fill(&other, 2, MXCSR_DEFAULT | MXCSR_INEXACT);
}

static void *yield_often(void *state)
{
    struct state after = {0};

    for (int i = 0; i < 200; i++) {
        AROUND(state, SYSCALL(24) "mov $150000, %%ecx; 1: dec %%ecx; jnz 1b", &after, 0, 0);
        EXPECT_SAME(after, *(struct state *)state);
    }
    return NULL;
}

static void each_thread_has_its_own(void)
{
    pthread_t thread;

    begin();
    pin();
    EXPECT(!pthread_create(&thread, NULL, yield_often, &other));
    yield_often(&own);
    pthread_join(thread, NULL);
}

static void a_child_of_fork_gets_a_copy(void)
{
    begin();

    const int child = (int)AROUND(&own, SYSCALL(57), &found, 0, 0);
    EXPECT_SAME(found, own);
    if (child)
        EXPECT_EQUAL(wait_for(child), 0);
}

static volatile uint32_t handlers_mxcsr;

static void overwrite_all(int number)
{
    struct state after;

    (void)number;
    __asm__ volatile("stmxcsr %0" : "=m"(handlers_mxcsr));
    AROUND(&other, "", &after, 0, 0);
}

static void a_signal_handler_leaves_them_as_they_were(void)
{
    begin();
    signal(SIGUSR1, overwrite_all);
    AROUND(&own, SYSCALL(62), &found, (uint64_t)getpid(), SIGUSR1);
    EXPECT_EQUAL(handlers_mxcsr, MXCSR_DEFAULT);
    EXPECT_SAME(found, own);
}

static char *guarded;
static volatile int faults;

static void allow_and_resume(int number, siginfo_t *information, void *context)
{
    (void)context;
    faults += information->si_addr == guarded + PAGE_BYTES;
    overwrite_all(number);
    mprotect(guarded, 2 * PAGE_BYTES, PROT_READ | PROT_WRITE);
}

/* The division is inexact, and nothing but MXCSR shows it. */
static void an_instruction_resumes_after_its_fault(void)
{
    begin();
    guarded = allocate(2 * PAGE_BYTES);
    own.vectors[30][0] = 0x3ff0000000000000, own.vectors[31][0] = 0x4008000000000000;
    own.vectors[29][0] = 0x3fd5555555555555, own.vectors[29][1] = own.vectors[30][1];
    memset(&own.vectors[29][2], 0, 6 * sizeof(uint64_t));
    mprotect(guarded + PAGE_BYTES, PAGE_BYTES, PROT_NONE);
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_sigaction = allow_and_resume, .sa_flags = SA_SIGINFO}, NULL);
    AROUND(&own, "vdivsd %%xmm31, %%xmm30, %%xmm29; vmovdqu64 %%zmm5, (%%rdi)", &found,
           guarded + PAGE_BYTES, 0);
    EXPECT_EQUAL(faults, 1);
    EXPECT(!memcmp(guarded + PAGE_BYTES, own.vectors[5], sizeof own.vectors[5]));
    own.mxcsr |= MXCSR_INEXACT;
    EXPECT_SAME(found, own);
}

#define ROUND_TRIP(save, mask) COMPONENTS(mask) save " (%%rdi)\n" OTHER "xrstor (%%rdi)"

static void xrstor_brings_back_what_xsave_saved(void)
{
    begin();
    AROUND(&own, ROUND_TRIP("xsave", 0xee), &found, areas[0], 0);
    EXPECT_SAME(found, own);
    AROUND(&own, "xor %%ecx, %%ecx; xgetbv; xsave64 (%%rdi)\n" OTHER "xrstor64 (%%rdi)", &found,
           areas[1], 0);
    EXPECT_SAME(found, own);
    AROUND(&own, ROUND_TRIP("xsaveopt", 0xe6), &found, areas[0], 0);
    EXPECT_SAME(found, own);
    AROUND(&own, ROUND_TRIP("xsavec", 0xe6), &found, areas[0], 0);
    EXPECT_SAME(found, own);
}

static void xrstor_restores_only_the_components_asked_for(void)
{
    struct state expected;

    begin();
    AROUND(&own, ROUND_TRIP("xsave", 0x20), &found, areas[0], 0);
    expected = other;
    memcpy(expected.masks, own.masks, sizeof own.masks);
    EXPECT_SAME(found, expected);

    AROUND(&own, "fxsave (%%rdi)\n" OTHER "fxrstor (%%rdi)", &found, areas[1], 0);
    expected = other;
    expected.mxcsr = own.mxcsr;
    for (size_t i = 0; i < 16; i++)
        memcpy(expected.vectors[i], own.vectors[i], 16);
    EXPECT_SAME(found, expected);
}

static void a_cleared_header_gives_the_initial_state(void)
{
    const struct state initial = {.mxcsr = MXCSR_FLUSHES};

    begin();
    AROUND(&own, COMPONENTS(0xe6) "xsave (%%rdi); movq $0, 512(%%rdi); xrstor (%%rdi)", &found,
           areas[0], 0);
    EXPECT_SAME(found, initial);
}

static void restore_a_copy(bool saves_again)
{
    begin();
    AROUND(&own, COMPONENTS(0xe6) "xsave (%%rdi)", &found, areas[0], 0);
    memcpy(areas[1], areas[0], AREA_BYTES);
    if (saves_again)
        AROUND(&other, COMPONENTS(0xe6) "xsave (%%rdi)", &found, areas[0], 0);
    AROUND(&other, COMPONENTS(0xe6) "xrstor (%%rdi)", &found, areas[1], 0);
    EXPECT_SAME(found, own);
}

static void an_area_may_be_copied(void)
{
    restore_a_copy(false);
}

static void copy_of_an_overwritten_area(void)
{
    restore_a_copy(true);
}

/* The function runs before and after the first AVX-512 instruction of the process. */
static __attribute__((noinline)) void clear_by_vex(void)
{
    __asm__ volatile("vmovaps %xmm1, %xmm1; movaps %xmm2, %xmm2");
}

static void code_that_ran_earlier_clears_upper_halves_too(void)
{
    begin();
    clear_by_vex();
    AROUND(&own, "sub $128, %%rsp; call *%%rdi; add $128, %%rsp", &found, clear_by_vex, 0);
    memset(&own.vectors[1][2], 0, 6 * sizeof(uint64_t));
    EXPECT_SAME(found, own);
}

const struct guest_case guest_cases[] = {
    CASE(each_thread_has_its_own, ""),
    CASE(a_child_of_fork_gets_a_copy, ""),
    CASE(a_signal_handler_leaves_them_as_they_were, ""),
    CASE(an_instruction_resumes_after_its_fault, ""),
    CASE(xrstor_brings_back_what_xsave_saved, ""),
    CASE(xrstor_restores_only_the_components_asked_for, ""),
    CASE(a_cleared_header_gives_the_initial_state, ""),
    CASE(an_area_may_be_copied, ""),
    CASE(code_that_ran_earlier_clears_upper_halves_too, ""),
    CASE(copy_of_an_overwritten_area, NULL),
    {0},
};
