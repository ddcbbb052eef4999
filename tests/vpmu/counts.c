/* Instructions, branches, accesses and the caches. Each expected count follows from the assembly
 * beside it. */
#include <asm/hwcap2.h>
#include <cpuid.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "counted.h"

#define LOAD_ONE_SET(lines) EACH("mov (%%rbx), %%r9", lines, 4096)
#define WAY(number) "mov " #number "*4096(%%rsi), %%r9\n"

static void instructions_and_their_accesses(void)
{
    prepare();
    EXPECT_MIX("", 0, 0, 0);
    EXPECT_MIX("mfence; lfence; sfence; clflush (%%rsi); prefetcht0 (%%rsi)", 5, 1, 0);
    EXPECT_MIX("xor %%eax, %%eax; cpuid", 2, 0, 0);
    /* Loads whose results nobody uses. */
    EXPECT_MIX("mov (%%rsi), %%r8; mov (%%rsi), %%r8; cmp %%r8, (%%rsi); cmp %%r8, (%%rsi)", 4, 4,
               0);
    EXPECT_MIX("incq (%%rsi); lock incq (%%rsi); xchg %%r8, (%%rsi); lock cmpxchg %%r8, (%%rsi)", 4,
               4, 4);
    EXPECT_MIX("push %%r8; pop %%r8; bt %%r8, %%r9; bts %%r8, %%r9", 4, 1, 1);
    EXPECT_MIX(LOAD(1000), 2 + 4 * 1000, 1000, 0);
}

static void a_vector_operand_is_one_access(void)
{
    if (!__builtin_cpu_supports("fma"))
        skip("the host has no FMA");
    prepare();
    EXPECT_MIX("vmovdqu (%%rsi), %%ymm0; vfmadd231ps (%%rsi), %%ymm0, %%ymm0\n"
               "vmovdqu %%ymm0, 64(%%rsi); vzeroupper",
               4, 2, 1);
}

/* Of four lanes, a line apart, the mask leaves the second out. */
#define GATHER_THREE_LINES                                                                         \
    "vpcmpeqd %%ymm1, %%ymm1, %%ymm1; vpxor %%xmm0, %%xmm0, %%xmm0; vpblendd $12, %%ymm0, "        \
    "%%ymm1, %%ymm1\n"                                                                             \
    "mov $0x03020100, %%eax; vmovd %%eax, %%xmm2; vpmovzxbq %%xmm2, %%ymm2; vpsllq $6, %%ymm2, "   \
    "%%ymm2\n"                                                                                     \
    "vgatherqpd %%ymm1, (%%rsi, %%ymm2), %%ymm0; vzeroupper\n"

static void a_gather_loads_each_selected_lane(void)
{
    if (!__builtin_cpu_supports("avx2"))
        skip("the host has no AVX2");
    prepare();
    EXPECT_MIX(GATHER_THREE_LINES, 9, 3, 0);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FLUSH(4), GATHER_THREE_LINES), 3);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FLUSH(4) GATHER_THREE_LINES, "mov 64(%%rsi), %%r8"), 1);
}

static void a_rep_instruction_counts_once(void)
{
    prepare();
    EXPECT_MIX("mov $100, %%ecx; rep movsq", 2, 100, 100);
    EXPECT_MIX("mov $0, %%ecx; rep stosb", 2, 0, 0);
    EXPECT_MIX("mov $50, %%ecx; repe cmpsb", 2, 100, 0);
    /* It ends early: the buffer's second byte is 0. */
    EXPECT_MIX("xor %%eax, %%eax; mov $50, %%ecx; repne scasb", 3, 2, 0);
    EXPECT_EQUAL(COUNT(BRANCHES, "mov $100, %%ecx; rep movsq"), 0);
}

