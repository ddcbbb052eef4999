/* Private anonymous pages that were never written. Linux maps them all to its one page of zeros. */
#ifndef VPMU_ZERO_PAGE_H
#define VPMU_ZERO_PAGE_H

#include "../settings.h"
#include "core.h"

#define ZERO_PAGE_LINES (PAGE_BYTES / LINE_BYTES)
/* Valgrind gives a program the addresses below 128G, unless it insists on others. */
#define ZERO_PAGE_TRACKED (UINT64_C(1) << 25)

/* By page. The last entry stands for all above, and is never set. */
extern bool zero_page_is_mapped[ZERO_PAGE_TRACKED + 1];

void zero_page_init(void);

/* After a system call that succeeded. */
void zero_page_note_call(uint64_t number, const UWord *arguments, uint64_t result);

static inline bool *zero_page_flag(uint64_t line)
{
    const uint64_t page = line / ZERO_PAGE_LINES;

    return &zero_page_is_mapped[page < ZERO_PAGE_TRACKED ? page : ZERO_PAGE_TRACKED];
}

/* The zero page's lines have the numbers of page 1, which no program may map. */
static inline uint64_t zero_page_resolve(uint64_t line)
{
    return UNLIKELY(*zero_page_flag(line)) ? ZERO_PAGE_LINES + line % ZERO_PAGE_LINES : line;
}

static inline void zero_page_note_store(uint64_t line)
{
    if (UNLIKELY(*zero_page_flag(line)))
        *zero_page_flag(line) = false;
}

#endif
