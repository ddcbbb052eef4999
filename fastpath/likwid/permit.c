/* Linux lets a process use rdpmc while it has any hardware event mapped, even a disabled one. */
#include "permit.h"

#include "papi_component/counters/group.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHILD_STACK_BYTES (256 << 10)

struct request {
    const struct rdpmc_cpu *cpu;
    struct rdpmc_error *error;
};

static papi_rdpmc_page_t *mapping;
static pid_t owner; /* a forked child has no such mapping */

static int map_event(void *argument)
{
    static const struct rdpmc_event any = {RDPMC_EVENT_GENERIC, RDPMC_DOMAIN_USER,
                                           PERF_COUNT_HW_INSTRUCTIONS, 0};
    const struct request *request = argument;
    struct rdpmc_group group;

    if (!rdpmc_group_open(&group, request->cpu, &any, 1, false, request->error)) {
        mapping = group.counters[0].mapping;
        close(group.counters[0].fd);
    }
    return 0;
}

/* Whenever a task that has an event gets a CPU, Linux's AMD driver writes the NMI watchdog's event
 * back to PMC0, which LIKWID has taken. So the event is that of a task that shares our memory and
 * ends at once. The program gets no signal of it. */
static void map_event_of_other_task(struct request *request)
{
    char *stack = malloc(CHILD_STACK_BYTES);
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);

    const pid_t child =
        stack ? clone(map_event, stack + CHILD_STACK_BYTES, CLONE_VM | CLONE_VFORK, request) : -1;
    if (child < 0)
        rdpmc_error_set(request->error, -EAGAIN, "cannot start a task: %s", strerror(errno));
    else
        waitpid(child, NULL, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(stack);
}

int permit_rdpmc(const struct rdpmc_cpu *cpu, struct rdpmc_error *error)
{
    struct request request = {cpu, error};

    if (mapping)
        return 0;
    rdpmc_error_set(error, -ECHILD, "the task that permits rdpmc was killed");
    if (cpu->core->vendor == RDPMC_VENDOR_AMD && rdpmc_watchdog_is_on())
        map_event_of_other_task(&request);
    else
        map_event(&request);
    owner = getpid();
    return mapping ? 0 : error->code;
}

void permit_revoke(void)
{
    if (mapping && owner == getpid())
        munmap(mapping, RDPMC_PAGE_BYTES);
    mapping = NULL;
}
