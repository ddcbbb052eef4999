/* One thread runs at a time, so one table serves them all. It grows with the code, not the run. */
#include "audit_misses.h"

#include "../settings.h"
#include "audit_data.h"
#include "audit_names.h"
#include "audit_ring.h"

#include "pub_tool_hashtable.h"

#define EVICTED_LINES 65521 /* a prime, so that arrays at round distances keep apart */
#define RECENT_SOURCES 1024
#define DATUM_SHIFT 40

struct miss_source {
    struct miss_source *next; /* this and `key` are what Valgrind's hash table needs */
    UWord key;
    struct miss_source *next_untold;
    bool is_untold, has_symbol;
    const char *set_up; /* the function that evicted the line of its latest miss, or NULL */
    uint32_t datum;
    struct place code;
    struct miss_counts counts;
};

struct access misses_access;

static VgHashTable *sources;
static struct miss_source *recent[RECENT_SOURCES], *untold;
static struct eviction {
    uint64_t line;
    const char *function;
} evicted[EVICTED_LINES];
static uint64_t evicted_count;

void misses_note_eviction(uint64_t line, const char *function)
{
    struct eviction *slot = &evicted[line % EVICTED_LINES];

    evicted_count += !slot->line;
    if (slot->line != line)
        *slot = (struct eviction){line, function};
}

/* The function of the API's set-up that evicted the line, or NULL. */
static const char *take_eviction(uint64_t line)
{
    struct eviction *slot = &evicted[line % EVICTED_LINES];

    if (!evicted_count || !line || slot->line != line)
        return NULL;
    slot->line = 0;
    evicted_count--;
    return slot->function;
}

static struct miss_source *source_of(uint64_t key, uint32_t datum)
{
    if (!sources)
        sources = VG_(HT_construct)("vpmu.misses");

    struct miss_source *source = VG_(HT_lookup)(sources, key);
    if (!source) {
        source = VG_(malloc)("vpmu.miss", sizeof *source);
        *source = (struct miss_source){
            .key = key, .datum = datum, .code = object_place(misses_access.instruction)};
        source->has_symbol = object_symbol_at(source->code) != NULL;
        VG_(HT_add_node)(sources, source);
    }
    return source;
}

struct miss_counts *misses_find_counts(void)
{
    const uint64_t instruction = misses_access.instruction, address = misses_access.address;
    const uint32_t datum = address == ADDRESS_OF_CODE ? DATUM_CODE : data_at(address);
    const char *set_up = take_eviction(address / LINE_BYTES);
    const uint64_t key = (2 * instruction + (set_up != NULL)) ^ (uint64_t)datum << DATUM_SHIFT;
    struct miss_source **slot = &recent[(instruction + datum) % RECENT_SOURCES];

    if (!*slot || (*slot)->key != key)
        *slot = source_of(key, datum);

    struct miss_source *source = *slot;
    source->set_up = set_up;
    if (!source->is_untold) {
        source->is_untold = true;
        source->next_untold = untold;
        untold = source;
    }
    return &source->counts;
}

/* Gives the record that is still open, or NULL. */
static struct audit_misses *tell_source(struct miss_source *source, struct audit_misses *told)
{
    struct audit_miss miss = {object_announce(source->code), data_announce(source->datum),
                              .has_symbol = source->has_symbol,
                              .after_set_up = source->set_up != NULL};

    for (uint32_t i = 0; i < MISS_TALLIES; i++) {
        if (!(source->counts.seen[i] | source->counts.clean[i]))
            continue;
        if (!told) {
            told = &audit_ring_claim(AUDIT_MISSED, "")->misses;
            told->count = 0;
        }
        miss.tally = (uint16_t)(TALLY_FIRST_OF_CACHES + i);
        miss.seen = source->counts.seen[i];
        miss.clean = source->counts.clean[i];
        source->counts.seen[i] = source->counts.clean[i] = 0;
        told->of[told->count++] = miss;
        if (told->count == AUDIT_MISSES) {
            audit_ring_publish();
            told = NULL;
        }
    }
    source->is_untold = false;
    return told;
}

static void tell_set_up(const struct miss_source *source)
{
    uint64_t misses = 0;

    for (uint32_t i = 0; i < MISS_TALLIES; i++)
        misses += source->counts.seen[i];
    audit_ring_tell(AUDIT_SET_UP, names_demangle(source->set_up), misses);
}

void misses_tell(void)
{
    struct audit_misses *told = NULL;

    /* These may write records of their own, which cannot be done while one is open. */
    for (const struct miss_source *source = untold; source; source = source->next_untold) {
        object_announce(source->code);
        data_announce(source->datum);
        if (source->set_up)
            tell_set_up(source);
    }
    for (; untold; untold = untold->next_untold)
        told = tell_source(untold, told);
    if (told)
        audit_ring_publish();
}

void misses_forget_code(void)
{
    misses_tell();
    if (sources)
        VG_(HT_destruct)(sources, VG_(free));
    sources = NULL;
    VG_(memset)(recent, 0, sizeof recent);
}