static void branches_by_kind(void)
{
#define BRANCHY                                                                                    \
    "mov $10, %%r8; 1: call 2f; test $1, %%r8; jz 4f; nop; 4: dec %%r8; jnz 1b; jmp 3f\n"          \
    "2: ret; 3:"
    EXPECT_EQUAL(COUNT(CONDITIONALS, BRANCHY), 20);
    EXPECT_EQUAL(COUNT(NOT_TAKEN, BRANCHY), 5 + 1);
    EXPECT_EQUAL(COUNT(CALLS, BRANCHY), 10);
    EXPECT_EQUAL(COUNT(RETURNS, BRANCHY), 10);
    EXPECT_EQUAL(COUNT(BRANCHES, BRANCHY), 20 + 10 + 10 + 1);
    EXPECT_EQUAL(COUNT(TAKEN, BRANCHY), 41 - 6);
    /* Valgrind knows these outcomes when it translates. */
    EXPECT_EQUAL(COUNT(NOT_TAKEN, "xor %%r8, %%r8; jnz 1f; nop; 1: xor %%r8, %%r8; jz 2f; nop; 2:"),
                 1);
    EXPECT_EQUAL(COUNT(INSTRUCTIONS, "mov $3, %%ecx; 1: loop 1b; jrcxz 2f; nop; 2:"), 5);
}

static void the_l1d_holds_exactly_its_size(void)
{
    prepare();
    EXPECT_EQUAL(COUNT_AFTER(L1_HIT, LOAD(512), LOAD(512)), 512);
    EXPECT_EQUAL(COUNT_AFTER(REPLACEMENT, STORE(512), LOAD(512)), 0);
    /* One line more, and LRU loses all nine of that set. */
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, LOAD(513), LOAD(513)), 9);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, LOAD_ONE_SET(8), LOAD_ONE_SET(8)), 0);
}

static void each_level_serves_what_fits_it(void)
{
    prepare();
    EXPECT_EQUAL(COUNT_AFTER(L2_HIT, FLUSH(4096) LOAD(4096), LOAD(4096)), 4096);
    EXPECT_EQUAL(COUNT_AFTER(L2_MISS, FLUSH(4096) LOAD(4096), LOAD(4096)), 0);
    EXPECT_EQUAL(COUNT_AFTER(L3_HIT, FLUSH(98304) LOAD(98304), LOAD(98304)), 98304);
    EXPECT_EQUAL(COUNT_AFTER(LLC_REFERENCE, LOAD(98304), LOAD(98304)), 98304);
    EXPECT_EQUAL(COUNT_AFTER(L3_MISS, LOAD(131072), LOAD(131072)), 131072);
}

static void a_store_miss_is_no_load_miss(void)
{
    prepare();
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FLUSH(100), STORE(100)), 0);
    EXPECT_EQUAL(COUNT_AFTER(L2_READS, FLUSH(100), STORE(100) LOAD(100)), 0);
    EXPECT_EQUAL(COUNT_AFTER(L2_RFOS, FLUSH(100), STORE(100)), 100);
    EXPECT_EQUAL(COUNT_AFTER(REPLACEMENT, FLUSH(100), STORE(100)), 100);
    EXPECT_EQUAL(COUNT_AFTER(LLC_MISS, FLUSH(100), STORE(100)), 100);
}

static struct perf_event_attr cache_attr(uint64_t cache, uint64_t operation, uint64_t result)
{
    struct perf_event_attr attr = raw_attr(cache | operation << 8 | result << 16);

    attr.type = PERF_TYPE_HW_CACHE;
    return attr;
}

