/* LIKWID counts by CPU, and leaves it to likwid-perfctr to give each thread one of its own. These
 * act on the running thread, and do nothing once the program has pinned a thread itself. */
#ifndef VPMU_AUDIT_PINNING_H
#define VPMU_AUDIT_PINNING_H

void pinning_init(void);
void pinning_leave_to_program(void);

/* At a marker. */
void pinning_take_cpu(void);

/* A thread without markers keeps off the CPUs that are taken, if there are others. */
void pinning_avoid_taken_cpus(void);

#endif
