/* papi_rdpmc_measure, below, counts a function in one call. The inline reader counts a stretch of
 * code without touching memory:
 *
 *     papi_rdpmc_bind(set, &reader);              once, on a running event set
 *     int status = PAPI_RDPMC_DISTURBED;
 *     for (int tries = 0; tries < 100 && status == PAPI_RDPMC_DISTURBED; tries++) {
 *         if (papi_rdpmc_arm(&reader, &window) != PAPI_OK) ...
 *         warm your data;
 *         papi_rdpmc_begin(&window);
 *         the code to count;
 *         papi_rdpmc_end(&window);
 *         status = papi_rdpmc_check(&reader, &window, &count);
 *     }
 *
 * If it is still disturbed, the window is too long; use papi_rdpmc_read.
 * Keep the window a local variable and compile with optimisation, so that it lives in registers.
 * Where it does not, the compiler prints a notice; define PAPI_RDPMC_NO_NOTICE to accept that.
 * A reader belongs to the thread that bound it, which must stay on one kind of core (on one CPU
 * for bare counters). Bind it again after its set has changed or lost its counters, and do not use
 * it after PAPI_cleanup_eventset. */
#ifndef PAPI_RDPMC_H
#define PAPI_RDPMC_H

#if !defined(__linux__) || !defined(__x86_64__) || defined(__ILP32__)
#error "PAPI's rdpmc component needs Linux on x86-64"
#endif

#pragma GCC diagnostic push
#ifndef __cplusplus
#pragma GCC diagnostic ignored "-Wstrict-prototypes" /* papi.h has two */
#endif
#include <papi.h>
#pragma GCC diagnostic pop

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PAPI_RDPMC_API __attribute__((visibility("default")))
#define PAPI_RDPMC_INLINE static inline __attribute__((always_inline, unused))
#define PAPI_RDPMC_EVENTS_MAX 4

/* From the check functions: Linux touched a counter since arm. Measure again. */
#define PAPI_RDPMC_DISTURBED 1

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

/* A window over the set's first event, held in two general registers. */
typedef struct papi_rdpmc_window {
    uint32_t ecx;
    uint64_t start, stop;
} papi_rdpmc_window_t;

/* A window over up to four events, held in XMM registers to leave the general ones to you. */
typedef uint64_t papi_rdpmc_xmm_t __attribute__((vector_size(16)));
typedef struct papi_rdpmc_lane {
    papi_rdpmc_xmm_t ecx, start, stop;
} papi_rdpmc_lane_t;
typedef struct papi_rdpmc_group {
    papi_rdpmc_lane_t first, second, third, fourth;
} papi_rdpmc_group_t;

/* Binds a reader to a running set of the rdpmc component. Events keep the set's order. */
PAPI_RDPMC_API int papi_rdpmc_bind(int event_set, papi_rdpmc_reader_t *reader);

/* Chooses the fence around the rdpmc instructions of PAPI_read, for a set that has events. */
PAPI_RDPMC_API int papi_rdpmc_set_fence(int event_set, papi_rdpmc_fence_t fence);

/* The cause and remedy of this thread's last error from the component. */
PAPI_RDPMC_API const char *papi_rdpmc_last_error(void);

/* ---- One call that measures. Only papi-rdpmc's own libpapi has it. -------------------------- */

#define PAPI_RDPMC_REPETITIONS_MAX 100000

/* C++ warns of members that an initialiser leaves out, unless they have a default. */
#if defined(__cplusplus) && __cplusplus >= 201402L
#define PAPI_RDPMC_OPTIONAL = {}
#else
#define PAPI_RDPMC_OPTIONAL
#endif

/* Both functions are called many times, in the caller's thread, and must return. */
typedef struct papi_rdpmc_task {
    void (*prepare)(void *argument) PAPI_RDPMC_OPTIONAL; /* before each window; may be NULL */
    void (*run)(void *argument) PAPI_RDPMC_OPTIONAL;     /* what is counted, but for its ret */
    void *argument PAPI_RDPMC_OPTIONAL;
    uint32_t repetitions PAPI_RDPMC_OPTIONAL; /* 0 means 31 */
    uint32_t reserved[9] PAPI_RDPMC_OPTIONAL; /* must be 0 */
} papi_rdpmc_task_t;

