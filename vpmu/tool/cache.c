/* Three levels, indexed by virtual address. A miss fills every level that it passed, and no level
 * evicts from another. A store takes its line from the other threads' caches. */
#include "cache.h"

#include <linux/mman.h>

#include "pub_tool_threadstate.h"

#include "level.h"

#define OWNED_LINES 256
#define INLINE static inline __attribute__((always_inline))

struct tallies totals;

struct private_caches {
    struct cache of[LEVEL_LLC];
};

struct hierarchy {
    struct cache levels[LEVEL_COUNT]; /* as the running thread sees them */
    struct private_caches *threads;   /* by Valgrind's thread id; NULL if it is not simulated */
    uint64_t owned[OWNED_LINES];      /* some lines that no other thread has */
};

static struct hierarchy seen, clean;
static struct tallies *clean_tallies;
static const struct settings *chosen;
static ThreadId *living, running;
static uint32_t living_count;

static uint64_t bytes_of(const struct cache *cache)
{
    return VG_PGROUNDUP(cache->sets * (cache->ways + 1) * sizeof(uint64_t));
}

static void make_empty(struct cache *cache, enum level level)
{
    const uint64_t sets = chosen->caches[level].sets, ways = chosen->caches[level].ways;

    if (cache->tags) {
        HOST_CALL(madvise, (uint64_t)cache->tags, bytes_of(cache), MADV_DONTNEED);
        return;
    }
    *cache =
        (struct cache){.sets = sets, .ways = ways, .set_mask = sets & (sets - 1) ? 0 : sets - 1};

    const SysRes mapped = VG_(am_mmap_anon_float_valgrind)(bytes_of(cache));
    if (sr_isError(mapped)) {
        COMPLAIN("out of memory for the simulated caches; choose smaller ones");
        VG_(exit)(1);
    }
    cache->tags = (uint64_t *)sr_Res(mapped);
    cache->trees = chosen->plru ? cache->tags + sets * ways : NULL;
}

static void create(struct hierarchy *caches)
{
    caches->threads = VG_(calloc)("vpmu.caches", VG_N_THREADS, sizeof *caches->threads);
    make_empty(&caches->levels[LEVEL_LLC], LEVEL_LLC);
}

void cache_init(const struct settings *settings)
{
    chosen = settings;
    living = VG_(calloc)("vpmu.living", VG_N_THREADS, sizeof *living);
    create(&seen);
    if (settings->audit[0])
        create(&clean);
}

static uint32_t place_among_living(ThreadId thread)
{
    uint32_t place = 0;

    while (place < living_count && living[place] != thread)
        place++;
    return place;
}

static void show_running(struct hierarchy *caches, bool is_new)
{
    for (enum level level = 0; caches->threads && level < LEVEL_LLC; level++) {
        if (is_new)
            make_empty(&caches->threads[running].of[level], level);
        caches->levels[level] = caches->threads[running].of[level];
    }
    VG_(memset)(caches->owned, 0, sizeof caches->owned);
}

void cache_switch_thread(ThreadId thread)
{
    if (thread == running)
        return;

    const bool is_new = place_among_living(thread) == living_count;
    if (is_new)
        living[living_count++] = thread;
    running = thread;
    show_running(&seen, is_new);
    show_running(&clean, is_new);
}

void cache_end_thread(ThreadId thread)
{
    const uint32_t place = place_among_living(thread);

    if (place < living_count)
        living[place] = living[--living_count];
    if (thread == running)
        running = VG_INVALID_THREADID;
}

void cache_count_clean(struct tallies *tallies)
{
    clean_tallies = tallies;
}

static __attribute__((noinline)) void evict_from_others(struct hierarchy *caches, uint64_t line)
{
    for (const ThreadId *other = living; other < living + living_count; other++) {
        for (enum level level = 0; *other != running && level < LEVEL_LLC; level++)
            evict(&caches->threads[*other].of[level], line);
    }
    caches->owned[line % OWNED_LINES] = line;
}

/* Serves a request to the L2. Returns how far it went: 1 for the L2, up to 3 for memory. */
static uint32_t request(const struct hierarchy *caches, struct tallies *tallies, uint64_t line,
                        enum tally from_l2)
{
    uint32_t level = LEVEL_L2;

