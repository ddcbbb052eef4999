/* Follows the calls that make fresh pages, and the writes that Linux makes for a program. */
#include "zero_page.h"

#include <linux/mman.h>

#include "pub_tool_clientstate.h"
#include "pub_tool_tooliface.h"

/* These get pages of their own at once. */
#define NOT_LAZY (MAP_POPULATE | MAP_LOCKED | MAP_HUGETLB)
#define POPULATE_FOR_WRITING 23 /* MADV_POPULATE_WRITE, which headers before 5.14 lack */

bool zero_page_is_mapped[ZERO_PAGE_TRACKED + 1];

/* A fresh page lies wholly within the range. Only changes are stored, so that most of the table
 * takes no memory. */
static void mark(uint64_t start, uint64_t bytes, bool is_fresh)
{
    const uint64_t first = is_fresh ? VG_PGROUNDUP(start) : start;
    const uint64_t end = bytes ? VG_PGROUNDUP(start + bytes) / PAGE_BYTES : 0;

    for (uint64_t page = first / PAGE_BYTES; page < end && page < ZERO_PAGE_TRACKED; page++) {
        if (zero_page_is_mapped[page] != is_fresh)
            zero_page_is_mapped[page] = is_fresh;
    }
}

static bool is_anonymous(uint64_t address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);

    return segment && segment->kind == SkAnonC;
}

/* Of the program's first mappings, that leaves its uninitialised data. */
static void on_start_up(Addr start, SizeT bytes, Bool readable, Bool writable, Bool code,
                        ULong symbols)
{
    (void)readable, (void)writable, (void)code, (void)symbols;
    mark(start, bytes, is_anonymous(start) && (Addr)VG_(client_envp) - start >= bytes);
}

static void on_heap_growth(Addr start, SizeT bytes, ThreadId thread)
{
    (void)thread;
    mark(start, bytes, true);
}

static void on_write(CorePart writer, ThreadId thread, Addr start, SizeT bytes)
{
    (void)writer, (void)thread;
    mark(start, bytes, false);
}

void zero_page_init(void)
{
    VG_(track_new_mem_startup)(on_start_up);
    VG_(track_new_mem_brk)(on_heap_growth);
    VG_(track_post_mem_write)(on_write);
}

/* The pages keep their state where they move, and those that it gains are fresh. */
static void note_remap(uint64_t from, uint64_t old_bytes, uint64_t to, uint64_t new_bytes)
{
    for (uint64_t offset = 0; offset < new_bytes; offset += PAGE_BYTES)
        mark(to + offset, PAGE_BYTES,
             offset < old_bytes ? *zero_page_flag((from + offset) / LINE_BYTES) : is_anonymous(to));
    if (to != from)
        mark(from, old_bytes, false);
}

void zero_page_note_call(uint64_t number, const UWord *arguments, uint64_t result)
{
    const uint64_t start = arguments[0], bytes = arguments[1];

    if (number == __NR_mmap)
        mark(result, bytes,
             (arguments[3] & (MAP_TYPE | MAP_ANONYMOUS | NOT_LAZY)) ==
                 (MAP_PRIVATE | MAP_ANONYMOUS));
    else if (number == __NR_mremap)
        note_remap(start, bytes, result, arguments[2]);
    else if (number == __NR_madvise && arguments[2] == MADV_DONTNEED)
        mark(start, bytes, is_anonymous(start));
    else if (number == __NR_munmap || number == __NR_mlock ||
             (number == __NR_madvise && arguments[2] == POPULATE_FOR_WRITING))
        mark(start, bytes, false);
}
