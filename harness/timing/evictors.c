/* The calibration's evictors, and the controls that check it. */
#include "timing/evictors.h"

#include <unistd.h>

#include "timing/timing.h"

__asm__(".macro scatter lines, seed, base\n"
        "    .set .Lindex, 0\n"
        "    .rept \\lines\n"
        "    .set .Lbits, 7\n"
        "    .if .Lindex < 256\n"
        "    .set .Lbits, 8\n"
        "    .endif\n"
        "    .set .Lmask, (1 << .Lbits) - 1\n"
        "    .set .Lmixed, ((.Lindex + \\seed) * 109) & .Lmask\n"
        "    .set .Lmixed, (((.Lmixed ^ (.Lmixed >> 4)) + \\seed) * 53) & .Lmask\n"
        "    .set .Lmixed, ((.Lmixed ^ (.Lmixed >> 3)) * 77) & .Lmask\n"
        "    .set .Lmixed, .Lmixed ^ (.Lmixed >> 4)\n"
        "    mov ((.Lindex & ~.Lmask) + .Lmixed) * 64 + \\base, %eax\n"
        "    .set .Lindex, .Lindex + 1\n"
        "    .endr\n"
        "    ret\n"
        ".endm\n"
        ".pushsection .data.rel.ro, \"aw\"\n"
        ".p2align 4\n"
        ".globl evictors\n"
        ".hidden evictors\n"
        "evictors:\n"
        ".irp lines, 0, 16, 32, 64, 128, 224, 336, 448, 560, 672, 896, 1120, 1344, 1792\n"
        "    .quad \\lines, evictor_\\lines\n"
        "    .pushsection .text\n"
        "    .p2align 6\n"
        "evictor_\\lines:\n"
        "    scatter \\lines, \\lines, 0(%rdi)\n"
        "    .popsection\n"
        ".endr\n"
        ".popsection\n"
        ".pushsection .rodata\n"
        ".p2align 12\n"
        "control_pages: .fill 4 * 4096, 1, 1\n"
        ".popsection\n"
        ".pushsection .text\n"
        ".irp lines, 0, 10, 37, 100\n"
        "    .p2align 6\n"
        "    .globl control_evict_\\lines\n"
        "    .hidden control_evict_\\lines\n"
        "control_evict_\\lines:\n"
        "    scatter \\lines, \\lines, control_pages(%rip)\n"
        ".endr\n"
        ".popsection\n"
        ".purgem scatter");

void control_evict_0(void);
void control_evict_10(void);
void control_evict_37(void);
void control_evict_100(void);

static void control_getppid(void)
{
    (void)getppid();
}

const struct timing_call timing_controls[TIMING_CONTROLS] = {
    {"none", control_evict_0, 0},        {"getppid", control_getppid, 0},
    {"evict-10", control_evict_10, 0},   {"evict-37", control_evict_37, 0},
    {"evict-100", control_evict_100, 0},
};
