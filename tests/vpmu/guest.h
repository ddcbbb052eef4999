/* What the test programs that run on the virtual PMU or under the kernel rig share. Each holds a
 * table of cases; `PROGRAM NAME` runs one, and `PROGRAM` lists them. They use the kernel's
 * interface directly, and nothing of the component. */
#ifndef GUEST_H
#define GUEST_H

#include <errno.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct guest_case {
    const char *name;
    const char *options; /* of pmc-vpmu; NULL for a case that only others start */
    void (*run)(void);
};

/* Ends with an entry of zeros. */
extern const struct guest_case guest_cases[];

#define CASE(function, options)                                                                    \
    {                                                                                              \
#function, options, function                                                               \
    }

#define EXPECT(condition) expect_equal(!!(condition), 1, #condition, __FILE__, __LINE__)
#define EXPECT_EQUAL(actual, expected)                                                             \
    expect_equal((int64_t)(actual), (int64_t)(expected), #actual, __FILE__, __LINE__)
#define EXPECT_ERRNO(call, expected) EXPECT_EQUAL((int64_t)(call) == -1 ? errno : 0, expected)

void expect_equal(int64_t actual, int64_t expected, const char *text, const char *file, int line);

_Noreturn void skip(const char *reason);

/* Skips unless $HOST_FLAGS has it. CPUID and /proc/cpuinfo show the simulated CPU's. */
void needs_host_flag(const char *flag);

#define PAGE_BYTES 4096
#define LINE_BYTES 64
#define COUNTER_MASK ((UINT64_C(1) << 48) - 1)
#define ECX_FIXED (1U << 30)
#define TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* Broadwell's encodings */
enum raw_event {
    INSTRUCTIONS = 0x00c0,
    BRANCHES = 0x00c4,
    CONDITIONALS = 0x01c4,
    CALLS = 0x02c4,
    RETURNS = 0x08c4,
    NOT_TAKEN = 0x10c4,
    TAKEN = 0x20c4,
    SPLIT_LOADS = 0x41d0,
    SPLIT_STORES = 0x42d0,
    LOADS = 0x81d0,
    STORES = 0x82d0,
    L1_HIT = 0x01d1,
    L2_HIT = 0x02d1,
    L3_HIT = 0x04d1,
    L1_MISS = 0x08d1,
    L2_MISS = 0x10d1,
    L3_MISS = 0x20d1,
    REPLACEMENT = 0x0151,
    L2_READS = 0x01f0,
    L2_RFOS = 0x02f0,
    CODE_READS = 0xe424,
    FP_ARITH = 0x00c7,
    LLC_REFERENCE = 0x4f2e,
    LLC_MISS = 0x412e,
    CYCLES = 0x003c,
    REFERENCE_CYCLES = 0x0300,
    MISPREDICTIONS = 0x00c5
};

typedef volatile struct perf_event_mmap_page user_page;

struct reading {
    uint64_t count, enabled, running;
};

/* User mode only, enabled, and read with its times. */
struct perf_event_attr raw_attr(uint64_t config);

int try_open(struct perf_event_attr *attr, int pid, int cpu, int leader, uint64_t flags);

/* On the calling thread; these end the test if they fail. */
int open_attr(struct perf_event_attr attr, int leader);
int open_raw(uint64_t config, int leader);
int open_disabled(uint64_t config);
user_page *map_page(int fd);
void control(int fd, uint64_t request, uint64_t argument);
struct reading read_event(int fd);

/* Pins the caller to the CPU that it is on, and gives its number. */
int pin(void);
int wait_for(int pid);
bool rdpmc_faults(uint32_t ecx);

/* The number in a file of /proc or /sys; -1 if there is no such file. */
int setting(const char *path);

/* Page-aligned, and written once. */
char *allocate(size_t bytes);

static inline uint64_t rdpmc(uint32_t ecx)
{
    uint32_t low, high;

    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(ecx) : "memory");
    return (uint64_t)high << 32 | low;
}

static inline int64_t sign_extend(uint64_t raw)
{
    return (int64_t)(raw << 16) >> 16;
}

/* The reader of perf_event_open(2). */
static inline int64_t read_page(user_page *page)
{
    uint32_t sequence;
    int64_t count;

    do {
        sequence = page->lock;

        const uint32_t index = page->index;
        count = page->offset;
        if (index)
            count += sign_extend(rdpmc(index - 1));
    } while (page->lock != sequence);
    return count;
}

/* Two instructions a round. */
static inline void spin(uint64_t rounds)
{
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc", "memory");
}

/* A load across two lines each round. Compiled code and libc's system calls make none, so
 * SPLIT_LOADS counts exactly these, however much else runs. */
static inline void split_loads(uint64_t rounds)
{
    static _Alignas(LINE_BYTES) char lines[2 * LINE_BYTES];

    __asm__ volatile("1: mov 60(%1), %%rax; dec %0; jnz 1b"
                     : "+r"(rounds)
                     : "r"(lines)
                     : "rax", "cc", "memory");
}

#endif
