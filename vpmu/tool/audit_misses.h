/* The program's misses in both sets of caches, by instruction and datum. */
#ifndef VPMU_AUDIT_MISSES_H
#define VPMU_AUDIT_MISSES_H

#include "../tally.h"
#include "core.h"

#define MISS_TALLIES (TALLY_COUNT - TALLY_FIRST_OF_CACHES)
#define ADDRESS_OF_CODE 0

struct miss_counts {
    uint64_t seen[MISS_TALLIES], clean[MISS_TALLIES];
};

/* The access in hand. */
extern struct access {
    uint64_t instruction, address;
    struct miss_counts *counts; /* NULL until it misses */
} misses_access;

struct miss_counts *misses_find_counts(void);

static inline void misses_begin_access(uint64_t instruction, uint64_t address)
{
    misses_access = (struct access){instruction, address, NULL};
}

static inline void misses_count(bool is_clean, enum tally tally)
{
    struct miss_counts *counts = misses_access.counts;

    if (!counts)
        counts = misses_access.counts = misses_find_counts();
    (is_clean ? counts->clean : counts->seen)[tally - TALLY_FIRST_OF_CACHES]++;
}

/* After that function of the API's set-up, the program's line is gone. The first such call counts.
 */
void misses_note_eviction(uint64_t line, const char *function);

/* Passes all since the last call on, as the running thread's. */
void misses_tell(void);

/* The same; and code may then lie at other addresses. */
void misses_forget_code(void);

#endif
