/* Internal to papi_rdpmc.h, which includes it: the kernel's page of an event, and how to read it.
 * Use only the names that the manual shows; the others may change. It needs nothing of PAPI's. */
#ifndef PAPI_RDPMC_PAGE_H
#define PAPI_RDPMC_PAGE_H

#if !defined(__linux__) || !defined(__x86_64__) || defined(__ILP32__)
#error "PAPI's rdpmc component needs Linux on x86-64"
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PAPI_RDPMC_API __attribute__((visibility("default")))
#define PAPI_RDPMC_INLINE static inline __attribute__((always_inline, unused))
#define PAPI_RDPMC_EVENTS_MAX 4

typedef enum papi_rdpmc_fence {
    PAPI_RDPMC_FENCE_NONE,
    PAPI_RDPMC_FENCE_LFENCE, /* earlier instructions finish, and later ones wait */
    PAPI_RDPMC_FENCE_MFENCE, /* and earlier stores and flushes drain */
    PAPI_RDPMC_FENCE_CPUID   /* full serialisation; in a guest it exits to the hypervisor */
} papi_rdpmc_fence_t;

/* The head of the kernel's struct perf_event_mmap_page. It is repeated here because
 * <linux/perf_event.h> and libpfm4's copy of it cannot be included together. */
typedef struct papi_rdpmc_page {
    uint32_t version, compat_version;
    volatile uint32_t lock, index;
    volatile int64_t offset;
    volatile uint64_t time_enabled, time_running, capabilities;
    volatile uint16_t pmc_width;
} papi_rdpmc_page_t;

typedef struct papi_rdpmc_reader {
    uint32_t events;
    uint32_t is_plain; /* one 48-bit event that has lost no time, and rdfsbase works */
    uintptr_t thread;
    const papi_rdpmc_page_t *page[PAPI_RDPMC_EVENTS_MAX];
    uint32_t lock[PAPI_RDPMC_EVENTS_MAX];      /* as of the last arm */
    uint64_t time_lost[PAPI_RDPMC_EVENTS_MAX]; /* as of bind */
} papi_rdpmc_reader_t;

/* The x86-64 ABI keeps the thread's own address at fs:0. */
PAPI_RDPMC_INLINE uintptr_t papi_rdpmc_thread(void)
{
    uintptr_t thread;

    __asm__("mov %%fs:0, %0" : "=r"(thread));
    return thread;
}

/* The same without a load. Linux allows it from 5.9 on, and says so in AT_HWCAP2. */
PAPI_RDPMC_INLINE uintptr_t papi_rdpmc_thread_register(void)
{
    uintptr_t thread;

    __asm__ __volatile__("rdfsbase %0" : "=r"(thread));
    return thread;
}

/* All the instructions that a window runs of its own. Their operands are registers, always. */
#define PAPI_RDPMC_ASM_LFENCE "lfence\n"
#define PAPI_RDPMC_ASM_MFENCE "mfence; lfence\n" /* mfence alone does not hold back rdpmc */
#define PAPI_RDPMC_ASM_CPUID "xor %%eax, %%eax; cpuid\n"
#define PAPI_RDPMC_ASM_START(to) "rdpmc; shl $32, %%rdx; lea (%%rax, %%rdx), " to "\n"
#define PAPI_RDPMC_ASM_READ "rdpmc; shl $32, %%rdx; or %%rdx, %%rax\n"
/* Turns the ECX in an XMM register into that counter's value. */
#define PAPI_RDPMC_ASM_LANE(xmm) "movd " xmm ", %%ecx\n" PAPI_RDPMC_ASM_READ "movq %%rax, " xmm "\n"

PAPI_RDPMC_INLINE void papi_rdpmc_fence(papi_rdpmc_fence_t fence)
{
    if (fence == PAPI_RDPMC_FENCE_LFENCE)
        __asm__ __volatile__(PAPI_RDPMC_ASM_LFENCE : : : "memory");
    else if (fence == PAPI_RDPMC_FENCE_MFENCE)
        __asm__ __volatile__(PAPI_RDPMC_ASM_MFENCE : : : "memory");
    else if (fence == PAPI_RDPMC_FENCE_CPUID)
        __asm__ __volatile__(PAPI_RDPMC_ASM_CPUID : : : "rax", "rbx", "rcx", "rdx", "cc", "memory");
}

PAPI_RDPMC_INLINE uint64_t papi_rdpmc_raw(uint32_t ecx)
{
    uint64_t value;

    __asm__ __volatile__(PAPI_RDPMC_ASM_READ : "=a"(value) : "c"(ecx) : "rdx", "cc", "memory");
    return value;
}

PAPI_RDPMC_INLINE uint64_t papi_rdpmc_mask(uint32_t width)
{
    return UINT64_MAX >> ((64 - width) & 63);
}

/* Counters start negative, and the page's offset allows for that. */
PAPI_RDPMC_INLINE uint64_t papi_rdpmc_total(int64_t offset, uint64_t raw, uint32_t width)
{
    const uint32_t unused = (64 - width) & 63;

    return (uint64_t)offset + (uint64_t)((int64_t)(raw << unused) >> unused);
}

typedef struct papi_rdpmc_sample {
    uint32_t lock, ecx;
    uint64_t raw, total;
    uint64_t time_lost; /* how long the event was enabled without a counter */
} papi_rdpmc_sample_t;

/* The kernel's full protocol. False if the event is not on a counter. The page changes only in
 * interrupts and system calls of this same thread, so program order is all the order it needs. */
PAPI_RDPMC_INLINE bool papi_rdpmc_sample(const papi_rdpmc_page_t *page, papi_rdpmc_sample_t *sample)
{
    do {
        sample->lock = page->lock;

        const uint32_t index = page->index;
        if (index == 0)
            return false;
        sample->ecx = index - 1;
        sample->raw = papi_rdpmc_raw(sample->ecx);
        sample->total = papi_rdpmc_total(page->offset, sample->raw, page->pmc_width);
        sample->time_lost = page->time_enabled - page->time_running;
    } while (page->lock != sample->lock);
    return true;
}

/* A page's member without its volatile, for a load that has barriers around it anyway. The compiler
 * can then make it part of a comparison. */
#define PAPI_RDPMC_FOLDABLE(type, member) (*(const type *)(uintptr_t) & (member))

/* The total alone, of a counter with the usual width. The caller checks the time lost. */
#define PAPI_RDPMC_USUAL_WIDTH 48
#define PAPI_RDPMC_ASM_SIGN "movswq %%dx, %%rdx; shl $32, %%rdx; add %%rdx, %%rax\n"
#define PAPI_RDPMC_ASM_READ_SIGNED "rdpmc\n" PAPI_RDPMC_ASM_SIGN
PAPI_RDPMC_INLINE bool papi_rdpmc_sample_total(const papi_rdpmc_page_t *page, uint64_t *total)
{
    uint32_t lock, ecx;

    do {
        lock = page->lock;
        if (__builtin_expect(__builtin_sub_overflow(page->index, 1u, &ecx), 0))
            return false;
        __asm__ __volatile__(PAPI_RDPMC_ASM_READ_SIGNED "add %2, %%rax"
                             : "=&a"(*total)
                             : "c"(ecx), "m"(page->offset)
                             : "rdx", "cc", "memory");
    } while (__builtin_expect(PAPI_RDPMC_FOLDABLE(uint32_t, page->lock) != lock, 0));
    return true;
}

#endif
