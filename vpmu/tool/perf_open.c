/* Refusals come in Linux's order and with its errno. What Linux would count and the model cannot
 * is ENOENT (an event) or EOPNOTSUPP (a way of counting). */
#include "perf_open.h"

#include "descriptor.h"
#include "event.h"
#include "schedule.h"
#include "software.h"
#include "task.h"

#define ATTR_BYTES 128 /* as of Linux 6.1 */
#define READ_FORMATS (2 * FORMAT_LOST - 1)
#define OPEN_FLAGS                                                                                 \
    (PERF_FLAG_FD_NO_GROUP | PERF_FLAG_FD_OUTPUT | PERF_FLAG_PID_CGROUP | PERF_FLAG_FD_CLOEXEC)
#define CONFIG_PMU_SHIFT 32
#define RAW_CONFIG_BITS UINT64_C(0x3ffffffff)
/* Keeps virtual ids apart from the real kernel's. */
#define FIRST_ID (UINT64_C(1) << 32)

/* perf_event_attr with its bit fields as one word, and room for any later version. */
struct attr {
    uint32_t type, size;
    uint64_t config, sample_period, sample_type, read_format, flags;
    uint8_t rest[PAGE_BYTES - 48];
};

struct request {
    struct attr attr;
    struct task *caller;
    int32_t pid, cpu;
    int group_fd;
    uint64_t flags;
    struct task *target;  /* NULL for a whole CPU, or a thread outside the run */
    struct event *leader; /* NULL also if the leader is a real event without a record */
};

static bool is_software(const struct attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT;
}

static int64_t copy_attr(struct attr *attr, uint64_t address)
{
    const uint32_t known_bytes = ATTR_BYTES;

    if (!guest_read(attr, address, offsetof(struct attr, config)))
        return -EFAULT;

    const uint32_t bytes = attr->size ? attr->size : PERF_ATTR_SIZE_VER0;
    bool fits = bytes >= PERF_ATTR_SIZE_VER0 && bytes <= sizeof *attr;
    if (fits && !guest_read(attr, address, bytes))
        return -EFAULT;
    for (uint32_t i = known_bytes; fits && i < bytes; i++)
        fits = !((const uint8_t *)attr)[i];
    if (!fits) {
        guest_write(address + offsetof(struct attr, size), &known_bytes, sizeof known_bytes);
        return -E2BIG;
    }
    return attr->flags & ATTR_RESERVED || attr->read_format & ~(uint64_t)READ_FORMATS ? -EINVAL : 0;
}

static bool is_allowed_up_to(int32_t paranoid)
{
    return machine.settings.paranoid <= paranoid || VG_(geteuid)() == 0;
}

static int64_t find_leader(struct request *request)
{
    if (request->group_fd == -1)
        return 0;

    const struct descriptor descriptor = descriptor_identify(request->group_fd);
    request->leader = descriptor.event ? descriptor.event : software_find(request->group_fd);
    if (!request->leader && !is_software(&request->attr))
        return -EBADF;
    if (request->flags & PERF_FLAG_FD_NO_GROUP)
        request->leader = NULL;
    return 0;
}

static int64_t check_group(const struct request *request)
{
    const struct event *leader = request->leader;

    if (leader &&
        (leader->leader != leader || leader->task != request->target ||
         leader->cpu != request->cpu || (leader->flags ^ request->attr.flags) & ATTR_INHERIT ||
         request->attr.flags & (ATTR_PINNED | ATTR_EXCLUSIVE)))
        return -EINVAL;
    return 0;
}

static int64_t find_model(const struct attr *attr, const struct model **model)
{
    const uint32_t config = attr->config, pmu = attr->config >> CONFIG_PMU_SHIFT;

    if (machine_has_fault(FAULT_NO_PMU) ||
        (attr->type != PERF_TYPE_RAW && pmu && pmu != PERF_TYPE_RAW))
        return -ENOENT;
    switch (attr->type) {
    case PERF_TYPE_HARDWARE:
        if (config >= PERF_COUNT_HW_MAX)
            return -EINVAL;
        *model = model_of_hardware_event(config);
        break;
    case PERF_TYPE_HW_CACHE:
        if ((uint8_t)config >= PERF_COUNT_HW_CACHE_MAX ||
            (uint8_t)(config >> 8) >= PERF_COUNT_HW_CACHE_OP_MAX ||
            (uint8_t)(config >> 16) >= PERF_COUNT_HW_CACHE_RESULT_MAX)
            return -EINVAL;
        *model = model_of_cache_event(config);
        break;
    case PERF_TYPE_RAW:
        *model = model_of_evtsel(attr->config & RAW_CONFIG_BITS);
        break;
    default:
        return -ENOENT;
    }
    /* An audited program must run on, and its report says what its cycles are worth. */
    if (*model &&
        (!model_is_cycles(*model) || machine.settings.nominal_cycles || machine.settings.audit[0]))
        return 0;
    machine.settings.asked_for |= 1U << model_omission(attr->type, attr->config);
    return -ENOENT;
}

