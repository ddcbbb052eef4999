/* --summary: a line of JSON for each process, at its exit and at each exec. */
#ifndef VPMU_SUMMARY_H
#define VPMU_SUMMARY_H

/* Covers the work since the process began, or since its last line. */
void summary_write(void);

#endif
