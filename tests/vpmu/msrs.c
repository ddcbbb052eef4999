/* The msr device, and the files that stand in for the host's. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "guest.h"

#define PMC0 0xc1
#define EVTSEL0 0x186
#define PREFETCH_CONTROL 0x1a4
#define FIXED0 0x309
#define FIXED_CONTROL 0x38d
#define GLOBAL_STATUS 0x38e
#define GLOBAL_CONTROL 0x38f
#define GLOBAL_STATUS_RESET 0x390
#define FULL_WIDTH_PMC0 0x4c1
#define PACKAGE_ENERGY 0x611

#define USR (1U << 16)
#define OS (1U << 17)
#define EN (1U << 22)

static int device;

static int open_device(int cpu, int flags)
{
    char path[32];

    snprintf(path, sizeof path, "/dev/cpu/%d/msr", cpu);

    const int fd = open(path, flags);
    EXPECT_ERRNO(fd, 0);
    return fd;
}

static uint64_t get(uint32_t msr)
{
    uint64_t value;

    EXPECT_EQUAL(pread(device, &value, sizeof value, msr), sizeof value);
    return value;
}

/* Gives 0 or the errno. */
static int try_set(uint32_t msr, uint64_t value)
{
    return pwrite(device, &value, sizeof value, msr) < 0 ? errno : 0;
}

static void set(uint32_t msr, uint64_t value)
{
    EXPECT_EQUAL(try_set(msr, value), 0);
}

static void a_counter_runs_when_both_controls_allow(void)
{
    device = open_device(pin(), O_RDWR);
    set(EVTSEL0 + 2, SPLIT_LOADS | USR);
    split_loads(1);
    set(EVTSEL0 + 2, SPLIT_LOADS | USR | OS | EN);
    split_loads(10);
    set(GLOBAL_CONTROL, 0xb);
    split_loads(100);
    EXPECT_EQUAL(get(PMC0 + 2), 10);
    map_page(open_disabled(LOADS));
    EXPECT_EQUAL(rdpmc(2), 10);

    set(FIXED_CONTROL, 0x2);
    EXPECT_EQUAL(get(FIXED0), 0);
    set(GLOBAL_CONTROL, UINT64_C(1) << 32);
    spin(500000);
    EXPECT_EQUAL(get(FIXED0) / 10000, 100);
}

static void counters_have_48_bits_and_report_overflow(void)
{
    device = open_device(pin(), O_RDWR);
    set(PMC0, 0xfffffffb);
    EXPECT_EQUAL(get(PMC0), COUNTER_MASK - 4);
    set(EVTSEL0, SPLIT_LOADS | USR | EN);
    split_loads(8);
    EXPECT_EQUAL(get(PMC0), 3);
    EXPECT_EQUAL(get(GLOBAL_STATUS), 1);
    set(GLOBAL_STATUS_RESET, 1);
    EXPECT_EQUAL(get(GLOBAL_STATUS), 0);
    set(FULL_WIDTH_PMC0, UINT64_C(1) << 40);
    EXPECT_EQUAL(get(PMC0), UINT64_C(1) << 40);
    EXPECT_EQUAL(try_set(FULL_WIDTH_PMC0, UINT64_C(1) << 48), EIO);
}

static void registers_belong_to_a_cpu_and_not_to_a_process(void)
{
    const int cpu = pin();

    if (sysconf(_SC_NPROCESSORS_CONF) < 2)
        skip("there is only one CPU");
    device = open_device(!cpu, O_RDWR);
    set(EVTSEL0, SPLIT_LOADS | USR | EN);
    split_loads(5);
    EXPECT_EQUAL(get(PMC0), 0);

    device = open_device(cpu, O_RDWR);
    set(EVTSEL0, SPLIT_LOADS | USR | EN);

    const int child = fork();
    split_loads(child ? 1 : 1000);
    if (!child)
        _exit(0);
    EXPECT_EQUAL(wait_for(child), 0);
    EXPECT_EQUAL(get(PMC0), 1001);
}

static void a_perf_event_shows_in_the_registers(void)
{
    device = open_device(pin(), O_RDONLY);

    const int fd = open_raw(SPLIT_LOADS, -1);
    const uint32_t counter = map_page(fd)->index - 1;
    const uint64_t start = get(PMC0 + counter);

    split_loads(21);
    EXPECT_EQUAL(get(PMC0 + counter) - start, 21);
    EXPECT_EQUAL(get(PMC0 + counter), rdpmc(counter));
    EXPECT_EQUAL(get(EVTSEL0 + counter) & (0xffff | USR | OS | EN), SPLIT_LOADS | USR | EN);
    control(fd, PERF_EVENT_IOC_DISABLE, 0);
    EXPECT_EQUAL(get(EVTSEL0 + counter) & (0xffff | USR | OS | EN), SPLIT_LOADS | USR);
}

