/* What AVX-512's instructions count. Each expected count follows from the assembly beside it. */
#include "counted.h"

#define K1 "%{%%k1%}"
#define MASK(bits) "mov $" #bits ", %%rax; kmovq %%rax, %%k1\n"
/* Lane N of zmm17 is N lines. Of the sixteen lanes of 32 bits, the last is -1 line. */
#define LINES_AS(suffix, shift)                                                                    \
    "mov $0x0706050403020100, %%rax; vmovq %%rax, %%xmm0\n" suffix " %%xmm0, %%zmm17; " shift      \
    " $6, %%zmm17, %%zmm17\n"
#define QWORD_LINES LINES_AS("vpmovsxbq", "vpsllq")
#define DWORD_LINES                                                                                \
    LINES_AS("mov $0xff0e0d0c0b0a0908, %%rax; vpinsrq $1, %%rax, %%xmm0, %%xmm0; vpmovsxbd",       \
             "vpslld")
#define PROBE(line) "mov " #line "*64(%%rsi), %%r9\n"

#define FLUSHED(before) FLUSH(128) "" before

/* On flushed lines. `fills` is how many lines it touches. */
#define EXPECT_ACCESSES(before, code, loads, stores, load_misses, fills)                           \
    do {                                                                                           \
        EXPECT_EQUAL(COUNT_AFTER(LOADS, before, code), loads);                                     \
        EXPECT_EQUAL(COUNT_AFTER(STORES, before, code), stores);                                   \
        EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FLUSHED(before), code), load_misses);                    \
        EXPECT_EQUAL(COUNT_AFTER(REPLACEMENT, FLUSHED(before), code), fills);                      \
    } while (0)

/* Whether it left that line in the L1D. */
#define TOUCHES(code, line) (COUNT_AFTER(L1_MISS, FLUSH(128) code "\n", PROBE(line)) == 0)

static void begin(void)
{
    needs_host_flag("avx512bw");
    prepare();
}

static void a_whole_operand_is_one_access(void)
{
    begin();
    EXPECT_MIX("vpxorq %%zmm16, %%zmm16, %%zmm16; kxnorw %%k1, %%k1, %%k1; kortestw %%k1, %%k1", 3,
               0, 0);
    EXPECT_ACCESSES("", EACH("vaddpd (%%rbx), %%zmm16, %%zmm16", 100, 64), 100, 0, 100, 100);
    EXPECT_ACCESSES("", EACH("vmovupd 8(%%rbx), %%zmm0", 50, 128), 50, 0, 50, 100);
    EXPECT_ACCESSES("", EACH("vmovupd %%ymm20, (%%rbx)", 100, 32), 0, 100, 0, 50);
    EXPECT_ACCESSES("", EACH("vmovntpd %%zmm0, (%%rbx)", 100, 64), 0, 100, 0, 0);
    /* It reads a quarter of what it writes; and narrows to an eighth. */
    EXPECT_ACCESSES("", "vpmovzxbd 48(%%rsi), %%zmm0; vpmovqb %%zmm0, 120(%%rsi)", 1, 1, 1, 2);
    EXPECT_ACCESSES("", "kmovq 60(%%rsi), %%k1; kmovw %%k1, 190(%%rsi)", 1, 1, 1, 3);
    EXPECT_EQUAL(COUNT(SPLIT_LOADS, "vmovupd 1(%%rsi), %%zmm0; vmovupd 64(%%rsi), %%zmm0"), 1);
}

/* The assembler stores each of these displacements in one byte. */
static void a_short_displacement_is_scaled(void)
{
    begin();
    EXPECT(TOUCHES("vmovapd 100*64(%%rsi), %%zmm0", 100));
    EXPECT(TOUCHES("vmovapd 100*32(%%rsi), %%ymm16", 50));
    EXPECT(TOUCHES("vaddpd 96*8(%%rsi)%{1to8%}, %%zmm0, %%zmm0", 12));
    EXPECT(TOUCHES("vexpandps 96*4(%%rsi), %%zmm0", 6));
    EXPECT(!TOUCHES("vmovapd 100*64(%%rsi), %%zmm0", 1));
}

