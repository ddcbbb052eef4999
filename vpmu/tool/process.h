/* This process's threads, and the passing of their work to the machine. */
#ifndef VPMU_PROCESS_H
#define VPMU_PROCESS_H

#include "machine.h"

void process_init(void);
void process_create_thread(ThreadId child);
void process_switch_thread(ThreadId thread);
void process_end_thread(ThreadId thread);
void process_settle_if_due(void);

/* Locks the machine, and brings it up to date. Gives the task that ran last, which in a system
 * call's handler is the caller. */
struct task *process_enter(void);
void process_leave(void);

/* The running thread's, without the lock. */
const struct task *process_task(void);

/* Whether translated code must call process_step before each instruction. */
bool process_needs_steps(void);
void process_step(uint64_t address);

/* The counter that ECX names, or RDPMC_FAULT. `address` is the instruction's. */
#define RDPMC_FAULT UINT64_MAX
uint64_t process_rdpmc(uint64_t ecx, uint64_t address);

/* Around clone and fork. The first gives PASS_ON, or -EAGAIN if the machine is full. */
int64_t process_before_clone(bool is_thread);
void process_after_clone(ThreadId thread, int64_t result);

void process_before_exec(void);
void process_after_failed_exec(ThreadId thread);

/* After the end of all threads. */
void process_exit(void);

/* Simulated preemptions of the calling thread, or of all that this process has had. */
uint64_t process_preemptions(bool whole_process);

#endif
