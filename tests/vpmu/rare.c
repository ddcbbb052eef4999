/* Instructions other than AVX-512's that Valgrind refuses. The cases whose names start with
 * "result" hold natively too. */
#include <setjmp.h>
#include <signal.h>
#include <string.h>

#include "counted.h"

#define FLAG_CARRY 0x01
#define FLAG_ZERO 0x40
#define STATUS_ORDER 0x4500 /* x87's C3, C2 and C0 */
#define STATUS_LESS 0x0100
#define STATUS_EQUAL 0x4000
#define STATUS_TOP 0x3800

struct registers {
    uint64_t rax, rbx, rcx, rsi, rdi, flags;
};

#define RUN(code, ...)                                                                             \
    ({                                                                                             \
        struct registers r_ = {__VA_ARGS__};                                                       \
        __asm__ volatile("sub $128, %%rsp\n" code "\npushf; pop %5; add $128, %%rsp"               \
                         : "+a"(r_.rax), "+b"(r_.rbx), "+c"(r_.rcx), "+S"(r_.rsi), "+D"(r_.rdi),   \
                           "=d"(r_.flags)                                                          \
                         :                                                                         \
                         : "cc", "memory");                                                        \
        r_;                                                                                        \
    })
#define AT(pointer) ((uint64_t)(pointer))

static void results_of_lea_and_xlat(void)
{
    static const char table[256] = {[200] = 77};

    EXPECT_EQUAL(RUN("lea 3(%%rbx, %%rcx, 4), %%ax", .rax = 0x5550000, .rbx = 0xfffe, .rcx = 2).rax,
                 0x5550009);
    EXPECT_EQUAL(RUN("xlat", .rax = 0x1100 + 200, .rbx = AT(table)).rax, 0x1100 + 77);
}

/* At level 3 it pushes RBP, two pointers from the outer frame, and its own frame's. */
static void results_of_enter(void)
{
    const uint64_t outer[3] = {11, 22};
    const struct registers r =
        RUN("push %%rbp; mov %%rdi, %%rbp; mov %%rsp, %%rax; enter $40, $3; sub %%rsp, %%rax\n"
            "mov -8(%%rbp), %%rbx; mov -16(%%rbp), %%rcx; mov -24(%%rbp), %%rsi; sub %%rbp, %%rsi\n"
            "leave; sub %%rbp, %%rdi; pop %%rbp",
            .rdi = AT(&outer[2]));

    EXPECT_EQUAL(r.rax, 4 * 8 + 40);
    EXPECT(r.rbx == 22 && r.rcx == 11 && r.rsi == 0 && r.rdi == 0);
}

static void results_of_string_instructions(void)
{
    static const char one[] = "abcdefgh", two[] = "bcddefgh";
    char copy[8] = "";
    struct registers r = RUN("repne cmpsb", .rax = 5, .rcx = 8, .rsi = AT(one), .rdi = AT(two));

    EXPECT(r.rcx == 4 && r.rsi == AT(one + 4) && r.rdi == AT(two + 4) && r.flags & FLAG_ZERO &&
           r.rax == 5);
    r = RUN("repne cmpsw", .rcx = 2, .rsi = AT(one), .rdi = AT(two));
    EXPECT(r.rcx == 0 && r.rsi == AT(one + 4) &&
           (r.flags & (FLAG_ZERO | FLAG_CARRY)) == FLAG_CARRY);
    r = RUN("std; cmpsl; cld", .rcx = 9, .rsi = AT(one + 4), .rdi = AT(two + 4));
    EXPECT(r.rcx == 9 && r.rsi == AT(one) && r.rdi == AT(two) && r.flags & FLAG_ZERO);
    r = RUN("rep lodsb", .rax = 0x100, .rcx = 3, .rsi = AT(one));
    EXPECT(r.rax == 0x100 + 'c' && r.rcx == 0 && r.rsi == AT(one + 3));
    RUN("repne movsw; mov $2, %%ecx; repne stosb", .rax = '!', .rcx = 2, .rsi = AT(one),
        .rdi = AT(copy));
    EXPECT(!strcmp(copy, "abcd!!"));
}

