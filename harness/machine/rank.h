/* This process's place in a parallel job. */
#ifndef RANK_H
#define RANK_H

#include <stdint.h>

/* Its MPI or Slurm rank, or -1. */
int64_t process_rank(void);

#endif
