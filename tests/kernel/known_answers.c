/* Known answers for the rig itself, and two loads for its tests. They use perf_event_open alone. */
#include <alloca.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../vpmu/guest.h"

#define BY_VENDOR(intel, amd) (__builtin_cpu_is("amd") ? (amd) : (intel))
#define ANY_LOADS BY_VENDOR(LOADS, 0x0529)
#define L1_MISSES BY_VENDOR(L1_MISS, 0x5f43)
#define L2_MISSES BY_VENDOR(L2_MISS, 0x0864)
#define L3_MISSES BY_VENDOR(L3_MISS, 0x4843)
#define AMD_PURE_LOADS 0x0129
#define AMD_UPDATES 0x0429
#define RUNS 3
#define ARRAY_BYTES (16 << 20)

static char *array, *fresh;

static inline __attribute__((always_inline)) void load_lines(const char *line, uint64_t lines,
                                                             uint64_t step)
{
    __asm__ volatile("1: mov (%0), %%al; add %2, %0; dec %1; jnz 1b"
                     : "+r"(line), "+r"(lines)
                     : "r"(step)
                     : "rax", "cc", "memory");
}

static void walk(uint64_t lines)
{
    load_lines(array, lines, LINE_BYTES);
}

static void fault_pages(uint64_t pages)
{
    load_lines(fresh, pages, PAGE_BYTES);
    fresh += pages * PAGE_BYTES;
}

static void fill(uint64_t bytes)
{
    char *to = array;

    __asm__ volatile("rep stosb" : "+D"(to), "+c"(bytes) : "a"(1) : "memory");
}

static void update(uint64_t rounds)
{
    __asm__ volatile("1: incb %1; dec %0; jnz 1b" : "+r"(rounds), "+m"(*array) : : "cc");
}

static void flush_and_load(uint64_t rounds)
{
    __asm__ volatile("1: clflush %1; mov %1, %%al; dec %0; jnz 1b"
                     : "+r"(rounds)
                     : "m"(*array)
                     : "rax", "cc");
}

static __attribute__((noinline)) int64_t count(user_page *page, void (*work)(uint64_t),
                                               uint64_t size)
{
    const int64_t start = read_page(page);

    work(size);
    return read_page(page) - start;
}

static __attribute__((noinline)) int64_t count_deeper(size_t bytes, user_page *page,
                                                      void (*work)(uint64_t), uint64_t size)
{
    char *padding = alloca(bytes);

    __asm__ volatile("" : "+r"(padding));
    count(page, work, size);
    return count(page, work, size);
}

/* The least of a few warm runs, since interrupts evict lines. Each has another depth of stack,
 * since that may share a cache set with the reader's other lines. */
static int64_t least(user_page *page, void (*work)(uint64_t), uint64_t size)
{
    int64_t best = INT64_MAX;

    for (uint32_t run = 0; run < RUNS; run++) {
        const int64_t counted = count_deeper(1 + run * PAGE_BYTES / RUNS, page, work, size);

        best = counted < best ? counted : best;
    }
    return best;
}

/* Twice the size less once the size, which cancels the reads' own share. */
static int64_t more(uint64_t config, uint64_t period, void (*work)(uint64_t), uint64_t size)
{
    struct perf_event_attr attr = raw_attr(config);

    attr.sample_period = period;
    if (!array) /* in huge pages, so that its lines spread evenly over the sets */
        array = mmap(NULL, ARRAY_BYTES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB | MAP_POPULATE, -1, 0);
    EXPECT_ERRNO(array, 0);

    const int fd = open_attr(attr, -1);
    user_page *page = map_page(fd);
    const int64_t difference = least(page, work, 2 * size) - least(page, work, size);
    munmap((void *)page, PAGE_BYTES);
    close(fd);
    return difference;
}

