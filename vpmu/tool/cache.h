/* The data caches of this process. Translated code calls these, and they add to `totals`. */
#ifndef VPMU_CACHE_H
#define VPMU_CACHE_H

#include "../settings.h"

void cache_init(const struct settings *settings);

void cache_load(uint64_t address, uint64_t bytes);
void cache_store(uint64_t address, uint64_t bytes);
void cache_flush(uint64_t address);

enum prefetch {
    PREFETCH_TO_READ,
    PREFETCH_TO_WRITE,
    PREFETCH_TO_L2
};

void cache_prefetch(uint64_t address, uint64_t kind);

#endif
