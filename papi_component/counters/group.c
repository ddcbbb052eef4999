/* A perf_event group of the calling thread, with each event's user page mapped. */
#include "group.h"

#include "bare.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HYBRID_TYPE_SHIFT 32
#define SMT_PATH "/sys/devices/system/cpu/smt/active"

#define SAME_PLACE(field)                                                                          \
    _Static_assert(offsetof(papi_rdpmc_page_t, field) ==                                           \
                       offsetof(struct perf_event_mmap_page, field),                               \
                   #field)
SAME_PLACE(lock);
SAME_PLACE(index);
SAME_PLACE(offset);
SAME_PLACE(time_enabled);
SAME_PLACE(time_running);
SAME_PLACE(capabilities);
SAME_PLACE(pmc_width);

const char *const rdpmc_fence_names[] = {"none", "lfence", "mfence", "cpuid", NULL};

const struct rdpmc_event rdpmc_any_event = {RDPMC_EVENT_GENERIC, RDPMC_DOMAIN_USER,
                                            PERF_COUNT_HW_INSTRUCTIONS, 0};

struct perf_event_attr rdpmc_event_attr(const struct rdpmc_event *event,
                                        const struct rdpmc_pmu *pmu)
{
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = pmu->type,
        .config = event->config,
        .config1 = event->config1,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .exclude_user = event->domain == RDPMC_DOMAIN_KERNEL,
        .exclude_kernel = !(event->domain & RDPMC_DOMAIN_KERNEL),
        .exclude_hv = 1,
    };

    if (event->kind == RDPMC_EVENT_SOFTWARE) {
        attr.type = PERF_TYPE_SOFTWARE;
    } else if (event->kind != RDPMC_EVENT_RAW) {
        attr.type = event->kind == RDPMC_EVENT_CACHE ? PERF_TYPE_HW_CACHE : PERF_TYPE_HARDWARE;
        attr.config |= pmu->hybrid ? (uint64_t)pmu->type << HYBRID_TYPE_SHIFT : 0;
    }
    return attr;
}

static int explain_denial(const struct rdpmc_event *event, struct rdpmc_error *error)
{
    const bool sees_sibling = event->kind == RDPMC_EVENT_RAW && event->config & EVTSEL_ANY;
    const int32_t needed = sees_sibling ? 0 : event->domain & RDPMC_DOMAIN_KERNEL ? 1 : 2;
    int64_t level;

    if (rdpmc_read_setting(RDPMC_PARANOID_PATH, &level) && level > needed)
        return rdpmc_advise_command(
            rdpmc_error_set(error, -EACCES, "no permission: perf_event_paranoid is %" PRId64,
                            level),
            "sudo sysctl kernel.perf_event_paranoid=%d", needed);
    return rdpmc_advise(
        rdpmc_error_set(error, -EACCES,
                        "no permission: a seccomp or security policy forbids perf_event_open"),
        "in Docker, add '--cap-add PERFMON'");
}

static int explain_no_rdpmc(const struct rdpmc_pmu *pmu, struct rdpmc_error *error)
{
    return rdpmc_advise_command(rdpmc_error_set(error, -EOPNOTSUPP, "rdpmc is turned off"),
                                "echo 1 | sudo tee " RDPMC_PMU_DIRECTORY "/%s/rdpmc", pmu->name);
}

static int explain_open(int cause, const struct rdpmc_event *event, bool has_leader,
                        struct rdpmc_error *error)
{
    if (cause == EACCES || cause == EPERM)
        return explain_denial(event, error);
    if (has_leader && (cause == EINVAL || cause == ENOSPC))
        return rdpmc_advise(
            rdpmc_error_set(error, -ENOSPC, "the events do not fit the counters together"),
            "split them between sets");
    if (cause == ENOENT || cause == EOPNOTSUPP || cause == EINVAL || cause == ENODEV)
        return rdpmc_fail(error, -ENOENT, "this PMU does not count it%s (perf_event_open: %s)",
                          event->domain == RDPMC_DOMAIN_KERNEL ? " in kernel mode" : "",
                          strerror(cause));
    if (cause == EMFILE)
        return rdpmc_advise(rdpmc_error_set(error, -cause, "each event needs a file descriptor"),
                            "raise 'ulimit -n'");
    return rdpmc_fail(error, -cause, "perf_event_open: %s", strerror(cause));
}

static int open_counter(struct rdpmc_counter *counter, const struct rdpmc_event *event,
                        const struct rdpmc_pmu *pmu, int leader, struct rdpmc_error *error)
{
    struct perf_event_attr attr = rdpmc_event_attr(event, pmu);

    if (event->kind == RDPMC_EVENT_RAW && event->config & EVTSEL_INTEL_UMASK_HIGH &&
        !rdpmc_pmu_has_wide_umask(pmu))
        return rdpmc_fail(error, -ENOENT,
                          "this Linux would drop the unit mask's second byte, and count another "
                          "event; it takes a kernel that knows this CPU");
    attr.disabled = attr.pinned = leader < 0;
    counter->fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
    if (counter->fd < 0)
        return explain_open(errno, event, leader >= 0, error);

    struct perf_event_mmap_page *page =
        mmap(NULL, RDPMC_PAGE_BYTES, PROT_READ, MAP_SHARED, counter->fd, 0);
    if (page == MAP_FAILED) {
        const int cause = errno;

        close(counter->fd);
        return rdpmc_advise(
            rdpmc_error_set(error, -ENOMEM, "cannot map an event's page: %s", strerror(cause)),
            "raise kernel.perf_event_mlock_kb");
    }
    counter->page = counter->mapping = (papi_rdpmc_page_t *)page;
    counter->needs_syscall = !(page->capabilities & RDPMC_PAGE_ALLOWS_RDPMC);
    counter->never_rests = false;
    return 0;
}

