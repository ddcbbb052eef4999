/* The primitive things that are counted. Every event is a sum of some of them. */
#ifndef VPMU_TALLY_H
#define VPMU_TALLY_H

#include <stdint.h>

/* Each FROM triple names where the data was found, in the order of the levels. */
enum tally {
    TALLY_INSTRUCTIONS,
    TALLY_REPEATS, /* further rounds of a rep instruction */
    TALLY_JUMPS,
    TALLY_CALLS,
    TALLY_RETURNS,
    TALLY_CONDITIONALS,
    TALLY_NOT_TAKEN,
    TALLY_LOADS,
    TALLY_STORES,
    TALLY_SPLIT_LOADS,
    TALLY_SPLIT_STORES,
    TALLY_REPEATED_LOADS, /* those of rep instructions */
    TALLY_REPEATED_STORES,
    /* Floating-point instructions, in the order of the bits in Intel's unit mask. */
    TALLY_SCALAR_DOUBLE,
    TALLY_SCALAR_SINGLE,
    TALLY_128_DOUBLE,
    TALLY_128_SINGLE,
    TALLY_256_DOUBLE,
    TALLY_256_SINGLE,
    TALLY_STORE_MISSES,
    /* Loads that missed the L1D, by the farthest of their lines. */
    TALLY_LOAD_FROM_L2,
    TALLY_LOAD_FROM_LLC,
    TALLY_LOAD_FROM_MEMORY,
    /* Lines brought into the L1D to be read. */
    TALLY_READ_FROM_L2,
    TALLY_READ_FROM_LLC,
    TALLY_READ_FROM_MEMORY,
    /* Lines brought into the L1D to be written: Intel's "read for ownership". */
    TALLY_RFO_FROM_L2,
    TALLY_RFO_FROM_LLC,
    TALLY_RFO_FROM_MEMORY,
    /* Lines that a prefetch instruction asked into the L2 only. */
    TALLY_HINT_FROM_L2,
    TALLY_HINT_FROM_LLC,
    TALLY_HINT_FROM_MEMORY,
    /* Lines brought into the L1I. */
    TALLY_CODE_FROM_L2,
    TALLY_CODE_FROM_LLC,
    TALLY_CODE_FROM_MEMORY,
    TALLY_COUNT
};

/* From this one on, they depend on what the caches hold. */
#define TALLY_FIRST_OF_CACHES TALLY_STORE_MISSES

struct tallies {
    uint64_t of[TALLY_COUNT];
};

static inline uint64_t tallies_l1d_fills(const struct tallies *work)
{
    uint64_t fills = 0;

    for (uint32_t tally = TALLY_READ_FROM_L2; tally <= TALLY_RFO_FROM_MEMORY; tally++)
        fills += work->of[tally];
    return fills;
}

/* The share of the loads, or of the stores if that is larger, that rep instructions made. It is 0
 * where that is too little to matter. */
static inline uint32_t tallies_repeated_percent(const struct tallies *work)
{
    uint64_t most = 0;

    for (uint32_t kind = 0; kind < 2; kind++) {
        const uint64_t repeated = work->of[TALLY_REPEATED_LOADS + kind];
        const uint64_t percent = repeated < 64 ? 0 : 100 * repeated / work->of[TALLY_LOADS + kind];

        most = percent > most ? percent : most;
    }
    return most < 25 ? 0 : (uint32_t)most;
}

#define REPEATED_CAVEAT                                                                            \
    "The simulation counts an access for each round, but CPUs differ there by a factor of up to "  \
    "90."

#endif
