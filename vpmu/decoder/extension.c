/* CPUID is slow in a virtual machine, so each extension is asked for once. */
#include "extension.h"

#include <cpuid.h>
#include <stdint.h>

#define OSXSAVE (1U << 27)
#define XCR0_AVX512 0xe0

enum word {
    EAX,
    EBX,
    ECX,
    EDX
};

#define ROW(name, ...) {__VA_ARGS__},
static const struct {
    const char *gcc_name;
    uint32_t leaf, subleaf;
    enum word word;
    uint32_t bit;
} extensions[] = {EXTENSIONS(ROW)};

const char *extension_gcc_name(enum extension extension)
{
    return extensions[extension].gcc_name;
}

/* Booted with clearcpuid, Linux turns the registers off while CPUID still shows them. */
static bool has_avx512_registers(void)
{
    uint32_t words[4];

    __cpuid(1, words[EAX], words[EBX], words[ECX], words[EDX]);
    if (!(words[ECX] & OSXSAVE))
        return false;
    __asm__ volatile("xgetbv" : "=a"(words[EAX]), "=d"(words[EDX]) : "c"(0));
    return (words[EAX] & XCR0_AVX512) == XCR0_AVX512;
}

bool extension_is_on_host(enum extension extension)
{
    static bool is_known[ISA_COUNT], is_there[ISA_COUNT];
    uint32_t words[4] = {0};

    if (!is_known[extension]) {
        __get_cpuid_count(extensions[extension].leaf, extensions[extension].subleaf, &words[EAX],
                          &words[EBX], &words[ECX], &words[EDX]);
        is_there[extension] = words[extensions[extension].word] >> extensions[extension].bit & 1 &&
                              (extension != ISA_AVX512F || has_avx512_registers());
        is_known[extension] = true;
    }
    return is_there[extension];
}