static void close_counter(struct rdpmc_counter *counter)
{
    counter->bare_page.index = 0; /* without the mapping, rdpmc would fault */
    if (counter->mapping)
        munmap(counter->mapping, RDPMC_PAGE_BYTES);
    if (counter->fd >= 0)
        close(counter->fd);
}

enum rdpmc_access rdpmc_access_probe(const struct rdpmc_cpu *cpu, struct rdpmc_error *reason)
{
    struct rdpmc_counter counter = {.fd = -1};

    /* The event stays disabled: on a counter it would overwrite what wrmsr had programmed. */
    const int status = open_counter(&counter, &rdpmc_any_event, &cpu->pmu, -1, reason);

    if (status == -ENOENT || status == -ENOSYS || (status == -EACCES && !cpu->pmu.listed)) {
        rdpmc_error_set(reason, -ENODEV, "no PMU: the kernel has no hardware counters");
        rdpmc_error_advise(reason,
                           "a virtual machine needs them passed through (QEMU: -cpu host,pmu=on)");
        return RDPMC_ACCESS_NO_PMU;
    }
    if (status)
        return RDPMC_ACCESS_DENIED;
    close_counter(&counter);
    if (!counter.needs_syscall)
        return RDPMC_ACCESS_READY;
    explain_no_rdpmc(&cpu->pmu, reason);
    return RDPMC_ACCESS_NO_RDPMC;
}

static int open_bare(struct rdpmc_group *group, const struct rdpmc_cpu *cpu, uint32_t ecx,
                     struct rdpmc_error *error)
{
    struct rdpmc_counter *counter = &group->counters[group->count];
    const bool fixed = ecx & RDPMC_ECX_FIXED;
    const uint32_t existing = fixed ? cpu->fixed_counters : cpu->general_counters;

    if ((ecx & ~RDPMC_ECX_FIXED) >= existing)
        return rdpmc_fail(error, -ENOENT, "this CPU has only %u %s counters", existing,
                          fixed ? "fixed" : "general");

    const int32_t pinned = rdpmc_cpu_pinned(error);
    if (pinned < 0)
        return pinned;

    const int status = open_counter(counter, &rdpmc_any_event, &cpu->pmu, -1, error);
    if (status)
        return status;
    group->bare_cpu = pinned;
    counter->bare_page =
        (papi_rdpmc_page_t){.index = ecx + 1, .pmc_width = (uint16_t)cpu->counter_width};
    counter->page = &counter->bare_page;
    return 0;
}

static int add_event(struct rdpmc_group *group, const struct rdpmc_cpu *cpu,
                     const struct rdpmc_event *event, bool allow_syscall, struct rdpmc_error *error)
{
    struct rdpmc_counter *counter = &group->counters[group->count];
    const bool bare = event->kind == RDPMC_EVENT_BARE;

    if (group->count && bare != (group->bare_cpu >= 0))
        return rdpmc_fail(error, -ENOSPC,
                          "bare counters cannot share a set with other events: Linux might "
                          "reprogram them");

    const int status = bare ? open_bare(group, cpu, (uint32_t)event->config, error)
                            : open_counter(counter, event, &cpu->pmu, group->leader, error);
    if (status)
        return status;
    group->count++;
    group->meets_smt_erratum |= event->kind == RDPMC_EVENT_RAW &&
                                rdpmc_core_leaks_between_siblings(cpu->core, event->config);
    if (!bare && group->leader < 0)
        group->leader = counter->fd;
    if (!counter->needs_syscall || (allow_syscall && !bare))
        return 0;
    if (event->kind == RDPMC_EVENT_SOFTWARE)
        return rdpmc_advise(
            rdpmc_error_set(error, -EOPNOTSUPP, "rdpmc cannot read a software event"),
            "PAPI_RDPMC_FALLBACK=read allows a system call");
    return explain_no_rdpmc(&cpu->pmu, error);
}

int rdpmc_group_open(struct rdpmc_group *group, const struct rdpmc_cpu *cpu,
                     const struct rdpmc_event *events, uint32_t count, bool allow_syscall,
                     struct rdpmc_error *error)
{
    group->count = 0;
    group->leader = group->bare_cpu = -1;
    group->meets_smt_erratum = false;
    group->cpu = *cpu;
    if (count > RDPMC_GROUP_MAX)
        return rdpmc_fail(error, -ENOSPC, "a set holds at most %d events", RDPMC_GROUP_MAX);
    if (rdpmc_cpu_check_one_kind(cpu, error))
        return -EINVAL;
    for (uint32_t i = 0; i < count; i++) {
        const int status = add_event(group, cpu, &events[i], allow_syscall, error);

        if (status) {
            rdpmc_group_close(group);
            return status;
        }
    }
    return 0;
}

