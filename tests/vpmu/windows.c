/* Windows for blame.sh and tools.sh. Each measures `culprit`, and prints the count that it got. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "../../vpmu/vpmu.h"
#include "guest.h"

#define MSR_FIXED0 0x309
#define MSR_FIXED_CONTROL 0x38d
#define FIXED0_USR 2

/* The descriptors that the scripts give to perf stat --control. */
#define CONTROL_FD 8
#define ACK_FD 9

static _Alignas(LINE_BYTES) char lines[10 * LINE_BYTES];

/* 1 + 10 * 4 + 1 instructions; ten lines, and that of the return address. */
void culprit(const char *first_line);
__asm__(".text; .type culprit, @function; culprit:\n"
        "mov $10, %eax\n"
        "1: mov (%rdi), %rdx; add $64, %rdi; dec %eax; jnz 1b\n"
        "ret; .size culprit, . - culprit");

static void mark(int open)
{
    EXPECT_ERRNO(prctl(VPMU_PRCTL_BLAME, open, 0, 0, 0), 0);
}

static void report(uint64_t count)
{
    mark(0);
    printf("%" PRIu64 "\n", count);
}

static void by_rdpmc(void)
{
    const uint32_t ecx = map_page(open_raw(INSTRUCTIONS, -1))->index - 1;

    mark(1);
    culprit(lines);

    const uint64_t start = rdpmc(ecx);
    culprit(lines);

    const uint64_t end = rdpmc(ecx);
    culprit(lines);
    report(end - start);
}

/* As PAPI_accum does. */
static void by_read_and_reset(void)
{
    const int fd = open_raw(INSTRUCTIONS, -1), other = open_raw(LOADS, -1);

    mark(1);
    read_event(fd);
    control(fd, PERF_EVENT_IOC_RESET, 0);
    culprit(lines);
    read_event(other);

    const uint64_t count = read_event(fd).count;
    control(fd, PERF_EVENT_IOC_RESET, 0);
    report(count);
}

static void by_msr(void)
{
    uint64_t start, end, enable = FIXED0_USR;
    char path[32];

    snprintf(path, sizeof path, "/dev/cpu/%d/msr", pin());

    const int fd = open(path, O_RDWR);
    EXPECT_EQUAL(pwrite(fd, &enable, 8, MSR_FIXED_CONTROL), 8);
    mark(1);
    EXPECT_EQUAL(pread(fd, &start, 8, MSR_FIXED0), 8);
    culprit(lines);
    EXPECT_EQUAL(pread(fd, &end, 8, MSR_FIXED0), 8);
    report(end - start);
}

static void tell_perf(const char *command, size_t bytes)
{
    char ack[8];

    EXPECT_EQUAL(write(CONTROL_FD, command, bytes), bytes);
    EXPECT(read(ACK_FD, ack, sizeof ack) > 0);
}

static void by_perf_control(void)
{
    mark(1);
    split_loads(1);
    culprit(lines);
    tell_perf("enable\n", 7);
    split_loads(1000);
    culprit(lines);
    tell_perf("disable\n", 8);
    split_loads(10);
    mark(0);
}

static void unmarked(void)
{
    culprit(lines);
}

const struct guest_case guest_cases[] = {
    CASE(by_rdpmc, NULL),        CASE(by_read_and_reset, NULL), CASE(by_msr, NULL),
    CASE(by_perf_control, NULL), CASE(unmarked, NULL),          {0},
};
