/* The probe: a ring of pointers that fills the L1, and timed chases of it around a call. */
#ifndef RING_H
#define RING_H

#include <stdint.h>

#include "timing/prng.h"

#define RING_PAGES_MIN 4
#define RING_PAGES_MAX 32

/* The head of each line. The assembly relies on this order. */
struct ring_link {
    const struct ring_link *next, *previous;
};

struct ring {
    char *arena;
    uint32_t lines;
    const struct ring_link *first;
    const struct ring_link *small; /* a ring so small that nothing can keep it out of L1 */
};

/* TSC ticks for once round the ring. The assembly relies on this order. */
struct ring_times {
    uint32_t before;  /* warm, just before the call */
    uint32_t damaged; /* just after the call */
    uint32_t after;   /* warm again */
};

/* 0 or -ENOMEM. */
int ring_open(struct ring *ring, uint32_t pages);
void ring_close(struct ring *ring);

/* Moves the ring to other pages and links it in a new order. Needed before the first probe. */
void ring_shuffle(struct ring *ring, struct prng *prng);

struct ring_times ring_probe(const struct ring *ring, void (*call)(void));

/* The ticks for a chase as long as the ring in which every load hits. */
uint32_t ring_floor(const struct ring *ring);

#endif
