/* The blocks of a thread's log of regions. */
#include "region_log.h"

#include <string.h>
#include <sys/mman.h>

#define BLOCK_BYTES (256 << 10)

/* The block is populated now, so that no region's begin runs the kernel's page fault handler. */
bool region_log_grow(struct region_log *log, struct thread_line *line, size_t bytes)
{
    const size_t size =
        (bytes + sizeof(struct region_block)) / BLOCK_BYTES * BLOCK_BYTES + BLOCK_BYTES;
    struct region_block *block =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

    if (block == MAP_FAILED)
        return false;
    line->cursor = (char *)(block + 1);
    line->limit = block->limit = (char *)block + size;
    __atomic_store_n(log->last ? &log->last->next : &log->first, block, __ATOMIC_RELEASE);
    log->last = block;
    return true;
}

void region_log_trim(const struct thread_line *line)
{
    char *unused = line->cursor + -(uintptr_t)line->cursor % RDPMC_PAGE_BYTES;

    if (unused < line->limit)
        madvise(unused, (size_t)(line->limit - unused), MADV_DONTNEED);
}

struct region *region_log_next(struct region_walk *walk)
{
    char *place = walk->region ? region_name(walk->region, walk->events) : NULL;

    if (place) {
        place += strlen(place) + 1;
        place += -(uintptr_t)place % LINE_BYTES;
    }
    for (; walk->block; walk->block = __atomic_load_n(&walk->block->next, __ATOMIC_ACQUIRE)) {
        walk->region = (struct region *)(place ? place : (char *)(walk->block + 1));
        if ((char *)walk->region < walk->block->limit &&
            __atomic_load_n(&walk->region->kind, __ATOMIC_ACQUIRE) != REGION_NONE)
            return walk->region;
        place = NULL;
    }
    return walk->region = NULL;
}