/* 95%, for a median. It is NAN with fewer than six repetitions. */
typedef struct papi_rdpmc_interval {
    double low, high;
} papi_rdpmc_interval_t;

typedef struct papi_rdpmc_result {
    double count;  /* the first run after prepare */
    double steady; /* a run straight after another */
    papi_rdpmc_interval_t count_interval, steady_interval;
    uint32_t samples;   /* the repetitions behind each median */
    uint32_t discarded; /* windows that were measured again */
    bool locked;        /* too long to go undisturbed, so it was read as by papi_rdpmc_read */
    uint64_t reserved[8];
} papi_rdpmc_result_t;

/* Fills in a result for each of the `count` events, whose names need no rdpmc::: before them. It
 * initialises PAPI if need be, leaves event sets alone, and may run in several threads at once.
 * PAPI_OK; or else a PAPI error, with every figure NAN and the cause in papi_rdpmc_last_error. */
PAPI_RDPMC_API int papi_rdpmc_measure(const papi_rdpmc_task_t *task, const char *const *events,
                                      size_t count, papi_rdpmc_result_t *results);

/* ---- Building blocks ------------------------------------------------------------------------ */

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

/* It comes from the assembler, because only there is it known what the optimiser did, and because
 * -Werror does not reach there. */
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic warning "-Winline-asm"
#endif
PAPI_RDPMC_INLINE void papi_rdpmc_notice(void)
{
#ifndef PAPI_RDPMC_NO_NOTICE
    __asm__ __volatile__(".ifndef .Lpapi_rdpmc_noticed\n.set .Lpapi_rdpmc_noticed, 1\n"
                         ".warning \"papi_rdpmc.h: a window is kept in memory, and will count its "
                         "own loads and stores; use -O1 or more, and keep it a local variable\"\n"
                         ".endif"
                         :
                         :);
#endif
}
#ifdef __clang__
#pragma clang diagnostic pop
#endif

/* Takes a member of a window that was just given a constant. The compiler still knows that value
 * after a barrier only if it does not keep the member in memory. */
#define PAPI_RDPMC_EXPECT_REGISTER(member)                                                         \
    do {                                                                                           \
        __asm__ __volatile__("" : : : "memory");                                                   \
        if (!__builtin_constant_p(member))                                                         \
            papi_rdpmc_notice();                                                                   \
    } while (0)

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
#define PAPI_RDPMC_ASM_READ_SIGNED "rdpmc; movswq %%dx, %%rdx; shl $32, %%rdx; add %%rdx, %%rax\n"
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

PAPI_RDPMC_INLINE int papi_rdpmc_arm_event(papi_rdpmc_reader_t *reader, uint32_t event,
                                           uint32_t *ecx)
{
    *ecx = 0;
    if (event >= reader->events || reader->thread != papi_rdpmc_thread())
        return PAPI_EINVAL;
    reader->lock[event] = reader->page[event]->lock;

    const uint32_t index = reader->page[event]->index;
    if (index == 0)
        return PAPI_ECLOST;
    *ecx = index - 1;
    return PAPI_OK;
}

/* Each page changes on its own, so each event's lock is checked. A bare counter has no lock: if
 * its owner zeroes it, it seems to have run backwards. */
PAPI_RDPMC_INLINE int papi_rdpmc_check_event(const papi_rdpmc_reader_t *reader, uint32_t event,
                                             uint64_t difference, long long *count)
{
    const papi_rdpmc_page_t *page = reader->page[event];
    const uint64_t mask = papi_rdpmc_mask(page->pmc_width);

    *count = (long long)(difference & mask);
    return page->lock == reader->lock[event] && (difference & mask) <= mask / 2
               ? PAPI_OK
               : PAPI_RDPMC_DISTURBED;
}

