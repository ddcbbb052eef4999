/* Floating-point results that Valgrind by itself gets wrong. The cases whose names start with
 * "result" hold natively too. */
#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "counted.h"

#define MXCSR_UPWARD 0x4000
#define MXCSR_MASKS_DIVISION 0x200
#define MXCSR_FLUSHES_TO_ZERO 0x8000
#define MXCSR_DENORMALS_ARE_ZERO 0x40
#define X87_CONTROL_DEFAULT 0x37f
#define X87_DIVISION 0x4 /* in the control and the status word */
#define X87_PENDING 0x8080
#define ALL_BITS 0xfedcba9876543211 /* no double holds it */

/* Valgrind by itself always rounds to nearest. */
static void results_follow_the_rounding_mode(void)
{
    volatile double one = 1, three = 3, below, above;

    below = one / three;
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | MXCSR_UPWARD);
    above = one / three;
    EXPECT(above > below);
}

static volatile int traps;

static void mask_and_resume(int number, siginfo_t *information, void *context)
{
    fpregset_t saved = ((ucontext_t *)context)->uc_mcontext.fpregs;

    EXPECT(number == SIGFPE && information->si_code == FPE_FLTDIV && !traps++);
    saved->mxcsr |= MXCSR_MASKS_DIVISION;
}

static void results_of_an_unmasked_exception(void)
{
    volatile double zero = 0, quotient;

    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = mask_and_resume, .sa_flags = SA_SIGINFO},
              NULL);
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() & ~MXCSR_MASKS_DIVISION);
    quotient = 1 / zero;
    EXPECT(traps == 1 && quotient == __builtin_inf());
}

/* A program that is linked with -Ofast sets both bits as it starts. */
static void results_are_flushed_to_zero(void)
{
    volatile double least = DBL_MIN, denormal = least / 2, result;
    const uint32_t usual = __builtin_ia32_stmxcsr();

    __builtin_ia32_ldmxcsr(usual | MXCSR_FLUSHES_TO_ZERO);
    result = least / 2;
    EXPECT(result == 0 && denormal > 0);
    __builtin_ia32_ldmxcsr(usual | MXCSR_DENORMALS_ARE_ZERO);
    result = denormal * 2;
    EXPECT(result == 0);
}

static void results_raise_their_flags(void)
{
    volatile double zero = 0, quotient;
    volatile long double most = LDBL_MAX;

    feclearexcept(FE_ALL_EXCEPT);
    quotient = 1 / zero;
    EXPECT(quotient > 0 && fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO);
    most *= 2;
    EXPECT_EQUAL(fetestexcept(FE_ALL_EXCEPT), FE_DIVBYZERO | FE_OVERFLOW | FE_INEXACT);
    EXPECT(most > LDBL_MAX);
}

static int mantissa_bits(void)
{
    volatile long double step = 1;
    int bits = 0;

    for (; 1 + step != 1; bits++)
        step /= 2;
    return bits;
}

static void results_of_long_double(void)
{
    char text[32];

    EXPECT_EQUAL(mantissa_bits(), LDBL_MANT_DIG);
    snprintf(text, sizeof text, "%.18Lg", strtold("1.23456789012345678e4000", NULL) * 2);
    EXPECT(!strcmp(text, "2.46913578024691356e+4000"));
}

static uint16_t control_word(void)
{
    uint16_t control;

    __asm__ volatile("fnstcw %0" : "=m"(control));
    return control;
}

static void *round_own_way(void *mode)
{
    EXPECT_EQUAL(fegetround(), FE_TOWARDZERO);
    fesetround(*(int *)mode);
    for (int i = 0; i < 100; i++) {
        volatile long double tiny = LDBL_MIN;

        sched_yield();
        EXPECT_EQUAL(1 + tiny > 1, *(int *)mode == FE_UPWARD);
    }
    return NULL;
}

static void results_of_x87_in_threads(void)
{
    int modes[] = {FE_UPWARD, FE_DOWNWARD};
    pthread_t other;

    fesetround(FE_TOWARDZERO);
    pthread_create(&other, NULL, round_own_way, &modes[0]);
    round_own_way(&modes[1]);
    pthread_join(other, NULL);
}

static void use_x87(int number)
{
    (void)number;
    EXPECT(control_word() == X87_CONTROL_DEFAULT && mantissa_bits() == LDBL_MANT_DIG);
    traps++;
}

/* The value stays in a register while `load` and `store` have ten signals between them. */
#define ACROSS_SIGNALS(load, store)                                                                \
    ({                                                                                             \
        uint64_t value_ = ALL_BITS;                                                                \
        __asm__ volatile(load "; movq $0, %0; movl $0, %1\n"                                       \
                              "1: cmpl $10, %1; jl 1b\n" store " %0; emms"                         \
                         : "+m"(value_), "+m"(traps)                                               \
                         :                                                                         \
                         : "cc");                                                                  \
        value_;                                                                                    \
    })

