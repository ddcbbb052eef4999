/* The virtual PMU keeps a count. Linux 5.11 and later can hand each call to a signal handler,
 * which needs no privilege. */
#include "syscall_count.h"

#include "job/job.h"
#include "vpmu.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <ucontext.h>
#include <unistd.h>

#ifndef PR_SET_SYSCALL_USER_DISPATCH
#define PR_SET_SYSCALL_USER_DISPATCH 59
#endif
#define RESTORER_BYTES 16 /* libc's code that returns from a handler; its call must pass */

static uint32_t at_begin;
static volatile uint32_t dispatched;
static volatile bool dispatching; /* Linux reads this at each call */

static void count_and_call(int signal, siginfo_t *call, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const int saved_errno = errno;

    (void)signal;
    dispatching = false;
    dispatched++;

    const long result =
        syscall(call->si_syscall, registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                registers[REG_R10], registers[REG_R8], registers[REG_R9]);
    registers[REG_RAX] = result == -1 ? -errno : result;
    errno = saved_errno;
    dispatching = true;
}

uint32_t syscall_count_since_exec(void)
{
    const int count = prctl(VPMU_PRCTL_SYSCALLS, 0, 0, 0, 0);

    return count < 0 ? SYSCALLS_UNKNOWN : (uint32_t)count;
}

void syscall_count_begin(void)
{
    struct sigaction action = {.sa_sigaction = count_and_call, .sa_flags = SA_SIGINFO};

    at_begin = syscall_count_since_exec();
    dispatched = 0;
    dispatching = at_begin == SYSCALLS_UNKNOWN && sigaction(SIGSYS, &action, NULL) == 0 &&
                  sigaction(SIGSYS, NULL, &action) == 0 &&
                  prctl(PR_SET_SYSCALL_USER_DISPATCH, true, action.sa_restorer, RESTORER_BYTES,
                        &dispatching) == 0;
}

uint32_t syscall_count_end(void)
{
    if (at_begin != SYSCALLS_UNKNOWN)
        return syscall_count_since_exec() - at_begin;
    if (!dispatching)
        return SYSCALLS_UNKNOWN;
    dispatching = false;
    prctl(PR_SET_SYSCALL_USER_DISPATCH, false, 0, 0, 0);
    return dispatched;
}