static void perfs_generic_events(void)
{
#define CACHE(cache, operation, result)                                                            \
    cache_attr(PERF_COUNT_HW_CACHE_##cache, PERF_COUNT_HW_CACHE_OP_##operation,                    \
               PERF_COUNT_HW_CACHE_RESULT_##result)
#define COLD(attr) COUNT_ATTR(attr, FLUSH(30), LOAD(10) STORE(30))
    struct perf_event_attr misses = raw_attr(PERF_COUNT_HW_CACHE_MISSES);

    prepare();
    misses.type = PERF_TYPE_HARDWARE;
    EXPECT_EQUAL(COLD(misses), 30);
    EXPECT_EQUAL(COLD(CACHE(L1D, READ, ACCESS)), 10);
    /* Linux gives it the replacements, which include those for stores. */
    EXPECT_EQUAL(COLD(CACHE(L1D, READ, MISS)), 30);
    EXPECT_EQUAL(COLD(CACHE(LL, READ, MISS)), 10);
    EXPECT_EQUAL(COLD(CACHE(LL, WRITE, ACCESS)), 20);
}

static void an_access_across_two_lines_is_one_miss_and_two_fills(void)
{
    prepare();
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FLUSH(2), "mov 60(%%rsi), %%r8"), 1);
    EXPECT_EQUAL(COUNT_AFTER(REPLACEMENT, FLUSH(2), "mov 60(%%rsi), %%r8"), 2);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FLUSH(2) LOAD(1), "mov 60(%%rsi), %%r8"), 1);
    EXPECT_EQUAL(COUNT(SPLIT_LOADS, "mov 56(%%rsi), %%r8; mov 57(%%rsi), %%r8"), 1);
    EXPECT_EQUAL(COUNT(SPLIT_STORES, "mov %%r8, 56(%%rsi); mov %%r8, 57(%%rsi)"), 1);
}

static void clflush_takes_one_line_from_every_level(void)
{
#define FLUSH_SECOND(code) EXPECT_EQUAL(COUNT_AFTER(L3_MISS, LOAD(4) code "\n", LOAD(4) LOAD(4)), 1)
    prepare();
    FLUSH_SECOND("clflush 127(%%rsi)");
    FLUSH_SECOND("lea 200(%%rsi), %%r10; clflush -100(%%r10)");
    FLUSH_SECOND("mov $-512, %%r11; clflush 4160(%%rsi,%%r11,8)");
    FLUSH_SECOND("mov %%rsi, %%r11; shr %%r11; clflush 64(,%%r11,2)");
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, LOAD(4) "clflush 127(%%rsi)", "mov 64(%%rsi), %%r8"), 1);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, "mov buffer(%%rip), %%r8; clflush buffer(%%rip)",
                             "mov buffer(%%rip), %%r8"),
                 1);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, "mov %%fs:0, %%r8; clflush %%fs:0", "mov %%fs:0, %%r8"), 1);
    /* The freed way is filled before any line is evicted. */
    EXPECT_EQUAL(
        COUNT_AFTER(L1_MISS, LOAD_ONE_SET(8) "clflush 7*4096(%%rsi)\n" WAY(8), LOAD_ONE_SET(7)), 0);
}

static void a_prefetch_fills_the_level_that_it_names(void)
{
    prepare();
    EXPECT_EQUAL(COUNT_AFTER(L1_HIT, FLUSH(1) "prefetcht0 (%%rsi)", LOAD(1)), 1);
    EXPECT_EQUAL(COUNT_AFTER(L2_HIT, FLUSH(1) "prefetcht1 (%%rsi)", LOAD(1)), 1);
    EXPECT_EQUAL(COUNT(REPLACEMENT, "prefetcht0 128"), 0);
    EXPECT_EQUAL(COUNT_AFTER(L1_HIT, FLUSH(10), EACH("prefetcht0 (%%rbx)", 10, 64)), 10);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FLUSH(10), EACH("prefetchnta (%%rbx)", 10, 64)), 0);
}

static void a_streaming_store_bypasses_the_caches(void)
{
#define STREAM(lines)                                                                              \
    EACH("movnti %%r9, (%%rbx); movntps %%xmm0, 16(%%rbx); movntdq %%xmm0, 32(%%rbx)", lines, 64)
    prepare();
    EXPECT_EQUAL(COUNT(STORES, STREAM(10)), 30);
    EXPECT_EQUAL(COUNT_AFTER(REPLACEMENT, FLUSH(10), STREAM(10)), 0);
    EXPECT_EQUAL(COUNT_AFTER(L2_RFOS, FLUSH(10), STREAM(10)), 0);
    EXPECT_EQUAL(COUNT_AFTER(L3_MISS, LOAD(20) STREAM(10), LOAD(20)), 10);
}

/* Of a second walk over 256K. */
static int64_t misses_in(void *memory)
{
    buffer = memory;
    return COUNT_AFTER(L1_MISS, LOAD(4096), LOAD(4096));
}

