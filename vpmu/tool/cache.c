/* Three levels, indexed by virtual address. A miss fills every level that it passed, and no level
 * evicts from another. */
#include "cache.h"

#include "core.h"
#include "tally.h"

struct tallies totals;

/* A tag is the line's number. Line 0 is never mapped, so fresh zeroed memory is an empty cache. */
struct cache {
    uint64_t *tags;  /* set after set; under LRU the most recent way is first */
    uint64_t *trees; /* under tree-PLRU, a set's nodes: the root is bit 1 */
    uint64_t sets, ways;
    uint64_t set_mask; /* 0 unless `sets` is a power of two above 1 */
};

static struct cache caches[LEVEL_COUNT];

static uint64_t *zeroed_words(uint64_t count)
{
    const SysRes mapped = VG_(am_mmap_anon_float_valgrind)(VG_PGROUNDUP(count * sizeof(uint64_t)));

    if (sr_isError(mapped)) {
        COMPLAIN("out of memory for the simulated caches; choose smaller ones");
        VG_(exit)(1);
    }
    return (uint64_t *)sr_Res(mapped);
}

void cache_init(const struct settings *settings)
{
    for (uint32_t level = 0; level < LEVEL_COUNT; level++) {
        const uint64_t sets = settings->caches[level].sets, ways = settings->caches[level].ways;

        caches[level] = (struct cache){
            .tags = zeroed_words(sets * ways),
            .trees = settings->plru ? zeroed_words(sets) : NULL,
            .sets = sets,
            .ways = ways,
            .set_mask = sets & (sets - 1) ? 0 : sets - 1,
        };
    }
}

static inline uint64_t set_of(const struct cache *cache, uint64_t line)
{
    return LIKELY(cache->set_mask) ? line & cache->set_mask : line % cache->sets;
}

static inline bool touch_lru(uint64_t *tags, uint64_t ways, uint64_t line)
{
    uint64_t carried = line;

    for (uint64_t way = 0; way < ways; way++) {
        const uint64_t tag = tags[way];

        tags[way] = carried;
        if (tag == line)
            return true;
        carried = tag;
    }
    return false;
}

static uint64_t find_way(const uint64_t *tags, uint64_t ways, uint64_t line)
{
    uint64_t way = 0;

    while (way < ways && tags[way] != line)
        way++;
    return way;
}

/* Each node points to the half that was used longer ago. An empty way is filled first. Unless the
 * ways are a power of two, some leaves lie one level deeper than others. */
static bool touch_plru(uint64_t *tags, uint64_t *tree, uint64_t ways, uint64_t line)
{
    uint64_t way = find_way(tags, ways, line);
    const bool hit = way < ways;

    if (!hit)
        way = find_way(tags, ways, 0);
    if (way == ways) {
        uint64_t node = 1;

        while (node < ways)
            node = 2 * node + (*tree >> node & 1);
        way = node - ways;
    }
    tags[way] = line;
    for (uint64_t node = ways + way; node > 1; node /= 2)
        *tree = (*tree & ~(UINT64_C(1) << node / 2)) | (~node & 1) << node / 2;
    return hit;
}

static inline bool touch(const struct cache *cache, uint64_t line)
{
    const uint64_t set = set_of(cache, line);
    uint64_t *tags = cache->tags + set * cache->ways;

    if (UNLIKELY(cache->trees))
        return touch_plru(tags, &cache->trees[set], cache->ways, line);
    return tags[0] == line || touch_lru(tags, cache->ways, line);
}

/* Serves a request to the L2. Returns how far it went: 1 for the L2, up to 3 for memory. */
static uint32_t request(uint64_t line, enum tally from_l2)
{
    uint32_t level = LEVEL_L2;

    while (level < LEVEL_COUNT && !touch(&caches[level], line))
        level++;
    totals.of[from_l2 + level - LEVEL_L2]++;
    return level;
}

static inline uint32_t access_line(uint64_t line, enum tally from_l2)
{
    return touch(&caches[LEVEL_L1D], line) ? LEVEL_L1D : request(line, from_l2);
}

static __attribute__((noinline)) uint32_t access_lines(uint64_t address, uint64_t bytes,
                                                       enum tally from_l2, enum tally split)
{
    uint32_t farthest = LEVEL_L1D;

    totals.of[split]++;
    for (uint64_t line = address / LINE_BYTES; line <= (address + bytes - 1) / LINE_BYTES; line++) {
        const uint32_t level = access_line(line, from_l2);

        farthest = level > farthest ? level : farthest;
    }
    return farthest;
}

static inline uint32_t access_bytes(uint64_t address, uint64_t bytes, enum tally from_l2,
                                    enum tally split)
{
    if (UNLIKELY(address % LINE_BYTES + bytes > LINE_BYTES))
        return access_lines(address, bytes, from_l2, split);
    return access_line(address / LINE_BYTES, from_l2);
}

void cache_load(uint64_t address, uint64_t bytes)
{
    const uint32_t level = access_bytes(address, bytes, TALLY_READ_FROM_L2, TALLY_SPLIT_LOADS);

    totals.of[TALLY_LOADS]++;
    if (level != LEVEL_L1D)
        totals.of[TALLY_LOAD_FROM_L2 + level - LEVEL_L2]++;
}

void cache_store(uint64_t address, uint64_t bytes)
{
    totals.of[TALLY_STORES]++;
    if (access_bytes(address, bytes, TALLY_RFO_FROM_L2, TALLY_SPLIT_STORES) != LEVEL_L1D)
        totals.of[TALLY_STORE_MISSES]++;
}

void cache_prefetch(uint64_t address, uint64_t kind)
{
    const uint64_t line = address / LINE_BYTES;

    if (!VG_(am_is_valid_for_client)(address, 1, VKI_PROT_READ))
        return;
    if (kind == PREFETCH_TO_L2)
        request(line, TALLY_HINT_FROM_L2);
    else
        access_line(line, kind == PREFETCH_TO_WRITE ? TALLY_RFO_FROM_L2 : TALLY_READ_FROM_L2);
}

void cache_flush(uint64_t address)
{
    const uint64_t line = address / LINE_BYTES;

    for (const struct cache *cache = caches; cache < caches + LEVEL_COUNT; cache++) {
        uint64_t *tags = cache->tags + set_of(cache, line) * cache->ways;
        uint64_t way = find_way(tags, cache->ways, line);

        if (way == cache->ways)
            continue;
        /* Under LRU the hole goes last, where the next miss takes it. */
        for (; !cache->trees && way + 1 < cache->ways; way++)
            tags[way] = tags[way + 1];
        tags[way] = 0;
    }
}
