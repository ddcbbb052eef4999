/* Maps anonymous pages so that it is known which of them share memory. */
#include "timing/pages.h"

#include <stdint.h>
#include <sys/mman.h>

static char *map(size_t pages, int protection)
{
    char *start = mmap(NULL, pages * PAGE_BYTES, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (start == MAP_FAILED)
        return NULL;
    /* In the huge zero page, addresses 4 KiB apart are different lines. This fails only on kernels
     * without transparent huge pages, where it is not needed. */
    (void)madvise(start, pages * PAGE_BYTES, MADV_NOHUGEPAGE);
    return start;
}

char *pages_map_written(size_t pages)
{
    char *start = map(pages, PROT_READ | PROT_WRITE);

    /* No two pages are alike, or a kernel or hypervisor might merge them again. */
    for (size_t page = 0; start && page < pages; page++) {
        uintptr_t *end = (uintptr_t *)(start + (page + 1) * PAGE_BYTES);

        end[-1] = (uintptr_t)end;
    }
    return start;
}

char *pages_map_unwritten(size_t pages)
{
    char *start = map(pages, PROT_READ);

    /* Takes the page faults now, since clflush would take them inside a trial. */
    for (size_t page = 0; start && page < pages; page++)
        __asm__ __volatile__("movzbl (%0), %%eax" : : "r"(start + page * PAGE_BYTES) : "rax");
    return start;
}

void pages_unmap(char *start, size_t pages)
{
    if (start)
        munmap(start, pages * PAGE_BYTES);
}
