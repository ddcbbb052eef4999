/* Stands in front of libc's `syscall`. Any call but perf_event_open costs four instructions. */
#include "opens.h"

#include "interpose.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stddef.h>
#include <sys/syscall.h>

#define ERRNO_MAX 4095
#define TEXT(number) #number
#define EXPANDED_TEXT(number) TEXT(number)

/* For calls that come before the constructor. An allocator may make them, so dlsym must wait. */
static int64_t call_kernel(int64_t number, int64_t first, int64_t second, int64_t third,
                           int64_t fourth, int64_t fifth, int64_t sixth)
{
    register int64_t r10 __asm__("r10") = fourth, r8 __asm__("r8") = fifth,
                         r9 __asm__("r9") = sixth;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    if (number >= 0 || number < -ERRNO_MAX)
        return number;
    errno = (int)-number;
    return -1;
}

HIDDEN __attribute__((used)) __typeof__(call_kernel) *opens_next = call_kernel;

static __attribute__((constructor)) void find_next(void)
{
    __typeof__(call_kernel) *next = dlsym(RTLD_NEXT, "syscall");

    if (next)
        opens_next = next;
}

/* No event has this code. */
static struct perf_event_attr test_event = {
    .type = PERF_TYPE_SOFTWARE, .size = sizeof test_event, .config = UINT32_MAX};
static bool has_seen_test;

bool opens_are_seen(void)
{
    __typeof__(call_kernel) *programs = has_seen_test ? NULL : dlsym(RTLD_DEFAULT, "syscall");
    const int saved_errno = errno;

    if (programs)
        programs(SYS_perf_event_open, (intptr_t)&test_event, 0, -1, -1, 0, 0);
    errno = saved_errno;
    return has_seen_test;
}

__thread __typeof__(opens_observer) opens_observer;

HIDDEN uintptr_t opens_route(const struct interposed_call *call);
__attribute__((used)) uintptr_t opens_route(const struct interposed_call *call)
{
    const struct perf_event_attr *attr = (const struct perf_event_attr *)call->arguments[1];
    const int32_t task = (int32_t)call->arguments[2], cpu = (int32_t)call->arguments[3];
    const int saved_errno = errno;

    if (attr == &test_event)
        has_seen_test = true;
    else if (attr && opens_observer)
        opens_observer(attr, task, cpu, call->arguments[5]);
    if (attr && attr->type != PERF_TYPE_SOFTWARE && attr->type != PERF_TYPE_TRACEPOINT &&
        attr->type != PERF_TYPE_BREAKPOINT)
        opens_before(call->caller, task == 0 && cpu == -1 && !attr->inherit);
    errno = saved_errno;
    return (uintptr_t)opens_next;
}

INTERPOSE(syscall,
          "cmp $" EXPANDED_TEXT(SYS_perf_event_open) ", %edi; je 1f; jmp *opens_next(%rip); 1:\n",
          opens_route);
