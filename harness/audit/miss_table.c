/* Most windows have a few misses, for which a search is faster than a hash table. */
#include "miss_table.h"

#define SEARCHED_MAX 16

static guint hash_miss(gconstpointer key)
{
    const struct audit_miss *miss = key;

    return (guint)((miss->code.address * 31 + miss->tally) * 31 + miss->datum);
}

static gboolean is_same_miss(gconstpointer first, gconstpointer second)
{
    const struct audit_miss *a = first, *b = second;

    return site_equal(a->code, b->code) && a->datum == b->datum && a->tally == b->tally &&
           a->after_set_up == b->after_set_up;
}

static struct audit_miss *find(struct miss_table *table, const struct audit_miss *wanted)
{
    struct audit_miss *misses = list_items(table->misses);
    const size_t count = list_count(table->misses);

    if (count <= SEARCHED_MAX) {
        for (size_t i = 0; i < count; i++) {
            if (is_same_miss(&misses[i], wanted))
                return &misses[i];
        }
        return NULL;
    }
    if (!table->places)
        table->places = g_hash_table_new_full(hash_miss, is_same_miss, g_free, NULL);
    for (size_t i = g_hash_table_size(table->places); i < count; i++) {
        struct audit_miss *key = g_new(struct audit_miss, 1);

        *key = misses[i];
        g_hash_table_insert(table->places, key, GSIZE_TO_POINTER(i + 1));
    }

    const size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(table->places, wanted));
    return place ? &misses[place - 1] : NULL;
}

void miss_table_add(struct miss_table *table, const struct audit_miss *miss)
{
    struct audit_miss *known = find(table, miss);

    if (!known) {
        list_add(table->misses, *miss);
        return;
    }
    known->seen += miss->seen;
    known->clean += miss->clean;
}

void miss_table_merge(struct miss_table *table, const struct miss_table *other)
{
    LIST_FOR_EACH (miss, other->misses)
        miss_table_add(table, miss);
}

void miss_table_free(struct miss_table *table)
{
    list_free(table->misses);
    g_clear_pointer(&table->places, g_hash_table_unref);
}
