/* The life of PAPI's high-level API in the front: who has the regions, each thread's set and log,
 * and the output at exit. */
#ifndef HIGH_LEVEL_H
#define HIGH_LEVEL_H

#include "region_log.h"

enum high_level_state {
    HIGH_LEVEL_UNDECIDED,
    HIGH_LEVEL_PAPIS,
    HIGH_LEVEL_RECORDING,
    HIGH_LEVEL_FAILED /* in any thread; there will be no output */
};

extern HIDDEN enum high_level_state high_level_state;

/* Decides at the first region who has them. If that is the front, it starts the thread's set unless
 * that runs, and the thread's line then has a log. */
int high_level_start(void);

/* PAPI_ENOEVNT unless the thread's set runs. */
int high_level_stop(void);

/* Whether PAPI still has the thread's set. */
bool high_level_has_set(void);

/* Ends the regions in all threads, and says why. It returns `code`. */
int high_level_fail(int code, const char *cause);

/* The calling thread's. */
struct region_log *high_level_log(void);

#endif
