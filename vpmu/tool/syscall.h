/* Stands between the guest and Valgrind's system calls, and answers those that concern the PMU. */
#ifndef VPMU_SYSCALL_H
#define VPMU_SYSCALL_H

void syscall_init(void);

#endif
