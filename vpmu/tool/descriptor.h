/* The guest's descriptors of virtual things.
 *
 * Each is the machine's file, opened anew. Its file position says what it stands for, so dup, fork,
 * exec and passing over a socket need no help. An event's also holds a lock on a byte of its own,
 * which the kernel drops with the last descriptor or mapping. */
#ifndef VPMU_DESCRIPTOR_H
#define VPMU_DESCRIPTOR_H

#include "machine.h"

struct descriptor {
    enum {
        DESCRIPTOR_OTHER,
        DESCRIPTOR_EVENT,
        DESCRIPTOR_MSR
    } kind;
    struct event *event;
    uint32_t cpu, msr; /* `msr` is the device's position */
};

struct descriptor descriptor_identify(int fd);

/* Each gives a descriptor or a negative errno. */
int64_t descriptor_open_event(const struct event *event, bool close_on_exec);
int64_t descriptor_open_msr(uint32_t cpu, uint64_t flags);

void descriptor_seek_msr(int fd, uint32_t cpu, uint32_t msr);
bool descriptor_exists_for(const struct event *event);

#endif