static char *map_with(int flags)
{
    return mmap(NULL, 256 * KIB, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);
}

static void pages_never_written_share_their_lines(void)
{
    static _Alignas(PAGE_BYTES) char uninitialised[256 * KIB];
    char *memory = map_with(MAP_PRIVATE);

    EXPECT_EQUAL(misses_in(uninitialised), 0);
    EXPECT_EQUAL(misses_in(map_with(MAP_SHARED)), 4096);
    EXPECT_EQUAL(misses_in(map_with(MAP_PRIVATE | MAP_POPULATE)), 4096);
    EXPECT_EQUAL(misses_in(memory), 0);
    /* The study flushed-line: a load from one page brings back the flushed line of another. */
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, "clflush 4096(%%rsi)\n" WAY(0), WAY(1)), 0);
    /* Linux writes zeros to 16 pages. The other 48 are one more, which misses once. */
    EXPECT_EQUAL(read(open("/dev/zero", O_RDONLY), memory, 64 * KIB), 64 * KIB);
    EXPECT_EQUAL(misses_in(memory), 17 * 64);
    memory =
        mremap(memory, 256 * KIB, 256 * KIB, MREMAP_MAYMOVE | MREMAP_FIXED, map_with(MAP_SHARED));
    *(volatile char *)(memory + 256 * KIB - 1) = 0;
    EXPECT_EQUAL(misses_in(memory), 18 * 64);
    EXPECT_EQUAL(madvise(memory, 256 * KIB, MADV_DONTNEED), 0);
    EXPECT_EQUAL(misses_in(memory), 0);
}

#define NOPS(lines) ".p2align 6; .fill " #lines " * 8, 8, 0x841f0f\n"

/* Besides the nops, the bracket and its padding have up to three lines. */
static void code_has_a_cache_and_takes_room_in_the_l2(void)
{
    prepare();
    EXPECT_EQUAL(COUNT(CODE_READS, NOPS(256)), 0);

    const int64_t misses = COUNT(CODE_READS, NOPS(1024));
    EXPECT(misses >= 1024 && misses <= 1024 + 3);
    /* Data and code have 4 and 5 lines in each set of the L2, which has 8 ways. */
    EXPECT_EQUAL(COUNT_AFTER(L2_MISS, LOAD(2048) NOPS(1024), LOAD(2048)), 0);
    EXPECT_EQUAL(COUNT_AFTER(L2_MISS, LOAD(2048) NOPS(2560), LOAD(2048)), 2048);
}

#define X " %%xmm0, %%xmm0\n"
#define VX " %%xmm0, %%xmm0, %%xmm0\n"
#define VY " %%ymm0, %%ymm0, %%ymm0\n"

static void arithmetic_is_counted_by_width(void)
{
    if (!__builtin_cpu_supports("fma"))
        skip("the host has no FMA");
    prepare();
    EXPECT_FLOPS("addsd" X "subsd" X "mulsd" X "divsd" X "minsd" X "maxsd" X "sqrtsd" X, 7);
    EXPECT_FLOPS("addss (%%rsi), %%xmm0; rcpss" X "rsqrtss" X "vmulss" VX, 0, 4);
    EXPECT_FLOPS("mulpd" X "haddpd" X "addsubpd" X "dppd $1," X "vsubpd" VX, 0, 0, 6);
    EXPECT_FLOPS("divps" X "hsubps" X "addsubps" X "dpps $1," X, 0, 0, 0, 5);
    EXPECT_FLOPS("vaddpd" VY "vhaddps" VY "vdpps $1," VY
                 "mov %%rsi, %%r8; vmaxps (%%r8), %%ymm0, %%ymm0; vzeroupper",
                 0, 0, 0, 0, 1, 4);
    EXPECT_FLOPS("vfmadd132sd" VX "vfnmsub231ss" VX "vfmsub213pd" VX "vfmaddsub132ps" VX
                 "vfmsubadd231pd" VY "vfnmadd213ps" VY "vzeroupper",
                 2, 2, 2, 2, 2, 2);
    EXPECT_FLOPS("xorpd" X "ucomisd" X "cmpltpd" X "cvtsd2ss" X "roundpd $0," X "paddd" X
                 "fld1; fadd %%st, %%st; fstp %%st",
                 0);
    EXPECT_EQUAL(COUNT(FP_ARITH | 0x3f00, "addsd" X "addps" X "vfmadd132pd" VY "vzeroupper"), 4);
}

