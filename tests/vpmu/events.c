/* perf_event_open's refusals, and the rules of groups, reads, ioctls and scheduling. */
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "guest.h"

#define NOBODY 65534
#define FORMAT_LOST (1U << 4)

/* The errno of opening LOADS with these fields changed. */
#define REFUSAL(leader, changes)                                                                   \
    ({                                                                                             \
        struct perf_event_attr a = raw_attr(LOADS);                                                \
        changes;                                                                                   \
        try_open(&a, 0, -1, leader, 0) < 0 ? errno : 0;                                            \
    })

static void what_is_not_modelled_is_refused(void)
{
    EXPECT_EQUAL(REFUSAL(-1, a.config = MISPREDICTIONS), ENOENT);
    EXPECT_EQUAL(REFUSAL(-1, a.config = LOADS | 1 << 24), ENOENT);
    EXPECT_EQUAL(REFUSAL(-1, a.config = 0), ENOENT);
    EXPECT_EQUAL(REFUSAL(-1, (a.type = PERF_TYPE_HARDWARE, a.config = PERF_COUNT_HW_BRANCH_MISSES)),
                 ENOENT);
    EXPECT_EQUAL(REFUSAL(-1, (a.type = PERF_TYPE_HW_CACHE, a.config = PERF_COUNT_HW_CACHE_L1I)),
                 ENOENT);
    EXPECT_EQUAL(REFUSAL(-1, a.type = 99), ENOENT);
    EXPECT_EQUAL(REFUSAL(-1, a.exclude_user = 1), EOPNOTSUPP);
    EXPECT_EQUAL(REFUSAL(-1, a.sample_period = 1000), EOPNOTSUPP);
    EXPECT_EQUAL(REFUSAL(-1, a.precise_ip = 1), EOPNOTSUPP);
}

static void bad_arguments_get_the_kernels_errno(void)
{
    struct perf_event_attr attr = raw_attr(LOADS);
    const int child = fork();

    if (!child)
        _exit(0);
    wait_for(child);
    EXPECT_ERRNO(try_open(&attr, child, -1, -1, 0), ESRCH);
    EXPECT_ERRNO(try_open(NULL, 0, -1, -1, 0), EFAULT);
    EXPECT_ERRNO(try_open(&attr, -1, -1, -1, 0), EINVAL);
    EXPECT_ERRNO(try_open(&attr, 0, 1 << 20, -1, 0), EINVAL);
    EXPECT_ERRNO(try_open(&attr, 0, -1, -1, 1 << 10), EINVAL);
    EXPECT_ERRNO(try_open(&attr, 0, -1, STDERR_FILENO, 0), EBADF);
    EXPECT_EQUAL(REFUSAL(-1, a.read_format = 1 << 10), EINVAL);
    EXPECT_EQUAL(REFUSAL(-1, (a.type = PERF_TYPE_HARDWARE, a.config = PERF_COUNT_HW_MAX)), EINVAL);
    attr.size = PERF_ATTR_SIZE_VER0 - 8;
    EXPECT_ERRNO(try_open(&attr, 0, -1, -1, 0), E2BIG);
    EXPECT(attr.size >= PERF_ATTR_SIZE_VER5);
}

static void groups_must_fit_and_agree(void)
{
    const int leader = open_disabled(LOADS), member = open_raw(STORES, leader);

    EXPECT_EQUAL(REFUSAL(member, (void)0), EINVAL);
    EXPECT_EQUAL(REFUSAL(leader, a.pinned = 1), EINVAL);
    EXPECT_EQUAL(REFUSAL(leader, a.inherit = 1), EINVAL);
    open_raw(L1_HIT, leader);
    open_raw(L1_MISS, leader);
    EXPECT_EQUAL(REFUSAL(leader, (void)0), EINVAL);
    /* The general counters are full; each fixed one takes its own event, once. */
    open_raw(INSTRUCTIONS, leader);
    open_raw(REFERENCE_CYCLES, leader);
    EXPECT_EQUAL(REFUSAL(leader, a.config = INSTRUCTIONS), EINVAL);
    close(member);
    EXPECT_EQUAL(REFUSAL(leader, a.config = REFERENCE_CYCLES), EINVAL);
    EXPECT_EQUAL(REFUSAL(leader, a.config = INSTRUCTIONS), 0);
}

static void paranoid_binds_ordinary_users(void)
{
    struct perf_event_attr attr = raw_attr(LOADS);
    const int level = setting("/proc/sys/kernel/perf_event_paranoid");

    EXPECT(geteuid() || setuid(NOBODY) == 0 || errno == EINVAL);
    if (!geteuid())
        skip("root is the only user of this namespace");
    EXPECT_EQUAL(REFUSAL(-1, (void)0), 0);
    EXPECT_EQUAL(REFUSAL(-1, a.exclude_kernel = 0), level > 1 ? EACCES : 0);
    EXPECT_ERRNO(try_open(&attr, -1, 0, -1, 0), level > 0 ? EACCES : EOPNOTSUPP);
}

