/* The main program and the helpers of the test programs that run on the virtual PMU. */
#include "guest.h"

#include <inttypes.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_SKIPPED 77

void expect_equal(int64_t actual, int64_t expected, const char *text, const char *file, int line)
{
    if (actual == expected)
        return;
    fprintf(stderr, "%s:%d: %s is %" PRId64 ", not %" PRId64 "\n", file, line, text, actual,
            expected);
    exit(EXIT_FAILURE);
}

_Noreturn void skip(const char *reason)
{
    puts(reason);
    exit(EXIT_SKIPPED);
}

void needs_host_flag(const char *flag)
{
    const char *flags = getenv("HOST_FLAGS");
    char word[64];

    EXPECT(flags);
    snprintf(word, sizeof word, " %s ", flag);
    if (flags && !strstr(flags, word)) {
        snprintf(word, sizeof word, "the host has no %s", flag);
        skip(word);
    }
}

int setting(const char *path)
{
    FILE *file = fopen(path, "re");
    char text[32];

    if (!file)
        return -1;
    EXPECT(fgets(text, sizeof text, file));
    fclose(file);
    return (int)strtol(text, NULL, 10);
}

struct perf_event_attr raw_attr(uint64_t config)
{
    return (struct perf_event_attr){.type = PERF_TYPE_RAW,
                                    .size = sizeof(struct perf_event_attr),
                                    .config = config,
                                    .read_format = TIMES,
                                    .exclude_kernel = 1};
}

int try_open(struct perf_event_attr *attr, int pid, int cpu, int leader, uint64_t flags)
{
    return (int)syscall(SYS_perf_event_open, attr, pid, cpu, leader, flags);
}

int open_attr(struct perf_event_attr attr, int leader)
{
    const int fd = try_open(&attr, 0, -1, leader, 0);

    EXPECT_ERRNO(fd, 0);
    return fd;
}

int open_raw(uint64_t config, int leader)
{
    return open_attr(raw_attr(config), leader);
}

int open_disabled(uint64_t config)
{
    struct perf_event_attr attr = raw_attr(config);

    attr.disabled = 1;
    return open_attr(attr, -1);
}

user_page *map_page(int fd)
{
    user_page *page = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, fd, 0);

    EXPECT_ERRNO(page, 0);
    return page;
}

void control(int fd, uint64_t request, uint64_t argument)
{
    EXPECT_ERRNO(ioctl(fd, request, argument), 0);
}

struct reading read_event(int fd)
{
    struct reading reading;

    EXPECT_EQUAL(read(fd, &reading, sizeof reading), sizeof reading);
    return reading;
}

int pin(void)
{
    const int cpu = sched_getcpu();
    cpu_set_t set;

    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    EXPECT_ERRNO(sched_setaffinity(0, sizeof set, &set), 0);
    return cpu;
}

int wait_for(int pid)
{
    int status;

    EXPECT_EQUAL(waitpid(pid, &status, 0), pid);
    return status;
}

static sigjmp_buf after_fault;

static void on_fault(int signal, siginfo_t *information, void *context)
{
    (void)signal, (void)context;
    siglongjmp(after_fault, information->si_code);
}

bool rdpmc_faults(uint32_t ecx)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);

    const int code = sigsetjmp(after_fault, 1);
    if (!code)
        rdpmc(ecx);
    signal(SIGSEGV, SIG_DFL);
    /* A general-protection fault has no address, and so comes as SI_KERNEL. */
    EXPECT(!code || code == SI_KERNEL);
    return code;
}

char *allocate(size_t bytes)
{
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    EXPECT_ERRNO(memory, 0);
    for (size_t i = 0; i < bytes; i += PAGE_BYTES)
        memory[i] = 1;
    return memory;
}

int main(int argc, char **argv)
{
    for (const struct guest_case *each = guest_cases; each->name; each++) {
        if (argc == 1 && each->options)
            printf("%s %s\n", each->name, each->options);
        if (argc > 1 && !strcmp(argv[1], each->name)) {
            each->run();
            return EXIT_SUCCESS;
        }
    }
    return argc == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
