/* Counters that perf_event programmed, read through the msr device. */
#include "msr_reader.h"

#include <errno.h>

int msr_reader_open(struct msr_reader *reader, const struct job *job, struct rdpmc_error *error)
{
    reader->device = msr_device_open(job->cpu, error);
    if (reader->device < 0)
        return reader->device;
    reader->events = job->event_count;
    reader->wanted = job->events;
    rdpmc_cpu_detect(&reader->cpu);

    const int status = job_group_start(&reader->group, job->events, job->event_count, true, error);
    if (status)
        close(reader->device);
    return status;
}

void msr_reader_close(struct msr_reader *reader)
{
    rdpmc_group_close(&reader->group);
    close(reader->device);
}

/* With rdpmc off the page names no counter, but the control registers show where the event is. */
static uint32_t search_counters(const struct msr_reader *reader, const struct job_event *event)
{
    const enum rdpmc_vendor vendor = reader->cpu.core->vendor;
    const uint64_t wanted = event_select_value(event->raw, event->event.domain);
    const uint64_t compared = (UINT32_MAX & ~EVTSEL_INT) | EVTSEL_AMD_EVENT_HIGH;
    const uint32_t fixed = vendor == RDPMC_VENDOR_INTEL ? fixed_counter_of(event->raw) : 0;
    const uint64_t fixed_modes = (wanted & EVTSEL_OS ? 1 : 0) | (wanted & EVTSEL_USR ? 2 : 0);
    uint64_t value;

    for (uint32_t i = 0; i < reader->cpu.general_counters; i++) {
        if (rdpmc_msr_read(reader->device, rdpmc_msr_of_control(vendor, i), &value) &&
            (value & compared) == wanted)
            return i;
    }
    if (fixed && rdpmc_msr_read(reader->device, MSR_INTEL_FIXED_CONTROL, &value) &&
        (value >> FIXED_CONTROL_BITS * (fixed - RDPMC_ECX_FIXED) & 3) == fixed_modes)
        return fixed;
    return COUNTER_UNKNOWN;
}

bool msr_reader_arm(struct msr_reader *reader)
{
    for (uint32_t i = 0; i < reader->events; i++) {
        const struct rdpmc_counter *counter = &reader->group.counters[i];

        reader->lock[i] = counter->page->lock;

        const uint32_t ecx = counter->needs_syscall ? search_counters(reader, &reader->wanted[i])
                                                    : counter->page->index - 1;
        if (ecx == COUNTER_UNKNOWN)
            return false;
        reader->address[i] = rdpmc_msr_of_counter(reader->cpu.core->vendor, ecx);
    }
    return true;
}

enum verdict msr_reader_check(const struct msr_reader *reader, const uint64_t *start,
                              const uint64_t *stop, int64_t *counts)
{
    for (uint32_t i = 0; i < reader->events; i++) {
        const papi_rdpmc_page_t *page = reader->group.counters[i].page;

        counts[i] = (int64_t)((stop[i] - start[i]) & papi_rdpmc_mask(page->pmc_width));
        if (page->lock != reader->lock[i])
            return VERDICT_DISTURBED;
    }
    return VERDICT_GOOD;
}

bool msr_reader_read_totals(const struct msr_reader *reader, uint64_t *totals)
{
    for (uint32_t i = 0; i < reader->events; i++) {
        const papi_rdpmc_page_t *page = reader->group.counters[i].page;
        uint32_t lock;

        do {
            lock = page->lock;

            const uint32_t index = page->index;
            uint64_t raw;
            if (index == 0 ||
                !rdpmc_msr_read(reader->device,
                                rdpmc_msr_of_counter(reader->cpu.core->vendor, index - 1), &raw))
                return false;
            totals[i] = papi_rdpmc_total(page->offset, raw, page->pmc_width);
        } while (page->lock != lock);
    }
    return true;
}