    while (level < LEVEL_COUNT && !touch(&caches->levels[level], line))
        level++;
    tallies->of[from_l2 + level - LEVEL_L2]++;
    return level;
}

INLINE uint32_t access_line(struct hierarchy *caches, struct tallies *tallies, uint64_t line,
                            enum tally from_l2)
{
    if (from_l2 == TALLY_RFO_FROM_L2 && UNLIKELY(living_count > 1) &&
        caches->owned[line % OWNED_LINES] != line)
        evict_from_others(caches, line);
    return touch(&caches->levels[LEVEL_L1D], line) ? LEVEL_L1D
                                                   : request(caches, tallies, line, from_l2);
}

static __attribute__((noinline)) uint32_t access_lines(struct hierarchy *caches,
                                                       struct tallies *tallies, uint64_t address,
                                                       uint64_t bytes, enum tally from_l2)
{
    uint32_t farthest = LEVEL_L1D;

    tallies->of[from_l2 == TALLY_RFO_FROM_L2 ? TALLY_SPLIT_STORES : TALLY_SPLIT_LOADS]++;
    for (uint64_t line = address / LINE_BYTES; line <= (address + bytes - 1) / LINE_BYTES; line++) {
        const uint32_t level = access_line(caches, tallies, line, from_l2);

        farthest = level > farthest ? level : farthest;
    }
    return farthest;
}

INLINE uint32_t access_bytes(struct hierarchy *caches, struct tallies *tallies, uint64_t address,
                             uint64_t bytes, enum tally from_l2)
{
    if (UNLIKELY(address % LINE_BYTES + bytes > LINE_BYTES))
        return access_lines(caches, tallies, address, bytes, from_l2);
    return access_line(caches, tallies, address / LINE_BYTES, from_l2);
}

INLINE void load(struct hierarchy *caches, struct tallies *tallies, uint64_t address,
                 uint64_t bytes)
{
    const uint32_t level = access_bytes(caches, tallies, address, bytes, TALLY_READ_FROM_L2);

    if (level != LEVEL_L1D)
        tallies->of[TALLY_LOAD_FROM_L2 + level - LEVEL_L2]++;
}

INLINE void store(struct hierarchy *caches, struct tallies *tallies, uint64_t address,
                  uint64_t bytes)
{
    if (access_bytes(caches, tallies, address, bytes, TALLY_RFO_FROM_L2) != LEVEL_L1D)
        tallies->of[TALLY_STORE_MISSES]++;
}

void cache_load(uint64_t address, uint64_t bytes)
{
    totals.of[TALLY_LOADS]++;
    load(&seen, &totals, address, bytes);
}

void cache_store(uint64_t address, uint64_t bytes)
{
    totals.of[TALLY_STORES]++;
    store(&seen, &totals, address, bytes);
}

void cache_load_audited(uint64_t address, uint64_t bytes)
{
    totals.of[TALLY_LOADS]++;
    load(&seen, &totals, address, bytes);
    if (clean_tallies)
        load(&clean, clean_tallies, address, bytes);
}

void cache_store_audited(uint64_t address, uint64_t bytes)
{
    totals.of[TALLY_STORES]++;
    store(&seen, &totals, address, bytes);
    if (clean_tallies)
        store(&clean, clean_tallies, address, bytes);
}

static void prefetch(struct hierarchy *caches, struct tallies *tallies, uint64_t line,
                     uint64_t kind)
{
    if (kind == PREFETCH_TO_L2)
        request(caches, tallies, line, TALLY_HINT_FROM_L2);
    else
        access_line(caches, tallies, line,
                    kind == PREFETCH_TO_WRITE ? TALLY_RFO_FROM_L2 : TALLY_READ_FROM_L2);
}

void cache_prefetch(uint64_t address, uint64_t kind)
{
    if (!VG_(am_is_valid_for_client)(address, 1, VKI_PROT_READ))
        return;
    prefetch(&seen, &totals, address / LINE_BYTES, kind);
    if (clean_tallies)
        prefetch(&clean, clean_tallies, address / LINE_BYTES, kind);
}

static void flush(struct hierarchy *caches, uint64_t line)
{
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        evict(&caches->levels[level], line);
    evict_from_others(caches, line);
}

void cache_flush(uint64_t address)
{
    flush(&seen, address / LINE_BYTES);
    if (clean_tallies)
        flush(&clean, address / LINE_BYTES);
}
