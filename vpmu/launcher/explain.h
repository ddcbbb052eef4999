/* Tells what a run asked for in vain. PAPI and perf say only that an event does not exist. */
#ifndef VPMU_EXPLAIN_H
#define VPMU_EXPLAIN_H

/* After the run, from the machine's shared memory. */
void explain_run(int machine_fd);

#endif
