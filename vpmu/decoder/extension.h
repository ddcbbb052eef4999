/* The extensions of the instruction set that the table of forms covers. */
#ifndef VPMU_EXTENSION_H
#define VPMU_EXTENSION_H

#include <stdbool.h>

/* Zydis's name; gcc's, as in -mavx2; and where CPUID shows it: leaf, subleaf, register and bit. */
#define EXTENSIONS_OF_VALGRIND(X)                                                                  \
    X(SSE, "sse", 1, 0, EDX, 25)                                                                   \
    X(SSE2, "sse2", 1, 0, EDX, 26)                                                                 \
    X(SSE3, "sse3", 1, 0, ECX, 0)                                                                  \
    X(SSSE3, "ssse3", 1, 0, ECX, 9)                                                                \
    X(SSE4, "sse4.1", 1, 0, ECX, 19)                                                               \
    X(SSE42, "sse4.2", 1, 0, ECX, 20)                                                              \
    X(AVX, "avx", 1, 0, ECX, 28)                                                                   \
    X(AVX2, "avx2", 7, 0, EBX, 5)                                                                  \
    X(AVX2GATHER, "avx2", 7, 0, EBX, 5)                                                            \
    X(FMA, "fma", 1, 0, ECX, 12)                                                                   \
    X(F16C, "f16c", 1, 0, ECX, 29)

#define EXTENSIONS_BEYOND_VALGRIND(X)                                                              \
    X(AMX_BF16, "amx-bf16", 7, 0, EDX, 22)                                                         \
    X(AMX_INT8, "amx-int8", 7, 0, EDX, 25)                                                         \
    X(AMX_TILE, "amx-tile", 7, 0, EDX, 24)                                                         \
    X(AVX512BW, "avx512bw", 7, 0, EBX, 30)                                                         \
    X(AVX512CD, "avx512cd", 7, 0, EBX, 28)                                                         \
    X(AVX512DQ, "avx512dq", 7, 0, EBX, 17)                                                         \
    X(AVX512ER, "avx512er", 7, 0, EBX, 27)                                                         \
    X(AVX512F, "avx512f", 7, 0, EBX, 16)                                                           \
    X(AVX512_BF16, "avx512bf16", 7, 1, EAX, 5)                                                     \
    X(AVX512_BITALG, "avx512bitalg", 7, 0, ECX, 12)                                                \
    X(AVX512_FP16, "avx512fp16", 7, 0, EDX, 23)                                                    \
    X(AVX512_GFNI, "gfni", 7, 0, ECX, 8)                                                           \
    X(AVX512_IFMA, "avx512ifma", 7, 0, EBX, 21)                                                    \
    X(AVX512_VAES, "vaes", 7, 0, ECX, 9)                                                           \
    X(AVX512_VBMI, "avx512vbmi", 7, 0, ECX, 1)                                                     \
    X(AVX512_VBMI2, "avx512vbmi2", 7, 0, ECX, 6)                                                   \
    X(AVX512_VNNI, "avx512vnni", 7, 0, ECX, 11)                                                    \
    X(AVX512_VP2INTERSECT, "avx512vp2intersect", 7, 0, EDX, 8)                                     \
    X(AVX512_VPCLMULQDQ, "vpclmulqdq", 7, 0, ECX, 10)                                              \
    X(AVX512_VPOPCNTDQ, "avx512vpopcntdq", 7, 0, ECX, 14)                                          \
    X(AVX_GFNI, "gfni", 7, 0, ECX, 8)                                                              \
    X(AVX_VNNI, "avxvnni", 7, 1, EAX, 4)                                                           \
    X(CLFLUSHOPT, "clflushopt", 7, 0, EBX, 23)                                                     \
    X(CLWB, "clwb", 7, 0, EBX, 24)                                                                 \
    X(CLZERO, "clzero", 0x80000008, 0, EBX, 0)                                                     \
    X(GFNI, "gfni", 7, 0, ECX, 8)                                                                  \
    X(MOVDIR, "movdiri", 7, 0, ECX, 27)                                                            \
    X(RDPID, "rdpid", 7, 0, ECX, 22)                                                               \
    X(SERIALIZE, "serialize", 7, 0, EDX, 14)                                                       \
    X(SHA, "sha", 7, 0, EBX, 29)                                                                   \
    X(SSE4A, "sse4a", 0x80000001, 0, ECX, 6)                                                       \
    X(VAES, "vaes", 7, 0, ECX, 9)                                                                  \
    X(VPCLMULQDQ, "vpclmulqdq", 7, 0, ECX, 10)                                                     \
    X(WAITPKG, "waitpkg", 7, 0, ECX, 5)                                                            \
    X(X87, "80387", 1, 0, EDX, 0)                                                                  \
    X(XSAVEC, "xsavec", 13, 1, EAX, 1)                                                             \
    X(XSAVEOPT, "xsaveopt", 13, 1, EAX, 0)

#define EXTENSIONS(X) EXTENSIONS_OF_VALGRIND(X) EXTENSIONS_BEYOND_VALGRIND(X)
#define EXTENSION_ENUMERATOR(name, ...) ISA_##name,

enum __attribute__((packed)) extension {
    EXTENSIONS(EXTENSION_ENUMERATOR) ISA_COUNT
};

static inline bool extension_is_valgrinds(enum extension extension)
{
    return extension <= ISA_F16C;
}

const char *extension_gcc_name(enum extension extension);

/* Asks the CPU that really runs the caller. */
bool extension_is_on_host(enum extension extension);

#endif
