/* Assembler macros for functions that load from a known number of scattered lines. */
#ifndef SCATTER_H
#define SCATTER_H

/* `scatter_pages NAME, PAGES` defines read-only pages. They differ, so that nothing merges them.
 *
 * `scatter NAME, LINES, PAGES_NAME` defines the function. Its lines are a permutation, by a hash
 * that LINES seeds, of four pages and then of two pages at a time. So sets fill unevenly, as under
 * real code, yet none overflows while LINES fits the L1.
 *
 * The code is straight, and its addresses are relative to RIP. With a base register, Zen 3 lost up
 * to five lines more, depending on where the code lay; presumably it prefetches for those loads. */
#define SCATTER_MACROS                                                                             \
    ".macro scatter_pages name, pages\n"                                                           \
    "    .pushsection .rodata\n"                                                                   \
    "    .p2align 12\n"                                                                            \
    "\\name:\n"                                                                                    \
    "    .rept \\pages\n"                                                                          \
    "    .long . - \\name, \\pages\n"                                                              \
    "    .fill 4096 - 8, 1, 1\n"                                                                   \
    "    .endr\n"                                                                                  \
    "    .popsection\n"                                                                            \
    ".endm\n"                                                                                      \
    ".macro scatter name, lines, pages\n"                                                          \
    "    .pushsection .text\n"                                                                     \
    "    .p2align 6\n"                                                                             \
    "    .globl \\name\n"                                                                          \
    "    .hidden \\name\n"                                                                         \
    "    .type \\name, @function\n"                                                                \
    "\\name:\n"                                                                                    \
    "    endbr64\n"                                                                                \
    "    .set .Lindex, 0\n"                                                                        \
    "    .set .Lmask, 255\n"                                                                       \
    "    .rept \\lines\n"                                                                          \
    "    .if .Lindex == 256\n"                                                                     \
    "    .set .Lmask, 127\n"                                                                       \
    "    .endif\n"                                                                                 \
    "    .set .Lhash, ((.Lindex + \\lines) * 109) & .Lmask\n"                                      \
    "    .set .Lhash, (((.Lhash ^ (.Lhash >> 4)) + \\lines) * 53) & .Lmask\n"                      \
    "    .set .Lhash, ((.Lhash ^ (.Lhash >> 3)) * 77) & .Lmask\n"                                  \
    "    .set .Lhash, .Lhash ^ (.Lhash >> 4)\n"                                                    \
    "    mov \\pages + 64 * ((.Lindex & ~.Lmask) + .Lhash)(%rip), %eax\n"                          \
    "    .set .Lindex, .Lindex + 1\n"                                                              \
    "    .endr\n"                                                                                  \
    "    ret\n"                                                                                    \
    "    int3\n" /* some CPUs speculate past a ret, here into the next function's loads */         \
    "    .size \\name, . - \\name\n"                                                               \
    "    .popsection\n"                                                                            \
    ".endm\n"

#define SCATTER_MACROS_END ".purgem scatter_pages\n.purgem scatter\n"

#endif