static struct event *create(const struct request *request, const struct model *model, uint64_t id)
{
    return event_create(&(struct event){
        .task = request->target,
        .leader = request->leader,
        .model = model,
        .id = id,
        .flags = request->attr.flags,
        .read_format = request->attr.read_format,
        .cpu = request->cpu,
        .owner_pid = request->caller->pid,
        .owner_tid = request->caller->tid,
        .state = request->attr.flags & ATTR_DISABLED ? EVENT_OFF : EVENT_INACTIVE,
    });
}

static void install(struct event *event)
{
    if (event->state > EVENT_OFF && event->leader->state > EVENT_OFF)
        schedule_task(event->task);
}

static int64_t check_target(const struct request *request)
{
    const uint64_t flags = request->attr.flags;

    if (request->pid != -1 && !request->target &&
        (request->pid < 0 || host_thread_is_dead(request->pid)))
        return -ESRCH;
    if (request->cpu < -1 || request->cpu >= (int32_t)machine.settings.cpus ||
        (request->pid == -1 && request->cpu == -1) ||
        (flags & ATTR_INHERIT_THREAD && !(flags & ATTR_INHERIT)) ||
        (flags & ATTR_REMOVE_ON_EXEC && flags & ATTR_ENABLE_ON_EXEC))
        return -EINVAL;
    return request->pid == -1 && !is_allowed_up_to(0) ? -EACCES : 0;
}

static int64_t open_hardware(const struct request *request)
{
    const struct attr *attr = &request->attr;
    const struct model *model = NULL;
    int64_t error = check_target(request);

    if (!error)
        error = find_model(attr, &model);
    if (error)
        return error;
    if (!request->target || attr->sample_period || request->flags & PERF_FLAG_PID_CGROUP ||
        attr->flags & (ATTR_EXCLUDE_USER | ATTR_PRECISE_IP))
        return -EOPNOTSUPP;
    if (check_group(request) || (request->leader && !schedule_could_fit(request->leader, model)))
        return -EINVAL;

    struct event *event = create(request, model, FIRST_ID + ++machine.serials);
    if (!event)
        return -ENOMEM;

    const int64_t fd = descriptor_open_event(event, request->flags & PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        event_destroy(event);
    else
        install(event);
    return fd;
}

/* The real kernel knows nothing of a virtual leader, so the event opens alone, in the state that
 * the leader implies. */
static int64_t open_real(struct request *request)
{
    const struct event *leader = request->leader;
    const uint64_t asked = request->attr.flags;
    const bool alone = leader && leader->model;

    if (alone && leader->state <= EVENT_OFF) {
        request->attr.flags |= ATTR_DISABLED;
        if (!(leader->flags & ATTR_ENABLE_ON_EXEC))
            request->attr.flags &= ~ATTR_ENABLE_ON_EXEC;
        else if (!(asked & ATTR_DISABLED))
            request->attr.flags |= ATTR_ENABLE_ON_EXEC;
    }

    const int64_t fd = HOST_CALL(perf_event_open, (uint64_t)&request->attr, request->pid,
                                 request->cpu, alone ? -1 : request->group_fd, request->flags);
    request->attr.flags = asked;
    return fd;
}

static int64_t open_software(struct request *request)
{
    const int64_t fd = check_group(request) ? -EINVAL : open_real(request);
    uint64_t id = 0;

    if (fd < 0 || !request->target)
        return fd;
    HOST_CALL(ioctl, fd, PERF_EVENT_IOC_ID, (uint64_t)&id);

    struct event *event = create(request, NULL, id);
    if (!event) {
        HOST_CALL(close, fd);
        return -ENOMEM;
    }
    event->software_fd = (int32_t)fd;
    install(event);
    return fd;
}

int64_t perf_open(struct task *caller, uint64_t attr_address, int32_t pid, int32_t cpu,
                  int group_fd, uint64_t flags)
{
    struct request request = {
        .caller = caller, .pid = pid, .cpu = cpu, .group_fd = group_fd, .flags = flags};

    if (flags & ~(uint64_t)OPEN_FLAGS)
        return -EINVAL;
    if (machine_has_fault(FAULT_DENIED))
        return -EACCES;

    int64_t error = copy_attr(&request.attr, attr_address);
    if (error)
        return error;
    if (!(request.attr.flags & ATTR_EXCLUDE_KERNEL) && !is_allowed_up_to(1))
        return -EACCES;
    perf_release_closed();
    error = find_leader(&request);
    if (error)
        return error;
    if (!(flags & PERF_FLAG_PID_CGROUP))
        request.target = pid ? task_find(pid) : caller;
    return is_software(&request.attr) ? open_software(&request) : open_hardware(&request);
}

void perf_release_closed(void)
{
    FOR_EACH_SLOT (event) {
        if (!event->task || event->parent)
            continue;
        if (event->model ? !descriptor_exists_for(event) : software_is_closed(event))
            event_destroy(event);
    }
}
