/* A perf_event group of the calling thread, with each event's user page mapped.
 *
 * The group is pinned, so Linux never multiplexes it: it either counts, or has lost its counters
 * until it is enabled again. Functions return 0 or a negative errno. */
#ifndef RDPMC_GROUP_H
#define RDPMC_GROUP_H

#include "../events/event.h"
#include "../papi_rdpmc_page.h"
#include "cpu.h"

#define RDPMC_GROUP_MAX 16
#define RDPMC_PAGE_BYTES 4096
#define RDPMC_PAGE_ALLOWS_RDPMC (1u << 2) /* cap_user_rdpmc, among a page's capabilities */

struct rdpmc_counter {
    int fd;
    papi_rdpmc_page_t *mapping; /* the kernel's page; holding it is what permits rdpmc */
    papi_rdpmc_page_t *page;    /* what readers consult: `mapping`, or `bare_page` */
    papi_rdpmc_page_t bare_page;
    bool needs_syscall; /* rdpmc cannot read it */
    bool never_rests;   /* a bare one that advances between any two reads while it runs */
};

/* It must not move in memory while it is open. */
struct rdpmc_group {
    uint32_t count;
    int leader;       /* -1 if all the counters are bare */
    int32_t bare_cpu; /* the CPU whose bare counters it reads; -1 if it has none */
    bool meets_smt_erratum;
    struct rdpmc_cpu cpu; /* that it was opened for */
    struct rdpmc_counter counters[RDPMC_GROUP_MAX];
};

/* A count from read(). */
struct rdpmc_reading {
    uint64_t count, time_enabled, time_running;
};

enum rdpmc_access {
    RDPMC_ACCESS_READY,
    RDPMC_ACCESS_NO_RDPMC, /* events count, but only read() gets them */
    RDPMC_ACCESS_DENIED,
    RDPMC_ACCESS_NO_PMU
};

/* By papi_rdpmc_fence_t; it ends with NULL. */
extern const char *const rdpmc_fence_names[];

/* Any hardware event does to learn of the PMU, or to hold the permission for rdpmc. */
extern const struct rdpmc_event rdpmc_any_event;

/* What perf_event_open takes for the event. The caller includes the struct's definition. */
struct perf_event_attr rdpmc_event_attr(const struct rdpmc_event *event,
                                        const struct rdpmc_pmu *pmu);

/* Decides by a real open. Unless ready, `reason` gives the cause and the remedy. */
enum rdpmc_access rdpmc_access_probe(const struct rdpmc_cpu *cpu, struct rdpmc_error *reason);

/* Opens the events disabled; an unset domain means user mode. Unless `allow_syscall`, an event
 * that rdpmc cannot read is -EOPNOTSUPP. -ENOSPC: they do not fit the counters together. */
int rdpmc_group_open(struct rdpmc_group *group, const struct rdpmc_cpu *cpu,
                     const struct rdpmc_event *events, uint32_t count, bool allow_syscall,
                     struct rdpmc_error *error);

/* -EBUSY if Linux finds no counters for the group; -ENODATA if a bare one does not run. */
int rdpmc_group_enable(struct rdpmc_group *group, struct rdpmc_error *error);
void rdpmc_group_disable(const struct rdpmc_group *group);
void rdpmc_group_close(struct rdpmc_group *group);

/* For a forked child, which has the descriptors but not the mappings. Async-signal-safe. */
void rdpmc_group_disown(struct rdpmc_group *group);

/* Points an inline reader at the group's pages. */
int rdpmc_group_bind(const struct rdpmc_group *group, papi_rdpmc_reader_t *reader,
                     struct rdpmc_error *error);

/* By system call; -EBUSY if the group has lost its counters. */
int rdpmc_counter_read(const struct rdpmc_counter *counter, struct rdpmc_reading *reading);

#endif
