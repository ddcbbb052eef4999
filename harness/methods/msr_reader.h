/* Counters that perf_event programmed, read through the msr device. */
#ifndef MSR_READER_H
#define MSR_READER_H

#include "job_group.h"
#include "machine/msr_device.h"
#include "method.h"

struct msr_reader {
    int device;
    uint32_t events, address[PASS_EVENTS_MAX], lock[PASS_EVENTS_MAX];
    struct rdpmc_group group;
    struct rdpmc_cpu cpu;
    const struct job_event *wanted;
};

int msr_reader_open(struct msr_reader *reader, const struct job *job, struct rdpmc_error *error);
void msr_reader_close(struct msr_reader *reader);

/* Finds each event's register. False if one is not on a counter. */
bool msr_reader_arm(struct msr_reader *reader);

ALWAYS_INLINE bool msr_reader_read(const struct msr_reader *reader, uint64_t *values)
{
    bool complete = true;

    /* A loop would be aligned with more or fewer nop after each number of copies. */
#define READ_EVENT(member, i)                                                                      \
    complete &= rdpmc_msr_read(reader->device, reader->address[i], &values[i])
    PAPI_RDPMC_EACH_LANE(reader->events, READ_EVENT);
#undef READ_EVENT
    return complete;
}

enum verdict msr_reader_check(const struct msr_reader *reader, const uint64_t *start,
                              const uint64_t *stop, int64_t *counts);

/* Totals under the user page's protocol, for long windows. It needs the page's counter index,
 * which Linux withholds when rdpmc is off. */
bool msr_reader_read_totals(const struct msr_reader *reader, uint64_t *totals);

#endif
