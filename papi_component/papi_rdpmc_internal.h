/* Internal to papi_rdpmc.h, which includes it: the steps of the inline reader, and their assembly.
 * Use only the names that the manual shows; the others may change. */
#ifndef PAPI_RDPMC_INTERNAL_H
#define PAPI_RDPMC_INTERNAL_H

#ifndef PAPI_RDPMC_H
#error "include papi_rdpmc.h instead"
#endif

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

PAPI_RDPMC_INLINE int papi_rdpmc_arm(papi_rdpmc_reader_t *reader, papi_rdpmc_window_t *window)
{
    window->start = window->stop = 0;
    return papi_rdpmc_arm_event(reader, 0, &window->ecx);
}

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

PAPI_RDPMC_INLINE int papi_rdpmc_check(const papi_rdpmc_reader_t *reader,
                                       const papi_rdpmc_window_t *window, long long *count)
{
    return papi_rdpmc_check_event(reader, 0, window->stop - window->start, count);
}

/* ---- Up to four events ---------------------------------------------------------------------- */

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
 * no XMM register. Each is rotated into 16 bits: its flags are in its top three. That register is
 * the high half of the first lane's `ecx`. */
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
        PAPI_RDPMC_LOW(group->lane.ecx) = 0;                                                       \
        PAPI_RDPMC_LOW(group->lane.start) = PAPI_RDPMC_LOW(group->lane.stop) = 0;                  \
    } while (0)
    PAPI_RDPMC_EACH_LANE(events, PAPI_RDPMC_STEP);
#undef PAPI_RDPMC_STEP
    __asm__ __volatile__("" : "+r"(packed));
    PAPI_RDPMC_HIGH(group->first.ecx) = packed;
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
PAPI_RDPMC_INLINE void papi_rdpmc_load_lane(papi_rdpmc_lane_t *lane, uint64_t packed,
                                            uint32_t event)
{
    __asm__ __volatile__("" : "+r"(packed)); /* or it might be unpacked before a call */

    const uint32_t ecx = papi_rdpmc_unpack(packed, event);
    PAPI_RDPMC_LOW(lane->start) = 0;
    PAPI_RDPMC_EXPECT_REGISTER(PAPI_RDPMC_LOW(lane->start));
    __asm__ __volatile__("movd %2, %0; movd %2, %1"
                         : "=x"(PAPI_RDPMC_LOW(lane->ecx)), "=x"(PAPI_RDPMC_LOW(lane->start))
                         : "r"(ecx));
}

PAPI_RDPMC_INLINE void papi_rdpmc_group_begin(papi_rdpmc_group_t *group, uint32_t events,
                                              papi_rdpmc_fence_t fence)
{
    const uint64_t packed = PAPI_RDPMC_HIGH(group->first.ecx);

#define PAPI_RDPMC_STEP(lane, i) papi_rdpmc_load_lane(&group->lane, packed, i)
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

#endif
