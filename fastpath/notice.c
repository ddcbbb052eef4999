/* Tells the user, on standard error, what a program's return codes would not. */
#include "notice.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#define REMEMBERED 64
#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

static bool is_new(uint64_t hash)
{
    static uint64_t printed[REMEMBERED];

    for (uint32_t i = 0; i < REMEMBERED; i++) {
        uint64_t found = 0;

        if (__atomic_compare_exchange_n(&printed[i], &found, hash, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            return true;
        if (found == hash)
            return false;
    }
    return true;
}

void notice(const char *format, ...)
{
    const int saved_errno = errno;
    uint64_t hash = FNV_BASIS;
    char text[1536];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *byte = text; *byte; byte++) {
        if (*byte < ' ' || *byte > '~')
            *byte = '?';
        hash = (hash ^ (uint8_t)*byte) * FNV_PRIME;
    }
    if (is_new(hash))
        dprintf(STDERR_FILENO, "papi-rdpmc: %s\n", text);
    errno = saved_errno;
}