static void a_broadcast_loads_one_element(void)
{
    begin();
    EXPECT_ACCESSES("", EACH("vmulpd (%%rbx)%{1to8%}, %%zmm0, %%zmm0", 64, 8), 64, 0, 8, 8);
    EXPECT_ACCESSES("", "vbroadcastss 60(%%rsi), %%zmm0", 1, 0, 1, 1);
    EXPECT_ACCESSES("", "vbroadcastf32x4 56(%%rsi), %%zmm0", 1, 0, 1, 2);
    /* Lanes 4 and 13 are copies of the first two elements. */
    EXPECT_ACCESSES(MASK(0x2010), "vbroadcastf32x4 56(%%rsi), %%zmm0" K1, 1, 0, 1, 1);
    EXPECT_ACCESSES(MASK(0x80), "vaddpd (%%rsi)%{1to8%}, %%zmm0, %%zmm0" K1, 1, 0, 1, 1);
    EXPECT_ACCESSES(MASK(0xff00), "vaddpd (%%rsi)%{1to8%}, %%zmm0, %%zmm0" K1, 0, 0, 0, 0);
}

static void a_mask_leaves_lines_untouched(void)
{
    begin();
    EXPECT_ACCESSES(MASK(0x0f), "vmovupd 32(%%rsi), %%zmm0" K1, 1, 0, 1, 1);
    EXPECT_ACCESSES(MASK(0x18), "vmovupd 32(%%rsi), %%zmm0" K1, 1, 0, 1, 2);
    EXPECT_ACCESSES(MASK(0), "vmovupd 32(%%rsi), %%zmm0" K1, 0, 0, 0, 0);
    EXPECT_ACCESSES(MASK(0x8000000000000000), "vmovdqu8 %%zmm0, 1(%%rsi)" K1, 0, 1, 0, 1);
    EXPECT(TOUCHES(MASK(0xf0) "vmovupd 32(%%rsi), %%zmm0" K1, 1));
    EXPECT(!TOUCHES(MASK(0xf0) "vmovupd 32(%%rsi), %%zmm0" K1, 0));
    /* A permutation needs all of its source. */
    EXPECT_ACCESSES(MASK(1), "vpermpd 32(%%rsi), %%zmm0, %%zmm0" K1, 1, 0, 1, 2);
}

static void compress_and_expand_touch_what_they_pack(void)
{
    begin();
    EXPECT_ACCESSES(MASK(0xc0), "vcompresspd %%zmm0, 48(%%rsi)" K1, 0, 1, 0, 1);
    EXPECT_ACCESSES(MASK(0xa1), "vcompresspd %%zmm0, 48(%%rsi)" K1, 0, 1, 0, 2);
    EXPECT_ACCESSES(MASK(0xf000), "vexpandps 48(%%rsi), %%zmm0" K1, 1, 0, 1, 1);
    EXPECT_ACCESSES(MASK(0xf001), "vexpandps 48(%%rsi), %%zmm0" K1, 1, 0, 1, 2);
}

static void gathers_and_scatters_access_each_selected_lane(void)
{
    begin();
    EXPECT_ACCESSES(QWORD_LINES MASK(0xff), "vgatherqpd (%%rsi, %%zmm17), %%zmm0" K1, 8, 0, 8, 8);
    EXPECT_ACCESSES(QWORD_LINES MASK(0xff13), "vgatherqps (%%rsi, %%zmm17, 2), %%ymm0" K1, 3, 0, 3,
                    3);
    EXPECT_ACCESSES(DWORD_LINES MASK(0xffff), "vscatterdps %%zmm0, 64(%%rsi, %%zmm17)" K1, 0, 16, 0,
                    16);
    EXPECT_ACCESSES("vpxord %%zmm1, %%zmm1, %%zmm1\n" MASK(0xffff),
                    "vpgatherdd (%%rsi, %%zmm1), %%zmm0" K1, 16, 0, 1, 1);
    EXPECT(TOUCHES(QWORD_LINES MASK(0x80) "vgatherqpd (%%rsi, %%zmm17, 8), %%zmm0" K1, 56));
    EXPECT(TOUCHES(DWORD_LINES MASK(0x8000) "vgatherdps 640(%%rsi, %%zmm17, 4), %%zmm0" K1, 6));
}

