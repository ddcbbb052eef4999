/* Software events. The guest holds the real kernel's descriptor; the machine keeps a record beside
 * it, so that such an event can share a group with virtual ones. */
#ifndef VPMU_SOFTWARE_H
#define VPMU_SOFTWARE_H

#include "machine.h"

#define PERF_LINK "anon_inode:[perf_event]"

/* The record of the real event behind `fd`, if any. */
struct event *software_find(int fd);

/* This process's descriptor of the event, or -1. */
int software_descriptor(struct event *event);

bool software_is_closed(struct event *event);
bool software_is_whole_group(struct event *leader);
uint64_t software_count(struct event *event);

/* Makes each real event of a mixed group run exactly when it and the leader are enabled. */
void software_follow_group(struct event *leader);

#endif