static void results_of_x87(void)
{
    static const uint8_t minus_1234[10] = {0x34, 0x12, [9] = 0x80};
    const double number = -1233.6;
    const int32_t integers[] = {-1234, 0};
    uint8_t decimal[10];

    RUN("fldl (%%rsi); fbstp (%%rdi)", .rsi = AT(&number), .rdi = AT(decimal));
    EXPECT(!memcmp(decimal, minus_1234, sizeof decimal));

    const struct registers r =
        RUN("fbld (%%rsi); fnop; ftst; fnstsw %%ax; mov %%eax, %%ebx; ficoms (%%rdi); fnstsw %%ax\n"
            "mov %%eax, %%ecx; ficompl 4(%%rdi); fnstsw %%ax",
            .rsi = AT(minus_1234), .rdi = AT(integers));
    EXPECT_EQUAL(r.rbx & STATUS_ORDER, STATUS_LESS);
    EXPECT_EQUAL(r.rcx & STATUS_ORDER, STATUS_EQUAL);
    EXPECT_EQUAL(r.rax & (STATUS_ORDER | STATUS_TOP), STATUS_LESS);
}

static sigjmp_buf after_signal;

static void on_signal(int number)
{
    siglongjmp(after_signal, number);
}

static void results_of_code_that_replaces_a_refused_instruction(void)
{
    static const uint8_t invalid = 0x06, returns_7[] = {0xb8, 7, 0, 0, 0, 0xc3};
    static volatile int signals;
    void *code = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    signal(SIGILL, on_signal);
    memcpy(code, &invalid, sizeof invalid);
    if (sigsetjmp(after_signal, 1)) {
        EXPECT_EQUAL(++signals, 1);
        memcpy(code, returns_7, sizeof returns_7);
    }
    EXPECT_EQUAL(((int (*)(void))code)(), 7);
    EXPECT_EQUAL(signals, 1);
}

static void they_count_their_accesses(void)
{
    prepare();
    EXPECT_MIX("lea (%%rsi), %%ax; mov %%rsi, %%rbx; xlat", 3, 1, 0);
    EXPECT_MIX("fbld (%%rsi); ficoml (%%rsi); fbstp 64(%%rsi)", 3, 2, 1);
    EXPECT_MIX("stmxcsr (%%rsi); ldmxcsr (%%rsi); cmpsq", 3, 3, 1);
    EXPECT_MIX("mov $5, %%ecx; rep lodsq", 2, 5, 0);
    /* The buffer is zeros from its second byte on, so the first round finds them equal. */
    EXPECT_MIX("add $512, %%rsi; add $1024, %%rdi; mov $5, %%ecx; repne cmpsb", 4, 2, 0);
}

static void clflushopt_evicts_and_clwb_keeps(void)
{
    needs_host_flag("clflushopt");
    prepare();
    EXPECT_MIX("clflushopt (%%rsi)", 1, 0, 0);
    EXPECT_EQUAL(COUNT_AFTER(L3_MISS, LOAD(20) EACH("clflushopt (%%rbx)", 10, 128), LOAD(20)), 10);
    needs_host_flag("clwb");
    EXPECT_MIX("clwb (%%rsi)", 1, 0, 0);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, STORE(20) EACH("clwb (%%rbx)", 20, 64), LOAD(20)), 0);
}

const struct guest_case guest_cases[] = {
    CASE(results_of_lea_and_xlat, ""),
    CASE(results_of_enter, ""),
    CASE(results_of_string_instructions, ""),
    CASE(results_of_x87, ""),
    CASE(results_of_code_that_replaces_a_refused_instruction, ""),
    CASE(they_count_their_accesses, ""),
    CASE(clflushopt_evicts_and_clwb_keeps, ""),
    {0},
};