/* ---- One event ------------------------------------------------------------------------------ */

/* PAPI_ECLOST if the event has no counter: the set was stopped, lost it, or crossed a fork.
 * Do not call begin after an error. */
PAPI_RDPMC_INLINE int papi_rdpmc_arm(papi_rdpmc_reader_t *reader, papi_rdpmc_window_t *window)
{
    window->start = window->stop = 0;
    return papi_rdpmc_arm_event(reader, 0, &window->ecx);
}

/* With lfence an empty window counts rdpmc, shl, lea and two lfence, and at most one move that
 * restores ECX. It makes no load and no store. */
PAPI_RDPMC_INLINE void papi_rdpmc_begin_fenced(papi_rdpmc_window_t *window,
                                               papi_rdpmc_fence_t fence)
{
    window->start = 0;
    PAPI_RDPMC_EXPECT_REGISTER(window->start);
    /* To the compiler this is a new value, so end cannot fetch it from where the old one was
     * spilled while the data was warmed. */
    __asm__ __volatile__("mov %1, %0" : "=r"(window->ecx) : "r"(window->ecx));
    papi_rdpmc_fence(fence);
    __asm__ __volatile__(PAPI_RDPMC_ASM_START("%0")
                         : "=r"(window->start)
                         : "c"(window->ecx)
                         : "rax", "rdx", "cc", "memory");
    papi_rdpmc_fence(fence);
}

PAPI_RDPMC_INLINE void papi_rdpmc_end_fenced(papi_rdpmc_window_t *window, papi_rdpmc_fence_t fence)
{
    papi_rdpmc_fence(fence);
    window->stop = papi_rdpmc_raw(window->ecx);
    papi_rdpmc_fence(fence);
}

PAPI_RDPMC_INLINE void papi_rdpmc_begin(papi_rdpmc_window_t *window)
{
    papi_rdpmc_begin_fenced(window, PAPI_RDPMC_FENCE_LFENCE);
}

PAPI_RDPMC_INLINE void papi_rdpmc_end(papi_rdpmc_window_t *window)
{
    papi_rdpmc_end_fenced(window, PAPI_RDPMC_FENCE_LFENCE);
}

/* PAPI_OK with the count, or PAPI_RDPMC_DISTURBED. */
PAPI_RDPMC_INLINE int papi_rdpmc_check(const papi_rdpmc_reader_t *reader,
                                       const papi_rdpmc_window_t *window, long long *count)
{
    return papi_rdpmc_check_event(reader, 0, window->stop - window->start, count);
}

/* ---- Up to four events. Pass the same constant `events` to each step. ----------------------- */

#define PAPI_RDPMC_EACH_LANE(events, step)                                                         \
    do {                                                                                           \
        step(first, 0);                                                                            \
        if ((events) > 1)                                                                          \
            step(second, 1);                                                                       \
        if ((events) > 2)                                                                          \
            step(third, 2);                                                                        \
        if ((events) > 3)                                                                          \
            step(fourth, 3);                                                                       \
    } while (0)

/* A compiler takes a struct apart into registers if each piece is always accessed as one scalar of
 * one type; gcc 14 leaves a vector in memory that is both written whole and read in part. So the
 * steps use only these views. A double is the scalar that lives in an XMM register. */
typedef double papi_rdpmc_in_xmm_t __attribute__((may_alias));
typedef uint64_t papi_rdpmc_in_general_t __attribute__((may_alias));
#define PAPI_RDPMC_LOW(member) (((papi_rdpmc_in_xmm_t *)&(member))[0])
#define PAPI_RDPMC_HIGH(member) (((papi_rdpmc_in_general_t *)&(member))[1])

/* From arm to begin a group's ECX share one general register, because a call in between preserves
 * no XMM register. Each is rotated into 16 bits: its flags are in its top three. The high half of a
 * lane's `ecx` is that register, and that of its `stop` is its place there, from 1. */