#define Z " %%zmm16, %%zmm16, %%zmm16"

static void an_operation_on_512_bits_is_two_on_256(void)
{
    begin();
    EXPECT_FLOPS("vaddpd" Z "; vmulps" Z "; vsqrtps %%zmm0, %%zmm0", 0, 0, 0, 0, 2, 4);
    EXPECT_FLOPS("vfmadd231pd" Z "; vfnmsub132ps (%%rsi)%{1to16%}, %%zmm0, %%zmm0", 0, 0, 0, 0, 4,
                 4);
    EXPECT_FLOPS("vsubpd %%ymm16, %%ymm16, %%ymm16; vminps %%xmm16, %%xmm16, %%xmm16", 0, 0, 0, 1,
                 1);
    EXPECT_FLOPS("vrcp14pd %%zmm0, %%zmm0; vrsqrt14ss %%xmm0, %%xmm0, %%xmm0", 0, 1, 0, 0, 2);
    /* A rounding mode takes the place of the length. */
    EXPECT_FLOPS("vaddpd %{rn-sae%}," Z "; vaddsd %{ru-sae%}, %%xmm0, %%xmm0, %%xmm0", 1, 0, 0, 0,
                 2);
    /* Intel's counter does not look at the mask. */
    EXPECT_FLOPS(MASK(1) "vaddpd" Z K1, 0, 0, 0, 0, 2);
    EXPECT_FLOPS(
        "vpaddq" Z "; vxorpd" Z "; vcmpltpd %%zmm0, %%zmm0, %%k1; vcvtpd2ps %%zmm0, %%ymm0", 0);
}

/* From the first such instruction on, older floating-point ones run on the host too. */
static void older_instructions_count_as_before(void)
{
    begin();
    for (int is_wide = 0; is_wide < 2; is_wide++) {
        EXPECT_MIX(
            "addsd (%%rsi), %%xmm0; vfmadd231ps (%%rsi), %%ymm0, %%ymm0; vmovups %%ymm0, (%%rsi)",
            3, 2, 1);
        EXPECT_FLOPS("addsd (%%rsi), %%xmm0; vfmadd231ps (%%rsi), %%ymm0, %%ymm0", 1, 0, 0, 0, 0,
                     2);
        __asm__ volatile("kxorw %k1, %k1, %k1");
    }
}

static void the_first_such_instruction_counts_once(void)
{
    begin();
    rounds = 1;
    EXPECT_EQUAL(COUNT(INSTRUCTIONS, "nop; vmovupd (%%rsi), %%zmm0; nop"), 3);
}

const struct guest_case guest_cases[] = {
    CASE(a_whole_operand_is_one_access, ""),
    CASE(a_short_displacement_is_scaled, ""),
    CASE(a_broadcast_loads_one_element, ""),
    CASE(a_mask_leaves_lines_untouched, ""),
    CASE(compress_and_expand_touch_what_they_pack, ""),
    CASE(gathers_and_scatters_access_each_selected_lane, ""),
    CASE(gathers_and_scatters_access_each_selected_lane, "--blame /dev/null"),
    CASE(an_operation_on_512_bits_is_two_on_256, ""),
    CASE(older_instructions_count_as_before, ""),
    CASE(the_first_such_instruction_counts_once, ""),
    {0},
};
