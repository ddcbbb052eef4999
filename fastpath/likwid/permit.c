/* Linux lets a process use rdpmc while it has any hardware event mapped, even a disabled one. */
#include "permit.h"

#include "papi_component/counters/group.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHILD_STACK_BYTES (256 << 10)

struct request {
    struct perf_event_attr attr;
    int result; /* a descriptor, or a negative errno */
};

static int open_event(void *argument)
{
    struct request *request = argument;
    const int event =
        (int)syscall(SYS_perf_event_open, &request->attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

    request->result = event < 0 ? -errno : event;
    return 0;
}

/* Whenever a task that has an event gets a CPU, Linux's AMD driver writes the NMI watchdog's event
 * back to PMC0, which LIKWID has taken. So the event is that of a task that ends at once. The
 * program gets no signal of it. */
static void open_in_other_task(struct request *request)
{
    char *stack = malloc(CHILD_STACK_BYTES);
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    const pid_t child = stack ? clone(open_event, stack + CHILD_STACK_BYTES,
                                      CLONE_VM | CLONE_VFORK | CLONE_FILES, request)
                              : -1;
    if (child < 0)
        request->result = -errno;
    else
        waitpid(child, NULL, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(stack);
}

int permit_open(const struct rdpmc_cpu *cpu, struct rdpmc_error *error)
{
    struct request request = {rdpmc_event_attr(&rdpmc_any_event, &cpu->pmu), -ECHILD};

    request.attr.disabled = true;
    if (cpu->core->vendor == RDPMC_VENDOR_AMD && rdpmc_watchdog_is_on())
        open_in_other_task(&request);
    else
        open_event(&request);
    return request.result >= 0 ? request.result
                               : rdpmc_fail(error, request.result, "cannot open an event: %s",
                                            strerror(-request.result));
}

int permit_rdpmc(int event, struct rdpmc_error *error)
{
    static bool is_permitted;

    is_permitted =
        is_permitted || mmap(NULL, RDPMC_PAGE_BYTES, PROT_READ, MAP_SHARED, event, 0) != MAP_FAILED;
    return is_permitted
               ? 0
               : rdpmc_fail(error, -ENOMEM, "cannot map an event's page: %s", strerror(errno));
}