PAPI_RDPMC_INLINE uint64_t papi_rdpmc_pack(uint32_t ecx, uint32_t event)
{
    return (uint64_t)(uint16_t)(ecx << 3 | ecx >> 29) << 16 * event;
}

PAPI_RDPMC_INLINE uint32_t papi_rdpmc_unpack(uint64_t packed, uint32_t event)
{
    const uint32_t rotated = (uint16_t)(packed >> 16 * event);

    return rotated >> 3 | rotated << 29;
}

PAPI_RDPMC_INLINE int papi_rdpmc_group_arm(papi_rdpmc_reader_t *reader, papi_rdpmc_group_t *group,
                                           uint32_t events)
{
    int status = events >= 1 && events <= PAPI_RDPMC_EVENTS_MAX ? PAPI_OK : PAPI_EINVAL;
    uint64_t packed = 0;

#define PAPI_RDPMC_STEP(lane, i)                                                                   \
    do {                                                                                           \
        uint32_t ecx;                                                                              \
        const int lane_status = papi_rdpmc_arm_event(reader, i, &ecx);                             \
                                                                                                   \
        status = status ? status : lane_status;                                                    \
        packed |= papi_rdpmc_pack(ecx, i);                                                         \
        __asm__("movd %1, %0" : "=x"(PAPI_RDPMC_LOW(group->lane.ecx)) : "r"(ecx));                 \
        PAPI_RDPMC_LOW(group->lane.start) = PAPI_RDPMC_LOW(group->lane.stop) = 0;                  \
    } while (0)
    PAPI_RDPMC_EACH_LANE(events, PAPI_RDPMC_STEP);
#undef PAPI_RDPMC_STEP
    __asm__ __volatile__("" : "+r"(packed));
#define PAPI_RDPMC_STEP(lane, i)                                                                   \
    PAPI_RDPMC_HIGH(group->lane.ecx) = packed, PAPI_RDPMC_HIGH(group->lane.stop) = (i) + 1
    PAPI_RDPMC_EACH_LANE(events, PAPI_RDPMC_STEP);
#undef PAPI_RDPMC_STEP
    return status;
}

/* Reads into `member` of each lane, which holds the lane's ECX. It is one statement, so that the
 * compiler can put nothing between two events. Each takes five instructions, the same at begin and
 * end, so every event has the same bias. */
#define PAPI_RDPMC_READS(code, ...)                                                                \
    __asm__ __volatile__(code:__VA_ARGS__ : : "rax", "rcx", "rdx", "cc", "memory")
#define PAPI_RDPMC_ASM_LANES_2 PAPI_RDPMC_ASM_LANE("%0") PAPI_RDPMC_ASM_LANE("%1")
#define PAPI_RDPMC_ASM_LANES_3 PAPI_RDPMC_ASM_LANES_2 PAPI_RDPMC_ASM_LANE("%2")
#define PAPI_RDPMC_ASM_LANES_4 PAPI_RDPMC_ASM_LANES_3 PAPI_RDPMC_ASM_LANE("%3")
#define PAPI_RDPMC_OPERANDS_1(group, member) "+x"(PAPI_RDPMC_LOW((group)->first.member))
#define PAPI_RDPMC_OPERANDS_2(group, member)                                                       \
    PAPI_RDPMC_OPERANDS_1(group, member), "+x"(PAPI_RDPMC_LOW((group)->second.member))
#define PAPI_RDPMC_OPERANDS_3(group, member)                                                       \
    PAPI_RDPMC_OPERANDS_2(group, member), "+x"(PAPI_RDPMC_LOW((group)->third.member))
#define PAPI_RDPMC_OPERANDS_4(group, member)                                                       \
    PAPI_RDPMC_OPERANDS_3(group, member), "+x"(PAPI_RDPMC_LOW((group)->fourth.member))