/* Leaves line N in way N: 64 lines push all else out, and are flushed in turn. */
#define FILL_SET LOAD_ONE_SET(64) EACH("clflush (%%rbx)", 64, 4096) LOAD_ONE_SET(8)

static void lru_evicts_the_oldest(void)
{
    prepare();
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FILL_SET WAY(0) WAY(8), WAY(1)), 1);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FILL_SET WAY(0) WAY(8), WAY(4)), 0);
}

/* Touching way 0 turns the root to the upper half, whose own nodes point at way 4. */
static void plru_follows_its_tree(void)
{
    prepare();
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FILL_SET WAY(0) WAY(8), WAY(1)), 0);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FILL_SET WAY(0) WAY(8), WAY(4)), 1);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, LOAD(4096) FLUSH(4096) LOAD(512), LOAD(512)), 0);
    /* The LLC's twelve ways make an uneven tree, which must still use them all. */
    EXPECT_EQUAL(COUNT_AFTER(L3_MISS, LOAD(262144) FLUSH(262144) LOAD(98304), LOAD(98304)), 0);
}

/* Once way 0 is used again, the tree of ways 4 to 7 is the
 * oldest. LRU would evict way 1. */
static void twelve_ways_are_three_trees_in_lru_order(void)
{
#define FILL_12 LOAD_ONE_SET(64) EACH("clflush (%%rbx)", 64, 4096) LOAD_ONE_SET(12)
    prepare();
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FILL_12, LOAD_ONE_SET(12)), 0);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FILL_12 WAY(0) WAY(12), WAY(1)), 0);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FILL_12 WAY(0) WAY(12), WAY(4)), 1);
    /* The victim's tree is now the latest, so the next victim is of the third. */
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, FILL_12 WAY(0) WAY(12) WAY(13), WAY(8)), 1);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, LOAD_ONE_SET(24) LOAD_ONE_SET(24), LOAD_ONE_SET(24)), 24);
}

static void another_geometry_is_simulated_and_described(void)
{
    uint32_t eax, ebx, ecx, edx;

    prepare();
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, LOAD(768), LOAD(768)), 0);
    EXPECT_EQUAL(COUNT_AFTER(L1_MISS, LOAD(769), LOAD(769)), 13);
    /* The L2 has 1,280 sets, which is no power of two. */
    EXPECT_EQUAL(COUNT_AFTER(L2_HIT, FLUSH(20480) LOAD(20480), LOAD(20480)), 20480);
    EXPECT_EQUAL(COUNT_AFTER(L2_MISS, FLUSH(20481) LOAD(20481), LOAD(20481)), 17);

    __cpuid_count(4, 0, eax, ebx, ecx, edx);
    EXPECT(eax % 32 == 1 && (ebx >> 22) + 1 == 12 && ecx + 1 == 64 && !edx);
    EXPECT_EQUAL(sysconf(_SC_LEVEL1_DCACHE_SIZE), 48 * KIB);
    EXPECT_EQUAL(sysconf(_SC_LEVEL2_CACHE_SIZE), 1280 * KIB);
    EXPECT_EQUAL(setting("/sys/devices/system/cpu/cpu0/cache/index0/size"), 48);
    EXPECT_EQUAL(setting("/sys/bus/cpu/devices/cpu0/cache/index2/number_of_sets"), 1280);
}

