/* Counts the calling thread's system calls. Those that the vDSO serves are none. */
#ifndef SYSCALL_COUNT_H
#define SYSCALL_COUNT_H

#include <stdint.h>

/* On a real kernel each call in between is slow, so nothing else can be measured meanwhile. */
void syscall_count_begin(void);

/* These give SYSCALLS_UNKNOWN where they cannot count. */
uint32_t syscall_count_end(void);
uint32_t syscall_count_since_exec(void);

#endif