#define PAPI_RDPMC_READ_GROUP(group, events, member)                                               \
    do {                                                                                           \
        if ((events) > 3)                                                                          \
            PAPI_RDPMC_READS(PAPI_RDPMC_ASM_LANES_4, PAPI_RDPMC_OPERANDS_4(group, member));        \
        else if ((events) > 2)                                                                     \
            PAPI_RDPMC_READS(PAPI_RDPMC_ASM_LANES_3, PAPI_RDPMC_OPERANDS_3(group, member));        \
        else if ((events) > 1)                                                                     \
            PAPI_RDPMC_READS(PAPI_RDPMC_ASM_LANES_2, PAPI_RDPMC_OPERANDS_2(group, member));        \
        else                                                                                       \
            PAPI_RDPMC_READS(PAPI_RDPMC_ASM_LANE("%0"), PAPI_RDPMC_OPERANDS_1(group, member));     \
    } while (0)

/* Both registers of a lane are new here, so no earlier spill of them exists to be reloaded. */
PAPI_RDPMC_INLINE void papi_rdpmc_load_lane(papi_rdpmc_lane_t *lane)
{
    const uint32_t place = (uint32_t)PAPI_RDPMC_HIGH(lane->stop);
    uint64_t packed = PAPI_RDPMC_HIGH(lane->ecx);
    uint32_t ecx;

    __asm__ __volatile__("" : "+r"(packed)); /* or it might be unpacked before a call */
    if (place)
        ecx = papi_rdpmc_unpack(packed, place - 1);
    else /* it was armed by itself */
        __asm__("movd %1, %0" : "=r"(ecx) : "x"(PAPI_RDPMC_LOW(lane->ecx)));
    PAPI_RDPMC_LOW(lane->start) = 0;
    PAPI_RDPMC_EXPECT_REGISTER(PAPI_RDPMC_LOW(lane->start));
    __asm__ __volatile__("movd %2, %0; movd %2, %1"
                         : "=x"(PAPI_RDPMC_LOW(lane->ecx)), "=x"(PAPI_RDPMC_LOW(lane->start))
                         : "r"(ecx));
}

PAPI_RDPMC_INLINE void papi_rdpmc_group_begin(papi_rdpmc_group_t *group, uint32_t events,
                                              papi_rdpmc_fence_t fence)
{
#define PAPI_RDPMC_STEP(lane, i) papi_rdpmc_load_lane(&group->lane)
    PAPI_RDPMC_EACH_LANE(events, PAPI_RDPMC_STEP);
#undef PAPI_RDPMC_STEP
    papi_rdpmc_fence(fence);
    PAPI_RDPMC_READ_GROUP(group, events, start);
    papi_rdpmc_fence(fence);
}

PAPI_RDPMC_INLINE void papi_rdpmc_group_end(papi_rdpmc_group_t *group, uint32_t events,
                                            papi_rdpmc_fence_t fence)
{
#define PAPI_RDPMC_STEP(lane, i) PAPI_RDPMC_LOW(group->lane.stop) = PAPI_RDPMC_LOW(group->lane.ecx)
    PAPI_RDPMC_EACH_LANE(events, PAPI_RDPMC_STEP);
#undef PAPI_RDPMC_STEP
    papi_rdpmc_fence(fence);
    PAPI_RDPMC_READ_GROUP(group, events, stop);
    papi_rdpmc_fence(fence);
}

/* It is volatile, so that it stays after the window. */
PAPI_RDPMC_INLINE uint64_t papi_rdpmc_lane_difference(const papi_rdpmc_lane_t *lane)
{
    uint64_t start, stop;

    __asm__ __volatile__("movq %2, %0; movq %3, %1"
                         : "=r"(start), "=r"(stop)
                         : "x"(*(const papi_rdpmc_in_xmm_t *)&lane->start),
                           "x"(*(const papi_rdpmc_in_xmm_t *)&lane->stop));
    return stop - start;
}