static void results_of_x87_and_mmx_survive_signals(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = use_x87}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{.tv_usec = 2000}, {.tv_usec = 2000}}, NULL);
    fesetround(FE_UPWARD);
    EXPECT_EQUAL(ACROSS_SIGNALS("fildq %0", "fistpq"), ALL_BITS);
    EXPECT_EQUAL(ACROSS_SIGNALS("movq %0, %%mm3", "movq %%mm3,"), ALL_BITS);
    EXPECT_EQUAL(fegetround(), FE_UPWARD);
}

static void unprotect(int number, siginfo_t *information, void *context)
{
    const struct _libc_fpxreg *top = ((ucontext_t *)context)->uc_mcontext.fpregs->_st;

    EXPECT(!memcmp(top, &(long double){(int64_t)ALL_BITS}, 10));
    use_x87(number);
    mprotect(information->si_addr, PAGE_BYTES, PROT_READ | PROT_WRITE);
}

static void results_of_x87_survive_a_fault(void)
{
    uint64_t *page = mmap(NULL, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = unprotect, .sa_flags = SA_SIGINFO},
              NULL);
    fesetround(FE_UPWARD);
    __asm__ volatile("fildq %1; fistpq %0" : "=m"(*page) : "m"((uint64_t){ALL_BITS}));
    EXPECT(traps == 1 && *page == ALL_BITS && fegetround() == FE_UPWARD);

    /* Now it is not x87 that faults, and in another block. The first round translates both. */
    for (volatile int round = 0; round < 3; round++) {
        uint64_t value = ALL_BITS;

        mprotect(page, PAGE_BYTES, PROT_NONE);
        __asm__ volatile("fildq %1; jmp 1f; 1: movq $0, %0; fistpq %1" : "=m"(*page), "+m"(value));
        EXPECT(traps == 2 + round && value == ALL_BITS && fegetround() == FE_UPWARD);
    }
}

static void clear_and_resume(int number, siginfo_t *information, void *context)
{
    fpregset_t saved = ((ucontext_t *)context)->uc_mcontext.fpregs;

    EXPECT(number == SIGFPE && information->si_code == FPE_FLTDIV && !traps++);
    saved->swd &= ~(X87_DIVISION | X87_PENDING);
    saved->cwd |= X87_DIVISION;
}

static void results_of_an_unmasked_exception_of_x87(void)
{
    const uint16_t unmasked = X87_CONTROL_DEFAULT & ~X87_DIVISION;

    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = clear_and_resume, .sa_flags = SA_SIGINFO},
              NULL);
    __asm__ volatile("fldcw %0; fld1; fdivs %1; fwait"
                     :
                     : "m"(unmasked), "m"((float){0})
                     : "memory");
    EXPECT(traps == 1 && control_word() == X87_CONTROL_DEFAULT);
    __asm__ volatile("fninit");
}

/* The area's first register is the top of x87's stack, or mm0. */
#define ACROSS_SAVE(load, save, restore, store)                                                    \
    do {                                                                                           \
        _Alignas(64) uint64_t area_[128] = {0};                                                    \
        uint64_t value_ = ALL_BITS;                                                                \
        __asm__ volatile(load "; movq $0, %0;" save " %1; fninit; pxor %%mm0, %%mm0;" restore      \
                              " %1;" store " %0; emms"                                             \
                         : "+m"(value_), "+m"(area_)                                               \
                         : "a"(1), "d"(0));                                                        \
        EXPECT(value_ == ALL_BITS && area_[4]);                                                    \
    } while (0)

static void results_of_x87_and_mmx_survive_a_save(void)
{
    ACROSS_SAVE("fildq %0", "fxsave", "fxrstor", "fistpq");
    ACROSS_SAVE("movq %0, %%mm0", "fxsave", "fxrstor", "movq %%mm0,");
    needs_host_flag("avx");
    ACROSS_SAVE("fildq %0", "xsave", "xrstor", "fistpq");
    EXPECT_EQUAL(mantissa_bits(), LDBL_MANT_DIG);
}

static void x87_counts_its_accesses(void)
{
    prepare();
    EXPECT_MIX("fldt (%%rsi); fmull 16(%%rsi); fld %%st; faddp; fwait; fstpt 32(%%rsi)", 6, 2, 1);
    EXPECT_EQUAL(COUNT(SPLIT_LOADS, "fldt 54(%%rsi); fldt 55(%%rsi); fcompp"), 1);
    EXPECT_EQUAL(COUNT(SPLIT_STORES, "fldz; fsts 60(%%rsi); fstpl 60(%%rsi)"), 1);
}

const struct guest_case guest_cases[] = {
    CASE(results_follow_the_rounding_mode, ""),
    CASE(results_of_an_unmasked_exception, ""),
    CASE(results_are_flushed_to_zero, ""),
    CASE(results_raise_their_flags, ""),
    CASE(results_of_long_double, ""),
    CASE(results_of_x87_in_threads, ""),
    CASE(results_of_x87_and_mmx_survive_signals, ""),
    CASE(results_of_x87_survive_a_fault, ""),
    CASE(results_of_an_unmasked_exception_of_x87, ""),
    CASE(results_of_x87_and_mmx_survive_a_save, ""),
    CASE(x87_counts_its_accesses, ""),
    {0},
};
