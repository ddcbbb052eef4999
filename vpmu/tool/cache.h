/* The caches of this process: an L1D, an L1I and an L2 for each thread, and one LLC. Under --audit
 * there is a second, clean set of them, which the API's instructions do not touch. */
#ifndef VPMU_CACHE_H
#define VPMU_CACHE_H

#include "../settings.h"
#include "core.h"

/* Of all threads of this process. Translated code adds to them directly. */
extern struct tallies totals;

/* By line, modulo its length: one that is the latest of its set in the L1I, and so needs no fetch.
 */
extern uint64_t latest_code[L1I_SETS_STEP];

void cache_init(const struct settings *settings);

/* A thread gets empty caches when it first runs. */
void cache_switch_thread(ThreadId thread);
void cache_end_thread(ThreadId thread);

/* Where the clean caches count from now on; with NULL they are left untouched. */
void cache_count_clean(struct tallies *tallies);

/* Under --audit: empties both sets, as the running thread sees them. */
void cache_empty_all(void);

/* Passes the lines that only the clean L1D or L2 still has to misses_note_eviction. */
void cache_note_evictions(const char *function);

/* Translated code calls the rest, and they add to `totals`. */
void cache_load(uint64_t address, uint64_t bytes);
void cache_store(uint64_t address, uint64_t bytes);
void cache_load_audited(uint64_t address, uint64_t bytes, uint64_t instruction);
void cache_store_audited(uint64_t address, uint64_t bytes, uint64_t instruction);
void cache_stream(uint64_t address, uint64_t bytes);
void cache_fetch(uint64_t line, uint64_t instruction);
void cache_flush(uint64_t address);

enum prefetch {
    PREFETCH_TO_READ,
    PREFETCH_TO_WRITE,
    PREFETCH_TO_L2
};

void cache_prefetch(uint64_t address, uint64_t kind, uint64_t instruction);

#endif