static void instructions_and_branches(void)
{
    fresh = mmap(NULL, 1000 * PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT_EQUAL(more(INSTRUCTIONS, 0, spin, 1000000), 2000000);
    EXPECT_EQUAL(more(INSTRUCTIONS, 300007, spin, 1000000), 2000000);
    EXPECT_EQUAL(more(INSTRUCTIONS, 0, fault_pages, 50), 4 * 50);
    EXPECT_EQUAL(more(INSTRUCTIONS, 0, fill, 1000), 0);
    EXPECT_EQUAL(more(BY_VENDOR(BRANCHES, 0x00c2), 0, spin, 1000), 1000);
}

static void loads_stores_and_updates(void)
{
    EXPECT_EQUAL(more(ANY_LOADS, 0, walk, 100), 100);
    EXPECT_EQUAL(more(ANY_LOADS, 0, update, 100), 100);
    EXPECT_EQUAL(more(BY_VENDOR(STORES, 0x0629), 0, fill, 1000), 1000);
    if (__builtin_cpu_is("amd")) {
        EXPECT_EQUAL(more(AMD_PURE_LOADS, 0, update, 100), 0);
        EXPECT_EQUAL(more(AMD_UPDATES, 0, update, 100), 100);
    }
    EXPECT_EQUAL(more(L1_MISSES, 0, flush_and_load, 100), 100);
}

/* Three quarters of what CPUID states fit, and one and a half times as much does not. Interrupts
 * add a few misses. */
static void the_caches_are_as_cpuid_says(void)
{
    const uint64_t events[] = {L1_MISSES, L2_MISSES, L3_MISSES};
    const int sizes[] = {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE, _SC_LEVEL3_CACHE_SIZE};

    pin();
    for (size_t level = 0; level < sizeof events / sizeof events[0]; level++) {
        const int64_t lines = sysconf(sizes[level]) / LINE_BYTES;

        EXPECT(lines > 0 && lines * LINE_BYTES * 3 / 2 <= ARRAY_BYTES);

        const int64_t fitting = more(events[level], 0, walk, lines * 3 / 8),
                      beyond = more(events[level], 0, walk, lines * 3 / 4);
        printf("L%zu: %" PRId64 " lines; %" PRId64 " and %" PRId64 " misses\n", level + 1, lines,
               fitting, beyond);
        EXPECT(fitting <= lines / 100 && beyond >= lines * 3 / 2 - lines / 100);
    }
}

static void rdpmc_checks_its_permission_and_index(void)
{
    EXPECT(rdpmc_faults(0));
    map_page(open_raw(INSTRUCTIONS, -1));
    EXPECT(!rdpmc_faults(0));
    EXPECT(rdpmc_faults(17));
}

/* QEMU 7.2 alone leaves bits of an earlier operand in the flags. Linux's allocator runs this
 * sequence, and an interrupt that then restored them would stop the guest with a trap. */
static void cmpxchg16b_sets_only_the_zero_flag(void)
{
    const uint64_t zero_flag = 0x40;
    _Alignas(16) uint64_t pair[2] = {0, 0};
    uint64_t sum = 0, before, after;

    __asm__ volatile("sub $128, %%rsp\n add $0x10000800, %[sum]\n pushf\n mov (%%rsp), %[before]\n"
                     "popf\n add $0x10000800, %[sum]\n cmpxchg16b (%[pair])\n pushf\n"
                     "pop %[after]\n add $128, %%rsp"
                     : [sum] "+r"(sum), [before] "=&r"(before), [after] "=r"(after)
                     : [pair] "r"(pair), "a"(0L), "d"(0L), "b"(0L), "c"(0L)
                     : "cc", "memory");
    EXPECT_EQUAL(after, before | zero_flag);
}

static void ten_million_branches(void)
{
    spin(10000000);
}

/* Takes a third of its CPU, in turns so short that no long window escapes them. */
static void keep_interrupting(void)
{
    EXPECT_ERRNO(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){1}), 0);
    for (;;) {
        spin(25000);
        usleep(100);
    }
}

const struct guest_case guest_cases[] = {
    CASE(instructions_and_branches, ""),
    CASE(loads_stores_and_updates, ""),
    CASE(the_caches_are_as_cpuid_says, ""),
    CASE(rdpmc_checks_its_permission_and_index, ""),
    CASE(cmpxchg16b_sets_only_the_zero_flag, ""),
    CASE(ten_million_branches, NULL),
    CASE(keep_interrupting, NULL),
    {0},
};