static void segment_bases_are_registers(void)
{
    uint64_t thread, base, low = UINT64_MAX;

    prepare();
    EXPECT(getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE);
    __asm__ volatile("mov %%fs:0, %0; rdfsbase %%r9; mov %%r9, %1; rdfsbase %k2"
                     : "=r"(thread), "=r"(base), "+r"(low)
                     :
                     : "r9");
    EXPECT(base == thread && low == (uint32_t)thread);
    __asm__ volatile("wrgsbase %2; mov %%gs:0, %0; rdgsbase %1"
                     : "=&r"(low), "=r"(base)
                     : "r"(&thread), "m"(thread));
    EXPECT(low == thread && base == (uint64_t)&thread);
    EXPECT_EQUAL(COUNT(INSTRUCTIONS, "rdfsbase %%rax\n"), 1);
    EXPECT_EQUAL(COUNT(LOADS, "rdfsbase %%rax\n"), 0);
}

static void trap(void)
{
    __builtin_trap();
}

static void *walk_other_lines(void *unused)
{
    (void)unused;
    for (int line = 0; line < 1024; line++)
        (void)*(volatile char *)(buffer + KIB * KIB + line * LINE_BYTES);
    return NULL;
}

static void *store_to_ten_lines(void *unused)
{
    (void)unused;
    for (int line = 0; line < 10; line++)
        *(volatile char *)(buffer + line * LINE_BYTES) = 1;
    return NULL;
}

static void *flush_ten_lines(void *unused)
{
    (void)unused;
    for (int line = 0; line < 10; line++)
        __builtin_ia32_clflush(buffer + line * LINE_BYTES);
    return NULL;
}

/* Of a second walk over 64 lines, one in each set. Starting a thread does not fill eight ways. */
static int64_t count_after_thread(uint64_t event, void *(*work)(void *))
{
    pthread_t thread;

    for (int round = 0; round < 2; round++) {
        (void)COUNT(event, LOAD(64));
        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, NULL);
    }
    return COUNT(event, LOAD(64));
}

static void a_thread_has_its_own_l1d_and_l2(void)
{
    prepare();
    rounds = 1;
    EXPECT_EQUAL(count_after_thread(L1_MISS, walk_other_lines), 0);
    EXPECT_EQUAL(count_after_thread(L2_MISS, store_to_ten_lines), 10);
    EXPECT_EQUAL(count_after_thread(L3_MISS, store_to_ten_lines), 0);
    EXPECT_EQUAL(count_after_thread(L3_MISS, flush_ten_lines), 10);
}

const struct guest_case guest_cases[] = {
    CASE(instructions_and_their_accesses, ""),
    CASE(instructions_and_their_accesses, "--blame /dev/null"),
    CASE(a_vector_operand_is_one_access, ""),
    CASE(a_gather_loads_each_selected_lane, ""),
    CASE(a_rep_instruction_counts_once, ""),
    CASE(a_rep_instruction_counts_once, "--blame /dev/null"),
    CASE(branches_by_kind, ""),
    CASE(the_l1d_holds_exactly_its_size, ""),
    CASE(each_level_serves_what_fits_it, ""),
    CASE(a_store_miss_is_no_load_miss, ""),
    CASE(perfs_generic_events, ""),
    CASE(an_access_across_two_lines_is_one_miss_and_two_fills, ""),
    CASE(clflush_takes_one_line_from_every_level, ""),
    CASE(a_prefetch_fills_the_level_that_it_names, ""),
    CASE(a_streaming_store_bypasses_the_caches, ""),
    CASE(pages_never_written_share_their_lines, ""),
    CASE(code_has_a_cache_and_takes_room_in_the_l2, ""),
    CASE(arithmetic_is_counted_by_width, ""),
    CASE(arithmetic_is_counted_by_width, "--blame /dev/null"),
    CASE(twelve_ways_are_three_trees_in_lru_order, "--l1d 48K,12 --policy plru"),
    CASE(lru_evicts_the_oldest, ""),
    CASE(plru_follows_its_tree, "--policy plru"),
    CASE(another_geometry_is_simulated_and_described, "--l1d 48K,12 --l2 1280K,16"),
    CASE(a_thread_has_its_own_l1d_and_l2, ""),
    CASE(segment_bases_are_registers, ""),
    CASE(trap, NULL),
    {0},
};
