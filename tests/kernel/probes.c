/* Asks perf_event questions, and prints its answers. It expects nothing: parity.sh demands that the
 * virtual PMU answers as Linux does. Counts are of split loads, which nothing else makes. */
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../vpmu/guest.h"

#define MSR_FIXED_CONTROL 0x38d
#define WAKING_STEPS 5000
#define TELL(value) printf("%s: %" PRId64 "\n", #value, (int64_t)(value))

static int open_pinned(uint64_t config)
{
    struct perf_event_attr attr = raw_attr(config);

    attr.pinned = attr.disabled = 1;
    return open_attr(attr, -1);
}

static bool can_run(int leader)
{
    struct reading reading;

    control(leader, PERF_EVENT_IOC_ENABLE, 0);
    return read(leader, &reading, sizeof reading) > 0;
}

static void where_events_go(void)
{
    static const uint64_t configs[] = {INSTRUCTIONS, CYCLES, LOADS};

    pin();
    for (size_t i = 0; i < sizeof configs / sizeof configs[0]; i++) {
        const int fd = open_raw(configs[i], -1);
        user_page *page = map_page(fd);

        printf("%04" PRIx64 ": index %#x, %u bits, rdpmc %u\n", configs[i], page->index,
               page->pmc_width, (uint32_t)page->cap_user_rdpmc);
        munmap((void *)page, PAGE_BYTES);
        close(fd);
    }
}

static void how_many_events_fit(void)
{
    const int leader = open_pinned(LOADS);

    for (uint32_t i = 1; i < 4; i++)
        open_raw(LOADS, leader);
    TELL(can_run(leader));
    control(leader, PERF_EVENT_IOC_DISABLE, 0);
    open_raw(CYCLES, leader);
    TELL(can_run(leader));
}

static void what_counting_does_to_the_fixed_control(void)
{
    uint64_t value;
    char path[32];

    snprintf(path, sizeof path, "/dev/cpu/%d/msr", pin());

    const int device = open(path, O_RDWR | O_CLOEXEC);
    EXPECT_EQUAL(pread(device, &value, sizeof value, MSR_FIXED_CONTROL), sizeof value);
    TELL(value);
    value |= 0x202; /* fixed counters 0 and 2, in user mode */
    EXPECT_EQUAL(pwrite(device, &value, sizeof value, MSR_FIXED_CONTROL), sizeof value);
    close(open_disabled(INSTRUCTIONS));
    EXPECT_EQUAL(pread(device, &value, sizeof value, MSR_FIXED_CONTROL), sizeof value);
    TELL(value);
    close(open_raw(INSTRUCTIONS, -1));
    EXPECT_EQUAL(pread(device, &value, sizeof value, MSR_FIXED_CONTROL), sizeof value);
    TELL(value);
}

static bool child_faults(void)
{
    fflush(stdout);

    const int child = fork();
    if (!child)
        _exit(rdpmc_faults(0));
    return WEXITSTATUS(wait_for(child));
}

static void who_may_use_rdpmc(void)
{
    const int fd = open_disabled(LOADS);

    TELL(rdpmc_faults(0));
    TELL(child_faults());

    user_page *page = map_page(fd);
    TELL(rdpmc_faults(0));
    TELL(child_faults());
    munmap((void *)page, PAGE_BYTES);
    TELL(rdpmc_faults(0));
    TELL(child_faults());
}

static int to_sleeper[2], from_sleeper[2];
static user_page *volatile sleepers_page;

static void pass(int fd)
{
    EXPECT_EQUAL(write(fd, "", 1), 1);
}

static void await(int fd)
{
    char byte;

    EXPECT_EQUAL(read(fd, &byte, 1), 1);
}

static void *work_and_sleep(void *opens_its_own)
{
    if (opens_its_own)
        sleepers_page = map_page(open_raw(SPLIT_LOADS, -1));
    for (uint32_t round = 0; round < 2; round++) {
        await(to_sleeper[0]);
        split_loads(100);
        pass(from_sleeper[1]);
    }
    await(to_sleeper[0]);
    return NULL;
}

static void watch_sleeper(void)
{
    for (int64_t rounds = 1; rounds <= 2; rounds++) {
        pass(to_sleeper[1]);
        await(from_sleeper[0]);

        user_page *page = sleepers_page;
        for (uint32_t step = 0; step < WAKING_STEPS && (page->index || page->offset < 100 * rounds);
             step++)
            usleep(1000);
        TELL(page->index);
        TELL(page->offset);
    }
    pass(to_sleeper[1]);
}

static void the_page_of_a_sleeping_process(void)
{
    struct perf_event_attr attr = raw_attr(SPLIT_LOADS);

    EXPECT(pipe(to_sleeper) == 0 && pipe(from_sleeper) == 0);

    const int child = fork();
    if (!child)
        _exit(work_and_sleep(NULL) != NULL);
    sleepers_page = map_page(try_open(&attr, child, -1, -1, 0));
    watch_sleeper();
    wait_for(child);
}

static void the_page_of_a_sleeping_thread(void)
{
    pthread_t thread;

    EXPECT(pipe(to_sleeper) == 0 && pipe(from_sleeper) == 0);
    EXPECT_EQUAL(pthread_create(&thread, NULL, work_and_sleep, to_sleeper), 0);
    watch_sleeper();
    pthread_join(thread, NULL);
}

const struct guest_case guest_cases[] = {
    CASE(where_events_go, ""),
    CASE(where_events_go, "--fault watchdog"),
    CASE(how_many_events_fit, ""),
    CASE(how_many_events_fit, "--fault watchdog"),
    CASE(what_counting_does_to_the_fixed_control, ""),
    CASE(what_counting_does_to_the_fixed_control, "--fault watchdog"),
    CASE(who_may_use_rdpmc, ""),
    CASE(the_page_of_a_sleeping_process, ""),
    CASE(the_page_of_a_sleeping_thread, ""),
    {0},
};
