/* Preloaded after the front. It prints each event of a pinned group that the process opens, and
 * opens a software event in its place, so it needs no PMU and any CPU's events open. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>

typedef int64_t system_call(int64_t, struct perf_event_attr *, int64_t, int64_t, int64_t, int64_t,
                            int64_t);
system_call syscall;

int64_t syscall(int64_t number, struct perf_event_attr *attr, int64_t task, int64_t cpu,
                int64_t leader, int64_t flags, int64_t sixth)
{
    static bool is_pinned;
    system_call *next = (system_call *)dlsym(RTLD_NEXT, "syscall");

    if (number != SYS_perf_event_open)
        return next(number, attr, task, cpu, leader, flags, sixth);
    is_pinned = (int32_t)leader < 0 ? attr->pinned : is_pinned;
    if (is_pinned)
        printf("open %u %llx %llx user %d kernel %d\n", attr->type, attr->config, attr->config1,
               !attr->exclude_user, !attr->exclude_kernel);

    struct perf_event_attr software = {.size = sizeof software,
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = PERF_COUNT_SW_DUMMY,
                                       .read_format = attr->read_format,
                                       .disabled = attr->disabled,
                                       .exclude_kernel = 1};
    return next(number, &software, task, cpu, leader, flags, 0);
}