PAPI_RDPMC_INLINE int papi_rdpmc_group_check(const papi_rdpmc_reader_t *reader,
                                             const papi_rdpmc_group_t *group, uint32_t events,
                                             long long *counts)
{
    int status = PAPI_OK;

#define PAPI_RDPMC_STEP(lane, i)                                                                   \
    status |=                                                                                      \
        papi_rdpmc_check_event(reader, i, papi_rdpmc_lane_difference(&group->lane), &counts[i])
    PAPI_RDPMC_EACH_LANE(events, PAPI_RDPMC_STEP);
#undef PAPI_RDPMC_STEP
    return status;
}

/* ---- One lane by itself, for a reader of your own ------------------------------------------- */

PAPI_RDPMC_INLINE int papi_rdpmc_arm_lane(papi_rdpmc_reader_t *reader, uint32_t event,
                                          papi_rdpmc_lane_t *lane)
{
    uint32_t ecx;
    const int status = papi_rdpmc_arm_event(reader, event, &ecx);
    const papi_rdpmc_xmm_t packed = {ecx, 0};

    lane->ecx = lane->start = lane->stop = packed;
    __asm__ __volatile__("" : "+x"(lane->ecx));
    return status;
}

PAPI_RDPMC_INLINE papi_rdpmc_xmm_t papi_rdpmc_read_lane(const papi_rdpmc_lane_t *lane)
{
    papi_rdpmc_xmm_t value = lane->ecx;

    __asm__ __volatile__(PAPI_RDPMC_ASM_LANE("%0")
                         : "+x"(value)
                         :
                         : "rax", "rcx", "rdx", "cc", "memory");
    return value;
}

/* ---- Long windows --------------------------------------------------------------------------- */

PAPI_RDPMC_INLINE int papi_rdpmc_read_event(const papi_rdpmc_reader_t *reader, uint32_t event,
                                            long long *total)
{
    papi_rdpmc_sample_t sample;

    if (!papi_rdpmc_sample(reader->page[event], &sample) ||
        sample.time_lost != reader->time_lost[event])
        return PAPI_ECLOST;
    *total = (long long)sample.total;
    return PAPI_OK;
}

/* It touches two cache lines: the reader's first, and the kernel's. */
PAPI_RDPMC_INLINE bool papi_rdpmc_read_plain(const papi_rdpmc_reader_t *reader, long long *total)
{
    uint64_t sample;

    if (!reader->is_plain || reader->thread != papi_rdpmc_thread_register())
        return false;

    const papi_rdpmc_page_t *page = reader->page[0];
    papi_rdpmc_fence(PAPI_RDPMC_FENCE_LFENCE);
    if (page->time_enabled != PAPI_RDPMC_FOLDABLE(uint64_t, page->time_running) ||
        !papi_rdpmc_sample_total(page, &sample))
        return false;
    papi_rdpmc_fence(PAPI_RDPMC_FENCE_LFENCE);
    *total = (long long)sample;
    return true;
}

/* The running total of each event, from an arbitrary start: subtract two reads. It survives
 * preemption and overflow, at the price of reading the kernel's pages. */
PAPI_RDPMC_INLINE int papi_rdpmc_read(const papi_rdpmc_reader_t *reader, long long *totals)
{
    /* Without a loop over it, a variable for one total can stay in a register. */
    const bool takes_one = __builtin_object_size(totals, 0) == sizeof *totals;
    int status;

    if (__builtin_expect(papi_rdpmc_read_plain(reader, totals), 1))
        return PAPI_OK;
    if (takes_one)
        *totals = 0;
    papi_rdpmc_fence(PAPI_RDPMC_FENCE_LFENCE);
    if (reader->thread != papi_rdpmc_thread())
        return PAPI_EINVAL;
    status = papi_rdpmc_read_event(reader, 0, totals);
    for (uint32_t i = 1; !takes_one && status == PAPI_OK && i < reader->events; i++)
        status = papi_rdpmc_read_event(reader, i, &totals[i]);
    papi_rdpmc_fence(PAPI_RDPMC_FENCE_LFENCE);
    return status;
}

#ifdef __cplusplus
}
#endif

#endif