static void the_device_refuses_what_is_not_modelled(void)
{
    uint64_t value = 0;

    device = open_device(0, O_RDWR);
    EXPECT_EQUAL(try_set(EVTSEL0, MISPREDICTIONS | USR | EN), EIO);
    EXPECT_EQUAL(try_set(EVTSEL0, LOADS | OS | EN), EIO);
    EXPECT_EQUAL(try_set(EVTSEL0 + 4, 0), EIO);
    EXPECT_EQUAL(try_set(FIXED_CONTROL, 0x1), EIO);
    EXPECT_EQUAL(try_set(GLOBAL_CONTROL, 0x10), EIO);
    EXPECT_EQUAL(try_set(PREFETCH_CONTROL, 0), EIO);
    EXPECT_ERRNO(pread(device, &value, sizeof value, PACKAGE_ENERGY), EIO);
    EXPECT_ERRNO(pread(device, &value, 4, PMC0), EINVAL);
    EXPECT_EQUAL(lseek(device, PREFETCH_CONTROL, SEEK_SET), PREFETCH_CONTROL);
    EXPECT_EQUAL(read(device, &value, sizeof value), sizeof value);
    EXPECT_EQUAL(value, 0xf);
    device = open_device(0, O_RDONLY);
    EXPECT_EQUAL(try_set(PMC0, 0), EBADF);
}

/* Each path is first shown to be the overlay's, so that no attempt can reach the host's. */
static void the_overlay_is_read_only_by_every_route(void)
{
    const int folder = open("/sys/bus/event_source/devices", O_RDONLY | O_DIRECTORY);
    struct stat overlay = {0}, host = {0}, file = {0};

    EXPECT(fstat(folder, &overlay) == 0 && stat("/sys", &host) == 0);
    EXPECT(overlay.st_dev != host.st_dev);
    EXPECT(fstatat(folder, "cpu/rdpmc", &file, 0) == 0 && file.st_dev == overlay.st_dev);
    EXPECT_ERRNO(openat(folder, "cpu/rdpmc", O_WRONLY), EACCES);
    EXPECT_ERRNO(chdir("/proc/sys"), 0);
    EXPECT(stat("./vm/../kernel//nmi_watchdog", &file) == 0 && file.st_dev == overlay.st_dev);
    EXPECT_ERRNO(open("./vm/../kernel//nmi_watchdog", O_WRONLY), EACCES);
    EXPECT_ERRNO(access("/dev/mem", F_OK), ENOENT);
    EXPECT_ERRNO(access("/dev/msr0", F_OK), ENOENT);
    EXPECT_ERRNO(access("/dev/cpu/0/msr_safe", F_OK), ENOENT);
    EXPECT_ERRNO(access("/proc/bus/pci", F_OK), ENOENT);
}

static struct sockaddr_un socket_of_daemon(int pid)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    snprintf(address.sun_path, sizeof address.sun_path, "./likwid-%d", pid);
    return address;
}

/* As LIKWID connects, but without its pauses: on Linux the tries would be spent at once. */
static void a_slow_likwid_daemon_is_waited_for(void)
{
    const int daemon = fork(), end = socket(AF_UNIX, SOCK_STREAM, 0);
    const struct sockaddr_un address = socket_of_daemon(daemon ? daemon : getpid());
    int tries = 1000;

    alarm(60); /* in both, should the other fail */
    if (!daemon) {
        sleep(2);
        _exit(bind(end, (const struct sockaddr *)&address, sizeof address) || listen(end, 1) ||
              accept(end, NULL, NULL) < 0);
    }
    while (connect(end, (const struct sockaddr *)&address, sizeof address) && tries)
        tries -= errno == ENOENT;
    EXPECT(tries > 0);
    EXPECT_EQUAL(wait_for(daemon), 0);
}

const struct guest_case guest_cases[] = {
    CASE(a_counter_runs_when_both_controls_allow, ""),
    CASE(counters_have_48_bits_and_report_overflow, ""),
    CASE(registers_belong_to_a_cpu_and_not_to_a_process, ""),
    CASE(a_perf_event_shows_in_the_registers, ""),
    CASE(the_device_refuses_what_is_not_modelled, ""),
    CASE(the_overlay_is_read_only_by_every_route, ""),
    CASE(a_slow_likwid_daemon_is_waited_for, ""),
    {0},
};
