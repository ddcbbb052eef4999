/* Sorts events into passes by trying them, since only the kernel knows what fits together. */
#include "jobs.h"
#include "send.h"

#include "methods/job_group.h"

#include <errno.h>

#define BUSY_ATTEMPTS 3

/* If the events count together, notes the counter of each. */
static int try_pass(struct job_event *events, uint32_t count, struct rdpmc_error *error)
{
    struct rdpmc_group group;
    int status = -EBUSY;

    for (uint32_t attempt = 0; attempt < BUSY_ATTEMPTS && status == -EBUSY; attempt++)
        status = job_group_start(&group, events, count, true, error);
    if (status)
        return status;

    bool settled = false;
    while (!settled) { /* a preemption between two pages could show one counter twice */
        const uint32_t lock = group.counters[0].page->lock;

        for (uint32_t i = 0; i < count; i++)
            events[i].counter = group.counters[i].page->index - 1;
        settled = lock == group.counters[0].page->lock;
    }
    rdpmc_group_close(&group);
    return 0;
}

/* Some methods take only one of these sorts, and an event must not cost the others their rows. */
static bool are_of_one_sort(const struct job_event *a, const struct job_event *b)
{
    return (a->event.kind == RDPMC_EVENT_SOFTWARE) == (b->event.kind == RDPMC_EVENT_SOFTWARE) &&
           (a->event.domain == RDPMC_DOMAIN_KERNEL) == (b->event.domain == RDPMC_DOMAIN_KERNEL) &&
           (a->raw && !a->event.config1) == (b->raw && !b->event.config1);
}

static void send_pass(const struct job_event *events, const uint32_t *items, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        worker_send(&(struct record){
            .kind = RECORD_PLACED, .item = items[i], .placed = {i == 0, events[i].counter}});
}

int place_events(const struct job *job, struct rdpmc_error *error)
{
    struct job_event pass[PASS_EVENTS_MAX];
    uint32_t items[PASS_EVENTS_MAX], count = 0;

    for (uint32_t item = 0; item < job->event_count; item++) {
        struct job_event event = job->events[item];

        if (try_pass(&event, 1, error)) {
            worker_send_failure(RECORD_ITEM_FAILED, item, error);
            continue;
        }

        bool joins = count > 0 && count < job->group && !event.starts_pass &&
                     are_of_one_sort(&pass[0], &event);
        if (joins) {
            pass[count] = event;
            joins = try_pass(pass, count + 1, error) == 0;
        }
        if (!joins) {
            send_pass(pass, items, count);
            count = 0;
            pass[0] = event;
        }
        items[count++] = item;
    }
    send_pass(pass, items, count);
    return 0;
}
