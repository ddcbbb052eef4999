/* Three levels, indexed by virtual address, but for the zero page. A miss fills every level that it
 * passed, and no level evicts from another. A store takes its line from the other threads' caches.
 */
#include "cache.h"

#include <linux/mman.h>

#include "pub_tool_threadstate.h"

#include "audit_misses.h"
#include "level.h"
#include "zero_page.h"

#define OWNED_LINES 256
#define INLINE static inline __attribute__((always_inline))

struct tallies totals;
uint64_t latest_code[L1I_SETS_STEP];

struct private_caches {
    struct cache of[LEVEL_LLC], code;
};

struct hierarchy {
    struct cache levels[LEVEL_COUNT], code; /* as the running thread sees them */
    struct private_caches *threads; /* by Valgrind's thread id; NULL if it is not simulated */
    uint64_t owned[OWNED_LINES];    /* some lines that no other thread has */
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

static void make_empty(struct cache *cache, const struct geometry *geometry)
{
    const uint64_t sets = geometry->sets, ways = geometry->ways;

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
    cache->is_ice_lake = geometry == &chosen->caches[LEVEL_L1D] && ways == ICE_LAKE_WAYS;
}

static void create(struct hierarchy *caches)
{
    caches->threads = VG_(calloc)("vpmu.caches", VG_N_THREADS, sizeof *caches->threads);
    make_empty(&caches->levels[LEVEL_LLC], &chosen->caches[LEVEL_LLC]);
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
    if (!caches->threads)
        return;

    struct private_caches *own = &caches->threads[running];
    for (enum level level = 0; level < LEVEL_LLC; level++) {
        if (is_new)
            make_empty(&own->of[level], &chosen->caches[level]);
        caches->levels[level] = own->of[level];
    }
    if (is_new)
        make_empty(&own->code, &chosen->l1i);
    caches->code = own->code;
    VG_(memset)(latest_code, 0, sizeof latest_code);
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
    if (tallies && !clean_tallies) /* the clean L1I has not seen the API's code */
        VG_(memset)(latest_code, 0, sizeof latest_code);
    clean_tallies = tallies;
}

void cache_empty_all(void)
{
    make_empty(&seen.levels[LEVEL_LLC], &chosen->caches[LEVEL_LLC]);
    make_empty(&clean.levels[LEVEL_LLC], &chosen->caches[LEVEL_LLC]);
    show_running(&seen, true);
    show_running(&clean, true);
}

void cache_note_evictions(const char *function)
{
    for (enum level level = 0; level < LEVEL_LLC; level++) {
        const struct cache *kept = &clean.levels[level];

        for (uint64_t first = 0; first < kept->sets * kept->ways; first += kept->ways) {
            for (const uint64_t *tag = kept->tags + first; tag < kept->tags + first + kept->ways;
                 tag++) {
                if (*tag &&
                    find_way(seen.levels[level].tags + first, kept->ways, *tag) == kept->ways)
                    misses_note_eviction(*tag, function);
            }
        }
    }
}

static __attribute__((noinline)) void evict_from_others(struct hierarchy *caches, uint64_t line)
{
    for (const ThreadId *other = living; other < living + living_count; other++) {
        for (enum level level = 0; *other != running && level < LEVEL_LLC; level++)
            evict(&caches->threads[*other].of[level], line);
    }
    caches->owned[line % OWNED_LINES] = line;
}

INLINE void count(const struct hierarchy *caches, struct tallies *tallies, enum tally tally)
{
    tallies->of[tally]++;
    if (UNLIKELY(clean_tallies))
        misses_count(caches == &clean, tally);
}

/* Serves a request to the L2. Returns how far it went: 1 for the L2, up to 3 for memory. */
static uint32_t request(const struct hierarchy *caches, struct tallies *tallies, uint64_t line,
                        enum tally from_l2)
{
    uint32_t level = LEVEL_L2;

    while (level < LEVEL_COUNT && !touch(&caches->levels[level], line))
        level++;
    count(caches, tallies, from_l2 + level - LEVEL_L2);
    return level;
}

INLINE uint32_t access_line(struct hierarchy *caches, struct tallies *tallies, uint64_t line,
                            enum tally from_l2)
{
    if (from_l2 == TALLY_RFO_FROM_L2)
        zero_page_note_store(line);
    else
        line = zero_page_resolve(line);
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
        count(caches, tallies, TALLY_LOAD_FROM_L2 + level - LEVEL_L2);
}

INLINE void store(struct hierarchy *caches, struct tallies *tallies, uint64_t address,
                  uint64_t bytes)
{
    if (access_bytes(caches, tallies, address, bytes, TALLY_RFO_FROM_L2) != LEVEL_L1D)
        count(caches, tallies, TALLY_STORE_MISSES);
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

void cache_load_audited(uint64_t address, uint64_t bytes, uint64_t instruction)
{
    misses_begin_access(instruction, address);
    totals.of[TALLY_LOADS]++;
    load(&seen, &totals, address, bytes);
    if (clean_tallies)
        load(&clean, clean_tallies, address, bytes);
}

void cache_store_audited(uint64_t address, uint64_t bytes, uint64_t instruction)
{
    misses_begin_access(instruction, address);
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

void cache_prefetch(uint64_t address, uint64_t kind, uint64_t instruction)
{
    const uint64_t line = zero_page_resolve(address / LINE_BYTES);

    totals.of[TALLY_LOADS]++; /* Intel counts it as a load that hits, wherever the line is */
    if (!VG_(am_is_valid_for_client)(address, 1, VKI_PROT_READ))
        return;
    misses_begin_access(instruction, address);
    prefetch(&seen, &totals, line, kind);
    if (clean_tallies)
        prefetch(&clean, clean_tallies, line, kind);
}

static void flush(struct hierarchy *caches, uint64_t line)
{
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        evict(&caches->levels[level], line);
    evict_from_others(caches, line);
}

static void flush_both(uint64_t line)
{
    flush(&seen, line);
    if (clean_tallies)
        flush(&clean, line);
}

void cache_flush(uint64_t address)
{
    const uint64_t line = zero_page_resolve(address / LINE_BYTES);

    flush_both(line);
    evict(&seen.code, line);
    if (clean_tallies)
        evict(&clean.code, line);
    latest_code[line % L1I_SETS_STEP] = 0;
}

/* It goes to memory, and takes any copy of its line out of the caches. */
void cache_stream(uint64_t address, uint64_t bytes)
{
    totals.of[TALLY_STORES]++;
    for (uint64_t line = address / LINE_BYTES; line <= (address + bytes - 1) / LINE_BYTES; line++) {
        zero_page_note_store(line);
        flush_both(line);
    }
}

void cache_fetch(uint64_t line, uint64_t instruction)
{
    misses_begin_access(instruction, ADDRESS_OF_CODE);
    latest_code[line % L1I_SETS_STEP] = line;
    if (!touch(&seen.code, line))
        request(&seen, &totals, line, TALLY_CODE_FROM_L2);
    if (clean_tallies && !touch(&clean.code, line))
        request(&clean, clean_tallies, line, TALLY_CODE_FROM_L2);
}
