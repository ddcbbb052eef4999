/* Stands in for a function of libc's, and then jumps on. The function that it jumps to sees the
 * caller's own registers and return address, which dlsym and clone depend on. */
#ifndef INTERPOSE_H
#define INTERPOSE_H

#include <stdint.h>

#define HIDDEN __attribute__((visibility("hidden")))

/* What a call passed in registers, and where it returns to. */
struct interposed_call {
    uint64_t unused, arguments[6];
    uintptr_t caller;
};

/* Defines the function `name`. It runs the assembly `shortcut`, and if that falls through, jumps to
 * the address that `uintptr_t route(const struct interposed_call *)` returns. */
/* clang-format off */
#define INTERPOSE(name, shortcut, route)                                                           \
    __asm__(".pushsection .text\n .globl " #name "\n .type " #name ", @function\n .p2align 4\n"    \
            #name ": .cfi_startproc\n endbr64\n"                                                   \
            shortcut                                                                               \
            ".irp saved, r9, r8, rcx, rdx, rsi, rdi, rax\n"                                        \
            "push %\\saved\n .cfi_adjust_cfa_offset 8\n"                                           \
            ".endr\n"                                                                              \
            "mov %rsp, %rdi\n call " #route "\n mov %rax, %r11\n"                                  \
            ".irp saved, rax, rdi, rsi, rdx, rcx, r8, r9\n"                                        \
            "pop %\\saved\n .cfi_adjust_cfa_offset -8\n"                                           \
            ".endr\n"                                                                              \
            "jmp *%r11\n"                                                                          \
            ".cfi_endproc\n .size " #name ", . - " #name "\n .popsection")
/* clang-format on */

#endif
