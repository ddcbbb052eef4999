/* Links the ring, and holds the assembly that chases it. */
#include "timing/ring.h"

#include <errno.h>

#include "timing/pages.h"

/* The ring moves about in an arena, whose last page holds the small ring. */
#define ARENA_PAGES (2 * RING_PAGES_MAX + 1)
#define SMALL_LINES 8
#define FLOOR_PROBES 2

void ring_chase_around(const struct ring_link *first, uint64_t lines, void (*call)(void),
                       const char *argument, struct ring_times *times);

/* Between the first chase and the last, only the ring and the call's return address are touched.
 *
 * The chase after the call runs backwards. Under LRU it then meets the surviving lines first, and
 * each miss replaces one of the call's lines. Going forwards, each miss would evict the line that
 * is needed next, and one lost line would cost a whole set.
 *
 * A timed chase lies within one line of code, so that instruction fetch is over before its first
 * rdtsc. Its loop counter runs far ahead of the loads, which hides the mispredicted exit. */
__asm__(".pushsection .text\n"
        ".macro ring_chase link\n"
        "    .p2align 6\n"
        "    mov %r12d, %ecx\n"
        "    lfence; rdtsc; lfence\n"
        "    mov %eax, %esi\n"
        "1:  .rept 4\n"
        "    mov \\link(%rbx), %rbx\n"
        "    .endr\n"
        "    sub $4, %ecx\n"
        "    jnz 1b\n"
        "    lfence; rdtsc\n"
        "    sub %esi, %eax\n"
        ".endm\n"
        ".globl ring_chase_around\n"
        ".hidden ring_chase_around\n"
        ".type ring_chase_around, @function\n"
        "ring_chase_around:\n"
        "    push %rbx; push %rbp; push %r12; push %r13; push %r14\n"
        "    mov %rdi, %rbx\n"
        "    mov %rsi, %r12\n"
        "    mov %rdx, %r9\n"
        "    mov %rcx, %rdi\n"
        "    mov %r8, %r14\n"
        "    mov 8(%rbx), %rbp\n" /* the last line, where the way back starts */
        "    mfence\n"
        "    ring_chase 0\n"
        "    ring_chase 0\n"
        "    ring_chase 0\n"
        "    mov %eax, %r13d\n"
        "    lfence\n"
        "    call *%r9\n"
        "    mfence\n" /* the call's stores take their lines only as they drain */
        "    mov %rbp, %rbx\n"
        "    ring_chase 8\n"
        "    mov %eax, %ebp\n"
        "    ring_chase 8\n" /* pseudo-LRU may need a second round to drop the call's lines */
        "    ring_chase 8\n"
        "    mov %r13d, 0(%r14)\n"
        "    mov %ebp, 4(%r14)\n"
        "    mov %eax, 8(%r14)\n"
        "    pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"
        "    ret\n"
        ".size ring_chase_around, . - ring_chase_around\n"
        ".purgem ring_chase\n"
        ".popsection");

static struct ring_link *link_at(char *start, size_t line)
{
    return (struct ring_link *)(start + line * LINE_BYTES);
}

static void join(struct ring_link *from, struct ring_link *to)
{
    from->next = to;
    to->previous = from;
}

int ring_open(struct ring *ring, uint32_t pages)
{
    *ring = (struct ring){.arena = pages_map_written(ARENA_PAGES), .lines = pages * PAGE_LINES};
    if (!ring->arena)
        return -ENOMEM;

    char *last_page = ring->arena + (ARENA_PAGES - 1) * PAGE_BYTES;
    for (size_t line = 0; line < SMALL_LINES; line++)
        join(link_at(last_page, line), link_at(last_page, (line + 1) % SMALL_LINES));
    ring->small = link_at(last_page, 0);
    return 0;
}

void ring_close(struct ring *ring)
{
    pages_unmap(ring->arena, ARENA_PAGES);
    ring->arena = NULL;
}

/* Page by page, so that the lines of a set are equally far apart in the chase, and a TLB entry
 * lost to the call costs one miss. */
void ring_shuffle(struct ring *ring, struct dice *dice)
{
    const uint32_t pages = ring->lines / PAGE_LINES;
    char *start = ring->arena + dice_roll(dice, ARENA_PAGES - pages) * PAGE_BYTES;
    uint32_t page_order[RING_PAGES_MAX], line_order[PAGE_LINES];
    struct ring_link head = {0}, *last = &head;

    dice_shuffle(dice, page_order, pages);
    for (uint32_t page = 0; page < pages; page++) {
        dice_shuffle(dice, line_order, PAGE_LINES);
        for (uint32_t line = 0; line < PAGE_LINES; line++) {
            struct ring_link *link =
                link_at(start + page_order[page] * PAGE_BYTES, line_order[line]);

            join(last, link);
            last = link;
        }
    }
    ring->first = head.next;
    join(last, (struct ring_link *)head.next);
}

struct ring_times ring_probe(const struct ring *ring, void (*call)(void), const char *argument)
{
    struct ring_times times;

    ring_chase_around(ring->first, ring->lines, call, argument, &times);
    return times;
}

static void do_nothing(void)
{
}

uint32_t ring_floor(const struct ring *ring)
{
    uint32_t floor = UINT32_MAX;

    for (uint32_t i = 0; i < FLOOR_PROBES; i++) {
        struct ring_times times;

        ring_chase_around(ring->small, ring->lines, do_nothing, NULL, &times);
        floor = times.before < floor ? times.before : floor;
        floor = times.after < floor ? times.after : floor;
    }
    return floor;
}
