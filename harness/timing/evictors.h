/* Functions that push a known number of lines out of a full L1, for the calibration. */
#ifndef EVICTORS_H
#define EVICTORS_H

#include <stdint.h>

#define EVICTORS 14

struct evictor {
    uint32_t lines;
    void (*call)(void);
};

/* In rising order, from 0 lines. */
extern const struct evictor evictors[EVICTORS];

#endif
