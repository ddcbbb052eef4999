/* The blocks of a thread's log of regions. */
#include "region_log.h"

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

void region_log_visit(const struct region_log *log, struct region_visitor *visitor,
                      void (*visit)(struct region_visitor *, struct region *))
{
    for (struct region_block *block = log->first; block; block = block->next) {
        for (char *place = (char *)(block + 1); place < block->limit;) {
            struct region *region = (struct region *)place;

            if (__atomic_load_n(&region->kind, __ATOMIC_ACQUIRE) == REGION_NONE)
                break;
            visit(visitor, region);
            place += region->bytes;
        }
    }
}
