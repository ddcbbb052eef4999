/* The layouts and rules are those of perf_event_open(2). */
#include "perf_file.h"

#include "blame.h"
#include "event.h"
#include "schedule.h"
#include "software.h"

/* Fills the guest's buffer, and remembers whether that worked. */
struct writer {
    uint64_t address;
    bool faulted;
};

static void put_if(struct writer *writer, uint64_t wanted, uint64_t word)
{
    if (!wanted)
        return;
    writer->faulted |= !guest_write(writer->address, &word, sizeof word);
    writer->address += sizeof word;
}

static void put_times(struct writer *writer, uint64_t format, struct event *event)
{
    const struct reading reading = event_read(event);

    put_if(writer, format & PERF_FORMAT_TOTAL_TIME_ENABLED, reading.enabled);
    put_if(writer, format & PERF_FORMAT_TOTAL_TIME_RUNNING, reading.running);
}

static void put_count(struct writer *writer, struct event *event)
{
    event->last_read = event->model ? event_read(event).count : software_count(event);
    event->was_read = true;
    put_if(writer, true, event->last_read);
}

static void put_identity(struct writer *writer, uint64_t format, const struct event *event)
{
    put_if(writer, format & PERF_FORMAT_ID, event->id);
    put_if(writer, format & FORMAT_LOST, 0);
}

static uint64_t group_size(struct event *leader)
{
    uint64_t members = 0;

    FOR_EACH_MEMBER (member, leader)
        members++;
    return members;
}

static uint64_t read_bytes(struct event *event)
{
    const uint64_t format = event->read_format;
    const uint64_t each = 1 + !!(format & PERF_FORMAT_ID) + !!(format & FORMAT_LOST);
    const uint64_t times =
        !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) + !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);

    return sizeof(uint64_t) *
           (times + (format & PERF_FORMAT_GROUP ? 1 + each * group_size(event->leader) : each));
}

static void note_observation(const struct task *caller, struct event *event, bool whole_group)
{
    FOR_EACH_MEMBER (member, event->leader) {
        if ((whole_group || member == event) && member->task == caller &&
            model_is_instructions(member->model)) {
            blame_observe(caller);
            return;
        }
    }
}

int64_t perf_read(const struct task *caller, struct event *event, uint64_t buffer, uint64_t bytes)
{
    const uint64_t format = event->read_format;
    struct writer writer = {buffer, false};

    if (software_is_whole_group(event->leader))
        return PASS_ON;
    if (event->state == EVENT_ERROR)
        return 0;
    if (bytes < read_bytes(event))
        return -ENOSPC;
    if (format & PERF_FORMAT_GROUP) {
        put_if(&writer, true, group_size(event->leader));
        put_times(&writer, format, event->leader);
        FOR_EACH_MEMBER (member, event->leader) {
            put_count(&writer, member);
            put_identity(&writer, format, member);
        }
    } else {
        put_count(&writer, event);
        put_times(&writer, format, event);
        put_identity(&writer, format, event);
    }
    note_observation(caller, event, format & PERF_FORMAT_GROUP);
    return writer.faulted ? -EFAULT : (int64_t)(writer.address - buffer);
}

static void reset(struct event *event)
{
    event_reset(event);
    if (!event->model)
        HOST_CALL(ioctl, software_descriptor(event), PERF_EVENT_IOC_RESET, 0);
}

static int64_t apply(void (*operation)(struct event *), struct event *event, uint64_t flags)
{
    FOR_EACH_MEMBER (member, event->leader) {
        if (flags & PERF_IOC_FLAG_GROUP || member == event)
            operation(member);
    }
    if (software_is_whole_group(event->leader))
        return PASS_ON;
    if (operation != reset)
        software_follow_group(event->leader);
    return 0;
}

int64_t perf_ioctl(const struct task *caller, struct event *event, uint32_t request,
                   uint64_t argument)
{
    switch (request) {
    case PERF_EVENT_IOC_ENABLE:
        return apply(event_enable, event, argument);
    case PERF_EVENT_IOC_DISABLE:
        return apply(event_disable, event, argument);
    case PERF_EVENT_IOC_RESET:
        note_observation(caller, event, argument & PERF_IOC_FLAG_GROUP);
        return apply(reset, event, argument);
    default:
        break;
    }
    if (!event->model)
        return PASS_ON;
    switch (request) {
    case PERF_EVENT_IOC_ID:
        return guest_write(argument, &event->id, sizeof event->id) ? 0 : -EFAULT;
    case PERF_EVENT_IOC_SET_OUTPUT:
        return (int32_t)argument == -1 ? 0 : -EINVAL;
    /* These are for events that sample. */
    case PERF_EVENT_IOC_REFRESH:
    case PERF_EVENT_IOC_PERIOD:
    case PERF_EVENT_IOC_SET_FILTER:
    case PERF_EVENT_IOC_SET_BPF:
    case PERF_EVENT_IOC_PAUSE_OUTPUT:
    case PERF_EVENT_IOC_QUERY_BPF:
        return -EINVAL;
    case PERF_EVENT_IOC_MODIFY_ATTRIBUTES:
        return -EOPNOTSUPP;
    default:
        return -ENOTTY;
    }
}

void perf_switch_owned(const struct task *owner, bool enable)
{
    FOR_EACH_SLOT (event) {
        if (event->task && !event->parent && event->owner_tid == owner->tid)
            (enable ? event_enable : event_disable)(event);
    }
}
