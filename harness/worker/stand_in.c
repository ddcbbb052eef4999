/* A hardware event becomes a software event, so that its system calls run the real kernel. Its page
 * becomes plain memory that permits rdpmc. Each rdpmc becomes rdtsc, which has the same length and
 * outputs, when it first faults.
 *
 * libc's syscall, mmap and stat are diverted by a jump at their entry, which is taken out again. A
 * wrapper or a seccomp filter would stay, and add its own cost to the calls that are timed. */
#include "stand_in.h"

#include "job/job.h"
#include "papi_component/counters/group.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <ucontext.h>

#define ERRNO_MAX 4095

static const uint8_t rdpmc_code[] = {0x0f, 0x33}, rdtsc_code[] = {0x0f, 0x31};

/* movabs $target, %r11; jmp *%r11 */
struct __attribute__((packed)) jump {
    uint8_t load[2];
    uintptr_t target;
    uint8_t go[3];
};

static struct diversion {
    uint8_t *entry;
    uint8_t original[sizeof(struct jump)];
} diversions[3];

/* The page stays executable throughout: this very code may be on it. */
static int write_code(uint8_t *at, const uint8_t *code, size_t bytes)
{
    uint8_t *page = at - (uintptr_t)at % PAGE_BYTES;
    const size_t length = (size_t)(at - page) + bytes;

    if (mprotect(page, length, PROT_READ | PROT_WRITE | PROT_EXEC))
        return -errno;
    memcpy(at, code, bytes);
    return mprotect(page, length, PROT_READ | PROT_EXEC) ? -errno : 0;
}

/* Any other fault comes again, and ends the worker. */
static void replace_rdpmc(int number, siginfo_t *fault, void *context)
{
    uint8_t *at = (uint8_t *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];

    if (fault->si_code != SI_KERNEL || memcmp(at, rdpmc_code, sizeof rdpmc_code) != 0 ||
        write_code(at, rdtsc_code, sizeof rdtsc_code))
        signal(number, SIG_DFL);
}

static int64_t call_kernel(int64_t number, const int64_t arguments[6])
{
    register int64_t fourth __asm__("r10") = arguments[3], fifth __asm__("r8") = arguments[4],
                            sixth __asm__("r9") = arguments[5];

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                       "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    if (number >= 0 || number < -ERRNO_MAX)
        return number;
    errno = (int)-number;
    return -1;
}

/* The caller's attributes may be of another version and size, so they are changed in place. */
static int64_t diverted_syscall(int64_t number, struct perf_event_attr *attr, int64_t second,
                                int64_t third, int64_t fourth, int64_t fifth, int64_t sixth)
{
    const int64_t arguments[] = {(intptr_t)attr, second, third, fourth, fifth, sixth};

    if (number != SYS_perf_event_open)
        return call_kernel(number, arguments);

    const uint32_t type = attr->type;
    const uint64_t config = attr->config;
    attr->type = PERF_TYPE_SOFTWARE;
    attr->config = STAND_IN_EVENT.config;

    const int64_t descriptor = call_kernel(number, arguments);
    attr->type = type;
    attr->config = config;
    return descriptor;
}

/* An event's real page stays mapped, so that Linux goes on updating it as it would a counter's. */
static void *diverted_mmap(void *address, size_t bytes, int protection, int flags, int descriptor,
                           off_t offset)
{
    const int64_t arguments[] = {(intptr_t)address, (int64_t)bytes, protection, flags,
                                 descriptor,        offset};
    struct perf_event_mmap_page *real = (void *)call_kernel(SYS_mmap, arguments);
    uint64_t id;

    if (real == MAP_FAILED || descriptor < 0 || ioctl(descriptor, PERF_EVENT_IOC_ID, &id))
        return real;

    struct perf_event_mmap_page *page =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED) {
        *page = *real;
        page->index = 1;
        page->cap_user_rdpmc = 1;
        page->pmc_width = PAPI_RDPMC_USUAL_WIDTH;
        page->time_enabled = page->time_running = 1;
    }
    return page;
}

/* LIKWID drops the events of a PMU that sysfs does not list. */
static int diverted_stat(const char *path, struct stat *file)
{
    return fstatat(
        AT_FDCWD, strcmp(path, RDPMC_PMU_DIRECTORY "/cpu") ? path : RDPMC_PMU_DIRECTORY "/software",
        file, 0);
}

static int divert(struct diversion *diversion, const char *function, uintptr_t target)
{
    const struct jump jump = {{0x49, 0xbb}, target, {0x41, 0xff, 0xe3}};

    diversion->entry = dlsym(dlopen(LIBC_SO, RTLD_LAZY), function);
    if (!diversion->entry) /* glibc has stat from 2.33 on */
        return 0;
    memcpy(diversion->original, diversion->entry, sizeof jump);
    return write_code(diversion->entry, (const uint8_t *)&jump, sizeof jump);
}

/* The libraries would blame the missing PMU. */
static int check_permission(struct rdpmc_error *error)
{
    struct rdpmc_group group;
    struct rdpmc_cpu cpu;

    rdpmc_cpu_detect(&cpu);
    if (rdpmc_group_open(&group, &cpu, &STAND_IN_EVENT, 1, true, error))
        return rdpmc_wrap(error, error->code, "the stand-in for a counter is a software event: %s",
                          error->cause);
    rdpmc_group_close(&group);
    return 0;
}

int stand_in_begin(struct rdpmc_error *error)
{
    if (check_permission(error))
        return error->code;

    int status = divert(&diversions[0], "syscall", (uintptr_t)diverted_syscall);
    if (!status)
        status = divert(&diversions[1], "mmap", (uintptr_t)diverted_mmap);
    if (!status)
        status = divert(&diversions[2], "stat", (uintptr_t)diverted_stat);
    if (status)
        return rdpmc_fail(error, status,
                          "the stand-in for a counter must change the worker's code, and a "
                          "security policy forbids that (mprotect: %s)",
                          strerror(-status));
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = replace_rdpmc, .sa_flags = SA_SIGINFO},
              NULL);
    return 0;
}

void stand_in_end(void)
{
    for (size_t i = 0; i < sizeof diversions / sizeof diversions[0] && diversions[i].entry; i++)
        write_code(diversions[i].entry, diversions[i].original, sizeof diversions[i].original);
}