static void every_read_format_has_its_layout(void)
{
    for (uint64_t format = 0; format < 2 * FORMAT_LOST; format++) {
        struct perf_event_attr attr = raw_attr(SPLIT_LOADS);
        uint64_t words[16], expected[16], ids[2], *end = expected;
        const bool group = format & PERF_FORMAT_GROUP;

        attr.read_format = format;
        attr.disabled = 1;

        const int leader = open_attr(attr, -1), fds[2] = {leader, open_raw(SPLIT_STORES, leader)};
        control(fds[0], PERF_EVENT_IOC_ENABLE, 0);
        split_loads(77);
        control(fds[0], PERF_EVENT_IOC_DISABLE, 0);
        *end++ = group ? 2 : 77;
        if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
            *end++ = read_event(fds[1]).enabled;
        if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
            *end++ = read_event(fds[1]).running;
        for (int i = 0; i < (group ? 2 : 1); i++) {
            control(fds[i], PERF_EVENT_IOC_ID, (uint64_t)&ids[i]);
            if (group)
                *end++ = i ? 0 : 77;
            if (format & PERF_FORMAT_ID)
                *end++ = ids[i];
            if (format & FORMAT_LOST)
                *end++ = 0;
        }
        EXPECT(!group || ids[0] != ids[1]);
        EXPECT_ERRNO(read(fds[0], words, (end - expected) * 8 - 1), ENOSPC);
        EXPECT_EQUAL(read(fds[0], words, sizeof words), (end - expected) * 8);
        for (int i = 0; i < end - expected; i++)
            EXPECT_EQUAL(words[i], expected[i]);
        close(fds[0]);
        close(fds[1]);
    }
}

static void enable_disable_and_reset(void)
{
    const int fd = open_disabled(SPLIT_LOADS);

    split_loads(1);
    EXPECT_EQUAL(read_event(fd).enabled, 0);
    control(fd, PERF_EVENT_IOC_ENABLE, 0);
    split_loads(1000);
    control(fd, PERF_EVENT_IOC_DISABLE, 0);
    split_loads(5);

    const struct reading before = read_event(fd);
    EXPECT_EQUAL(before.count, 1000);
    EXPECT(before.enabled >= 3000 && before.running == before.enabled);
    control(fd, PERF_EVENT_IOC_RESET, 0);
    EXPECT_EQUAL(read_event(fd).count, 0);
    EXPECT_EQUAL(read_event(fd).enabled, before.enabled);
    prctl(PR_TASK_PERF_EVENTS_ENABLE, 0, 0, 0, 0);
    split_loads(7);
    prctl(PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0);
    split_loads(5);
    EXPECT_EQUAL(read_event(fd).count, 7);
}

static void other_file_operations_fail(void)
{
    const int fd = open_raw(LOADS, -1);
    uint64_t words[3] = {1};

    EXPECT_ERRNO(write(fd, words, 8), EINVAL);
    EXPECT_ERRNO(pread(fd, words, sizeof words, 0), ESPIPE);
    EXPECT_ERRNO(lseek(fd, 0, SEEK_SET), ESPIPE);
    EXPECT_ERRNO(ioctl(fd, PERF_EVENT_IOC_ID, NULL), EFAULT);
    EXPECT_ERRNO(ioctl(fd, PERF_EVENT_IOC_REFRESH, 1), EINVAL);
    EXPECT_ERRNO(ioctl(fd, PERF_EVENT_IOC_PERIOD, words), EINVAL);
    EXPECT_ERRNO(ioctl(fd, _IO('$', 99), 0), ENOTTY);
}