int rdpmc_counter_read(const struct rdpmc_counter *counter, struct rdpmc_reading *reading)
{
    const ssize_t size = read(counter->fd, reading, sizeof *reading);

    /* A pinned leader that lost its counters reads as end of file. */
    return size == sizeof *reading ? 0 : -EBUSY;
}

static int check_bare_counters(struct rdpmc_group *group, struct rdpmc_error *error)
{
    for (uint32_t i = 0; i < group->count; i++) {
        struct rdpmc_counter *counter = &group->counters[i];
        const uint32_t ecx = counter->bare_page.index - 1;
        const int status = rdpmc_bare_check(&group->cpu, (uint32_t)group->bare_cpu, ecx, error);

        if (status)
            return status;

        /* Instructions and core cycles, if they are counted in user mode. */
        const uint64_t first = papi_rdpmc_raw(ecx);
        counter->never_rests = ecx - RDPMC_ECX_FIXED < 2 && papi_rdpmc_raw(ecx) != first;
    }
    return 0;
}

static int explain_shortage(const struct rdpmc_group *group, struct rdpmc_error *error)
{
    int64_t smt;

    if (group->meets_smt_erratum && rdpmc_read_setting(SMT_PATH, &smt) && smt)
        return rdpmc_advise(
            rdpmc_error_set(error, -EBUSY,
                            "too few counters are free: on %s with SMT, Linux allows two general "
                            "counters once a load or store event is among them",
                            group->cpu.core->name),
            "use fewer events, or turn SMT off in the firmware");
    if (rdpmc_watchdog_is_on())
        return rdpmc_advise_command(
            rdpmc_error_advise(
                rdpmc_error_set(
                    error, -EBUSY,
                    "too few counters are free: the NMI watchdog or another program holds some"),
                "use fewer events"),
            "sudo sysctl kernel.nmi_watchdog=0");
    return rdpmc_advise(
        rdpmc_error_set(error, -EBUSY, "too few counters are free: another program holds some"),
        "use fewer events");
}

int rdpmc_group_enable(struct rdpmc_group *group, struct rdpmc_error *error)
{
    struct rdpmc_reading reading;

    if (group->leader < 0)
        return check_bare_counters(group, error);
    if (ioctl(group->leader, PERF_EVENT_IOC_ENABLE, 0))
        return rdpmc_fail(error, -EIO, "cannot enable the events: %s", strerror(errno));
    return rdpmc_counter_read(&group->counters[0], &reading) ? explain_shortage(group, error) : 0;
}

void rdpmc_group_disable(const struct rdpmc_group *group)
{
    if (group->count && group->leader >= 0)
        ioctl(group->leader, PERF_EVENT_IOC_DISABLE, 0);
}

void rdpmc_group_close(struct rdpmc_group *group)
{
    while (group->count)
        close_counter(&group->counters[--group->count]);
    group->leader = group->bare_cpu = -1;
}

void rdpmc_group_disown(struct rdpmc_group *group)
{
    for (uint32_t i = 0; i < group->count; i++) {
        struct rdpmc_counter *counter = &group->counters[i];

        if (counter->fd < 0)
            continue;
        close(counter->fd);
        counter->fd = -1;
        counter->bare_page.index = 0;
        counter->bare_page.lock += 2;
        /* An inline reader may still point here. A page of zeros tells it "not on a counter". */
        if (mmap(counter->mapping, RDPMC_PAGE_BYTES, PROT_READ,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != counter->mapping)
            counter->mapping = NULL;
    }
    group->leader = -1;
}

int rdpmc_group_bind(const struct rdpmc_group *group, papi_rdpmc_reader_t *reader,
                     struct rdpmc_error *error)
{
    if (group->count > PAPI_RDPMC_EVENTS_MAX)
        return rdpmc_fail(error, -E2BIG, "the inline reader takes at most %d events",
                          PAPI_RDPMC_EVENTS_MAX);
    *reader = (papi_rdpmc_reader_t){.events = group->count, .thread = papi_rdpmc_thread()};
    for (uint32_t i = 0; i < group->count; i++) {
        const papi_rdpmc_page_t *page = group->counters[i].page;
        papi_rdpmc_sample_t sample;

        if (group->counters[i].needs_syscall)
            return rdpmc_fail(error, -EOPNOTSUPP, "rdpmc cannot read event %u of the set", i + 1);
        if (!papi_rdpmc_sample(page, &sample))
            return rdpmc_fail(error, -EBUSY, "the events are not on counters now");
        reader->page[i] = page;
        reader->time_lost[i] = sample.time_lost;
    }
    reader->is_plain = group->count == 1 && reader->page[0]->pmc_width == PAPI_RDPMC_USUAL_WIDTH &&
                       !reader->time_lost[0] && rdpmc_has_thread_register();
    return 0;
}
