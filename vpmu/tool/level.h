/* One set-associative cache. */
#ifndef VPMU_LEVEL_H
#define VPMU_LEVEL_H

#include "core.h"

/* A tag is the line's number. Line 0 is never mapped, so fresh zeroed memory is an empty cache. */
struct cache {
    uint64_t *tags;  /* set after set; under LRU the most recent way is first */
    uint64_t *trees; /* under tree-PLRU, a set's nodes: the root is bit 1 */
    uint64_t sets, ways;
    uint64_t set_mask; /* 0 unless `sets` is a power of two above 1 */
    bool is_ice_lake;  /* it has three trees of four ways, which are in LRU order */
};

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

static inline uint64_t find_way(const uint64_t *tags, uint64_t ways, uint64_t line)
{
    uint64_t way = 0;

    while (way < ways && tags[way] != line)
        way++;
    return way;
}

/* Each node points to the half that was used longer ago. Unless the ways are a power of two, some
 * leaves lie one level deeper than others. */
static inline uint64_t tree_victim(uint64_t tree, uint64_t ways)
{
    uint64_t node = 1;

    while (node < ways)
        node = 2 * node + (tree >> node & 1);
    return node - ways;
}

static inline uint64_t tree_after_use(uint64_t tree, uint64_t ways, uint64_t way)
{
    for (uint64_t node = ways + way; node > 1; node /= 2)
        tree = (tree & ~(UINT64_C(1) << node / 2)) | (~node & 1) << node / 2;
    return tree;
}

/* The three trees stand in `state` and in `tags` with the latest first, so the last has the victim.
 */
static inline void use_ice_lake_way(uint64_t *tags, uint64_t *state, uint64_t way)
{
    uint8_t *trees = (uint8_t *)state;

    trees[way / 4] = (uint8_t)tree_after_use(trees[way / 4], 4, way % 4);
    for (uint64_t place = way / 4; place > 0; place--) {
        const uint8_t tree = trees[place];

        trees[place] = trees[place - 1];
        trees[place - 1] = tree;
        for (uint64_t *tag = tags + 4 * place; tag < tags + 4 * place + 4; tag++) {
            const uint64_t line = *tag;

            *tag = tag[-4];
            tag[-4] = line;
        }
    }
}

/* An empty way is filled first. */
static __attribute__((noinline, unused)) bool touch_plru(const struct cache *cache, uint64_t *tags,
                                                         uint64_t *tree, uint64_t line)
{
    const uint64_t ways = cache->ways;
    uint64_t way = find_way(tags, ways, line);
    const bool hit = way < ways;

    if (!hit)
        way = find_way(tags, ways, 0);
    if (way == ways)
        way = cache->is_ice_lake ? 8 + tree_victim(*tree >> 16, 4) : tree_victim(*tree, ways);
    tags[way] = line;
    if (cache->is_ice_lake)
        use_ice_lake_way(tags, tree, way);
    else
        *tree = tree_after_use(*tree, ways, way);
    return hit;
}

static inline bool touch(const struct cache *cache, uint64_t line)
{
    const uint64_t set = set_of(cache, line);
    uint64_t *tags = cache->tags + set * cache->ways;

    if (UNLIKELY(cache->trees))
        return touch_plru(cache, tags, &cache->trees[set], line);
    return tags[0] == line || touch_lru(tags, cache->ways, line);
}

static inline void evict(const struct cache *cache, uint64_t line)
{
    uint64_t *tags = cache->tags + set_of(cache, line) * cache->ways;
    uint64_t way = find_way(tags, cache->ways, line);

    if (way == cache->ways)
        return;
    /* Under LRU the hole goes last, where the next miss takes it. */
    for (; !cache->trees && way + 1 < cache->ways; way++)
        tags[way] = tags[way + 1];
    tags[way] = 0;
}

#endif