static void members_follow_their_leader(void)
{
    const int leader = open_disabled(SPLIT_LOADS), member = open_raw(SPLIT_LOADS, leader);

    split_loads(1);
    control(leader, PERF_EVENT_IOC_ENABLE, 0);
    split_loads(10);
    control(member, PERF_EVENT_IOC_DISABLE, 0);
    split_loads(100);
    control(member, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP);
    split_loads(1000);
    EXPECT_EQUAL(read_event(leader).count, 110);
    EXPECT_EQUAL(read_event(member).count, 10);
    control(leader, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
    control(leader, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP);
    split_loads(3);
    EXPECT_EQUAL(read_event(member).count, 3);
}

static void too_many_events_take_turns(void)
{
    enum {
        EVENTS = 8,
        ROUNDS = 8000000
    };
    int fds[EVENTS];
    uint64_t total = 0;

    for (int i = 0; i < EVENTS; i++)
        fds[i] = open_raw(SPLIT_LOADS, -1);
    split_loads(ROUNDS);
    prctl(PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0);
    for (int i = 0; i < EVENTS; i++) {
        const struct reading r = read_event(fds[i]);
        const double share = (double)r.running / (double)r.enabled;

        EXPECT(share > 0.4 && share < 0.6);
        EXPECT(labs((long)((double)r.count / share) - ROUNDS) < ROUNDS / 100);
        total += r.count;
    }
    EXPECT_EQUAL(total, 4 * ROUNDS);
}

static void a_pinned_event_without_a_counter_is_in_error(void)
{
    struct perf_event_attr attr = raw_attr(SPLIT_LOADS);
    const int flexible = open_raw(SPLIT_LOADS, -1);
    struct reading reading;
    int fds[5];

    attr.pinned = 1;
    for (int i = 0; i < 5; i++)
        fds[i] = open_attr(attr, -1);
    split_loads(1000000);
    EXPECT_EQUAL(read_event(fds[3]).count, 1000000);
    EXPECT_EQUAL(read_event(flexible).count, 0);
    close(fds[0]);
    split_loads(1000000);
    EXPECT_EQUAL(read(fds[4], &reading, sizeof reading), 0);
    control(fds[4], PERF_EVENT_IOC_ENABLE, 0);
    split_loads(9);
    EXPECT_EQUAL(read_event(fds[4]).count, 9);
}

static void an_exclusive_group_runs_alone(void)
{
    struct perf_event_attr attr = raw_attr(SPLIT_LOADS);

    attr.exclusive = 1;

    const int exclusive = open_attr(attr, -1), other = open_raw(SPLIT_LOADS, -1);
    split_loads(2000000);
    EXPECT(read_event(exclusive).count && read_event(other).count);
    EXPECT_EQUAL(read_event(exclusive).count + read_event(other).count, 2000000);
}

static void an_event_bound_to_a_cpu_counts_only_there(void)
{
    struct perf_event_attr attr = raw_attr(SPLIT_LOADS);
    const int cpu = pin();

    if (sysconf(_SC_NPROCESSORS_CONF) < 2)
        skip("there is only one CPU");

    const int here = try_open(&attr, 0, cpu, -1, 0), elsewhere = try_open(&attr, 0, !cpu, -1, 0);
    split_loads(50);
    EXPECT_EQUAL(read_event(here).count, 50);
    EXPECT_EQUAL(read_event(elsewhere).running, 0);
    EXPECT(read_event(elsewhere).enabled > 0);
}

static struct perf_event_attr page_faults(void)
{
    struct perf_event_attr attr = raw_attr(PERF_COUNT_SW_PAGE_FAULTS);

    attr.type = PERF_TYPE_SOFTWARE;

    const int fd = try_open(&attr, 0, -1, -1, 0);
    if (fd < 0 && (errno == EACCES || errno == EPERM || errno == ENOSYS))
        skip("the host forbids perf_event_open");
    EXPECT(fd >= 0);
    close(fd);
    return attr;
}

static void software_events_reach_the_real_kernel(void)
{
    const int fd = open_attr(page_faults(), -1);

    allocate(100 * PAGE_BYTES);
    EXPECT(read_event(fd).count >= 100);
    EXPECT_EQUAL(map_page(fd)->index, 0);
    EXPECT(rdpmc_faults(0));
}

static void run_mixed_group(int software_place)
{
    struct perf_event_attr attrs[2] = {raw_attr(SPLIT_LOADS), raw_attr(SPLIT_LOADS)};
    uint64_t words[3], again[3];

    attrs[software_place] = page_faults();
    attrs[0].disabled = 1;
    attrs[0].read_format = attrs[1].read_format = PERF_FORMAT_GROUP;

    const int leader = open_attr(attrs[0], -1);
    open_attr(attrs[1], leader);
    allocate(100 * PAGE_BYTES);
    EXPECT_EQUAL(read(leader, words, sizeof words), sizeof words);
    EXPECT(words[0] == 2 && !words[1] && !words[2]);
    control(leader, PERF_EVENT_IOC_ENABLE, 0);
    allocate(100 * PAGE_BYTES);
    split_loads(33);
    control(leader, PERF_EVENT_IOC_DISABLE, 0);
    EXPECT_EQUAL(read(leader, words, sizeof words), sizeof words);
    EXPECT(words[1 + software_place] >= 100);
    EXPECT_EQUAL(words[2 - software_place], 33);
    allocate(100 * PAGE_BYTES);
    EXPECT_EQUAL(read(leader, again, sizeof again), sizeof again);
    EXPECT_EQUAL(again[1 + software_place], words[1 + software_place]);
    control(leader, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
    EXPECT_EQUAL(read(leader, words, sizeof words), sizeof words);
    EXPECT(!words[1] && !words[2]);
}

static void a_group_may_mix_software_and_hardware(void)
{
    run_mixed_group(0);
    run_mixed_group(1);
}

const struct guest_case guest_cases[] = {
    CASE(what_is_not_modelled_is_refused, ""),
    CASE(bad_arguments_get_the_kernels_errno, ""),
    CASE(groups_must_fit_and_agree, ""),
    CASE(paranoid_binds_ordinary_users, ""),
    CASE(every_read_format_has_its_layout, ""),
    CASE(enable_disable_and_reset, ""),
    CASE(other_file_operations_fail, ""),
    CASE(members_follow_their_leader, ""),
    CASE(too_many_events_take_turns, ""),
    CASE(a_pinned_event_without_a_counter_is_in_error, ""),
    CASE(an_exclusive_group_runs_alone, ""),
    CASE(an_event_bound_to_a_cpu_counts_only_there, ""),
    CASE(software_events_reach_the_real_kernel, ""),
    CASE(a_group_may_mix_software_and_hardware, ""),
    {0},
};
