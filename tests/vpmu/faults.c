/* Under each fault a correct reader stays exact, and a careless one is caught. */
#include <cpuid.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "guest.h"

#define READS 20000
#define LOADS_PER_READ 50

static int64_t read_without_lock(user_page *page)
{
    const uint32_t index = page->index;
    const int64_t offset = page->offset;

    return offset + sign_extend(rdpmc(index - 1));
}

static int64_t read_without_sign(user_page *page)
{
    uint32_t sequence;
    int64_t count;

    do {
        sequence = page->lock;
        count = page->offset + (int64_t)rdpmc(page->index - 1);
    } while (page->lock != sequence);
    return count;
}

/* How many differences of successive reads are wrong. */
static int errors_of(int64_t (*reader)(user_page *))
{
    const int fd = open_raw(SPLIT_LOADS, -1);
    user_page *page = map_page(fd);
    int64_t previous = reader(page);
    int errors = 0;

    for (int i = 0; i < READS; i++) {
        split_loads(LOADS_PER_READ);

        const int64_t count = reader(page);
        errors += count - previous != LOADS_PER_READ;
        previous = count;
    }
    EXPECT_EQUAL(read_event(fd).count, READS * LOADS_PER_READ);
    return errors;
}

static long preemptions(void)
{
    struct rusage usage;

    EXPECT_ERRNO(getrusage(RUSAGE_THREAD, &usage), 0);
    return usage.ru_nivcsw;
}

static void without_faults_careless_readers_get_by(void)
{
    EXPECT_EQUAL(errors_of(read_without_lock) + errors_of(read_without_sign), 0);
    EXPECT_EQUAL(preemptions(), 0);
}

static void a_correct_reader_is_exact(void)
{
    EXPECT_EQUAL(errors_of(read_page), 0);
}

static void a_reader_without_the_lock_loop_is_caught(void)
{
    EXPECT(errors_of(read_without_lock) > 0);
}

static void a_reader_without_sign_extension_is_caught(void)
{
    EXPECT(errors_of(read_without_sign) > 0);
}

static void preemption_moves_counters_and_shows_in_rusage(void)
{
    user_page *general = map_page(open_raw(LOADS, -1));
    user_page *fixed = map_page(open_raw(INSTRUCTIONS, -1));
    const long before = preemptions();
    uint32_t indexes = 0, kinds = 0;

    for (int i = 0; i < 1000; i++) {
        spin(2000);
        indexes |= 1U << general->index;
        kinds |= fixed->index & ECX_FIXED ? 1 : 2;
        EXPECT(general->offset > 0 && general->offset <= (int64_t)(COUNTER_MASK >> 1));
    }
    EXPECT_EQUAL(indexes, 0x1e);
    EXPECT_EQUAL(kinds, 3);
    /* Four million instructions, with a mean gap of 20,000. */
    EXPECT(preemptions() - before > 150 && preemptions() - before < 250);
}

static void descheduling_loses_running_time(void)
{
    struct perf_event_attr attr = raw_attr(INSTRUCTIONS);
    const int fd = open_raw(INSTRUCTIONS, -1);
    user_page *page = map_page(fd);
    struct reading reading;
    int off = 0;

    attr.pinned = 1;

    const int pinned = open_attr(attr, -1);
    for (int i = 0; i < 5000; i++) {
        spin(1000);
        off += !page->index;
    }
    reading = read_event(fd);
    EXPECT(off > 0 && reading.running < reading.enabled);
    EXPECT(reading.running > reading.enabled * 8 / 10);
    EXPECT_EQUAL(reading.count, reading.running);
    EXPECT_EQUAL(read(pinned, &reading, sizeof reading), 0);
}

static void the_watchdog_takes_the_fixed_counter_of_cycles(void)
{
    const int leader = open_disabled(SPLIT_LOADS);

    EXPECT_EQUAL(setting("/proc/sys/kernel/nmi_watchdog"), 1);
    for (uint32_t i = 1; i < 4; i++)
        open_raw(LOADS, leader);

    const int cycles = open_raw(CYCLES, leader);
    control(leader, PERF_EVENT_IOC_ENABLE, 0);
    split_loads(1000000);
    EXPECT(read_event(leader).enabled > 0);
    EXPECT_EQUAL(read_event(leader).running, 0);
    close(cycles);
    split_loads(1000000);
    EXPECT(read_event(leader).count > 0);
}

static void without_rdpmc_only_read_works(void)
{
    const int fd = open_raw(SPLIT_LOADS, -1);
    user_page *page = map_page(fd);

    split_loads(9);
    EXPECT_EQUAL(read_event(fd).count, 9);
    EXPECT(!page->cap_user_rdpmc && !page->index && rdpmc_faults(0));
    EXPECT_EQUAL(setting("/sys/bus/event_source/devices/cpu/rdpmc"), 0);
}

static void denied_refuses_everything(void)
{
    struct perf_event_attr attr = raw_attr(LOADS);

    EXPECT_ERRNO(try_open(&attr, 0, -1, -1, 0), EACCES);
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = PERF_COUNT_SW_TASK_CLOCK;
    EXPECT_ERRNO(try_open(&attr, 0, -1, -1, 0), EACCES);
    EXPECT_ERRNO(open("/dev/cpu/0/msr", O_RDONLY), EACCES);
    EXPECT_EQUAL(setting("/proc/sys/kernel/perf_event_paranoid"), 3);
}

static void no_pmu_leaves_no_trace_of_one(void)
{
    struct perf_event_attr attr = raw_attr(LOADS);
    uint32_t eax, ebx, ecx, edx;

    __cpuid(0xa, eax, ebx, ecx, edx);
    EXPECT_EQUAL(eax | ebx | ecx | edx, 0);
    EXPECT_ERRNO(try_open(&attr, 0, -1, -1, 0), ENOENT);
    EXPECT_ERRNO(open("/dev/cpu/0/msr", O_RDONLY), ENOENT);
    EXPECT_ERRNO(access("/sys/bus/event_source/devices/cpu", F_OK), ENOENT);
    EXPECT_ERRNO(access("/sys/devices/cpu", F_OK), ENOENT);
    EXPECT(rdpmc_faults(0));
}

static void print_history(void)
{
    user_page *page = map_page(open_raw(INSTRUCTIONS, -1));

    for (int i = 0; i < 100; i++) {
        spin(10000);
        printf("%u %u %" PRId64 "\n", page->lock, page->index, (int64_t)page->offset);
    }
}

const struct guest_case guest_cases[] = {
    CASE(without_faults_careless_readers_get_by, ""),
    CASE(a_correct_reader_is_exact, "--fault preempt"),
    CASE(a_correct_reader_is_exact, "--fault overflow"),
    CASE(a_correct_reader_is_exact, "--fault preempt,overflow,watchdog --seed 7"),
    CASE(a_reader_without_the_lock_loop_is_caught, "--fault preempt"),
    CASE(a_reader_without_the_lock_loop_is_caught, "--fault overflow"),
    CASE(a_reader_without_sign_extension_is_caught, "--fault overflow"),
    CASE(preemption_moves_counters_and_shows_in_rusage, "--fault preempt"),
    CASE(descheduling_loses_running_time, "--fault deschedule"),
    CASE(the_watchdog_takes_the_fixed_counter_of_cycles, "--fault watchdog"),
    CASE(without_rdpmc_only_read_works, "--fault no-rdpmc"),
    CASE(denied_refuses_everything, "--fault denied"),
    CASE(no_pmu_leaves_no_trace_of_one, "--fault no-pmu"),
    CASE(print_history, NULL),
    {0},
};
