/* A table by page, and within a page that several data share, by granule. Freeing is not followed:
 * the next allocation takes the bytes over. */
#include "audit_data.h"

#include "audit_ring.h"
#include "core.h"

#include "pub_tool_hashtable.h"

#define GRANULE_BYTES 16 /* as malloc aligns */
#define PAGE_GRANULES (PAGE_BYTES / GRANULE_BYTES)
#define CHUNK_PAGES 512
#define CHUNK_BYTES ((uint64_t)CHUNK_PAGES * PAGE_BYTES)
/* Valgrind gives a program the addresses below 128G, unless it insists on others. */
#define TRACKED_BYTES (UINT64_C(1) << 37)
#define MIXER UINT64_C(0x9e3779b97f4a7c15)

struct datum {
    struct datum *next; /* this and `number` are what Valgrind's hash table needs */
    UWord number;
    enum audit_datum_kind kind;
    uint32_t index, place_count;
    bool is_announced;
    const char *name;
    uint64_t bias; /* of a file: how far from its linked addresses it lies */
    struct place places[];
};

struct page_owners {
    uint32_t whole;
    uint32_t *granules; /* or NULL, if `whole` has the page */
};

static struct page_owners *chunks[TRACKED_BYTES / CHUNK_BYTES];
static struct datum **data;
static uint32_t data_count;
static VgHashTable *by_number;

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * MIXER;
    return hash ^ hash >> 32;
}

static struct datum *datum_of(enum audit_datum_kind kind, const struct place *places,
                              uint32_t count)
{
    uint64_t number = kind;

    for (uint32_t i = 0; i < count; i++)
        number = mix(mix(number, object_number(places[i].object)), places[i].address);

    struct datum *datum = VG_(HT_lookup)(by_number, number);
    if (datum)
        return datum;
    datum = VG_(malloc)("vpmu.datum", sizeof *datum + count * sizeof *places);
    *datum = (struct datum){NULL, number, kind, data_count, count, .name = ""};
    for (uint32_t i = 0; i < count; i++)
        datum->places[i] = places[i];
    if (!(data_count & (data_count - 1)))
        data = VG_(realloc)("vpmu.data", data, (2 * data_count + 1) * sizeof(struct datum *));
    VG_(HT_add_node)(by_number, datum);
    return data[data_count++] = datum;
}

void data_init(void)
{
    by_number = VG_(HT_construct)("vpmu.data");
    for (enum audit_datum_kind kind = 0; kind <= DATUM_STACK; kind++)
        datum_of(kind, NULL, 0);
}

static void assign_in_page(struct page_owners *page, uint64_t start, uint64_t bytes, uint32_t datum)
{
    const uint64_t offset = start % PAGE_BYTES;

    if (bytes == PAGE_BYTES) {
        VG_(free)(page->granules);
        *page = (struct page_owners){datum, NULL};
        return;
    }
    if (!page->granules) {
        page->granules = VG_(malloc)("vpmu.granules", PAGE_GRANULES * sizeof(uint32_t));
        for (uint32_t i = 0; i < PAGE_GRANULES; i++)
            page->granules[i] = page->whole;
    }
    for (uint64_t i = offset / GRANULE_BYTES; i * GRANULE_BYTES < offset + bytes; i++)
        page->granules[i] = datum;
}

void data_assign(uint64_t start, uint64_t bytes, uint32_t datum)
{
    for (uint64_t part; bytes && start < TRACKED_BYTES; start += part, bytes -= part) {
        struct page_owners **chunk = &chunks[start / CHUNK_BYTES];
        const bool is_blank = !*chunk && datum == DATUM_OTHER;
        const uint64_t step = is_blank ? CHUNK_BYTES : PAGE_BYTES;

        part = bytes < step - start % step ? bytes : step - start % step;
        if (is_blank)
            continue;
        if (!*chunk)
            *chunk = VG_(calloc)("vpmu.pages", CHUNK_PAGES, sizeof **chunk);
        assign_in_page(&(*chunk)[start / PAGE_BYTES % CHUNK_PAGES], start, part, datum);
    }
}

void data_note_file(uint64_t code)
{
    const struct place place = object_place(code);

    if (!place.object)
        return;

    const struct extent extent = object_extent(place.object);
    struct datum *file = datum_of(DATUM_FILE, &(struct place){place.object, 0}, 1);
    file->bias = code - place.address;
    data_assign(file->bias + extent.start, extent.bytes, file->index);
}

uint32_t data_allocated_by(const struct place *calls, uint32_t count)
{
    return datum_of(DATUM_ALLOCATION, calls, count)->index;
}

/* The granules that the symbol has to itself need no search the next time. */
static uint32_t symbol_in(const struct datum *file, uint64_t address)
{
    struct object *object = file->places[0].object;
    struct sized_symbol *symbol = object_symbol_at((struct place){object, address - file->bias});

    if (!symbol)
        return file->index;
    if (!symbol->datum) {
        struct datum *datum =
            datum_of(DATUM_SYMBOL, &(struct place){object, symbol->extent.start}, 1);

        datum->name = symbol->name;
        symbol->datum = datum->index;
    }

    const uint64_t start = file->bias + symbol->extent.start;
    const uint64_t first = VG_ROUNDUP(start, GRANULE_BYTES);
    const uint64_t end = VG_ROUNDDN(start + symbol->extent.bytes, GRANULE_BYTES);
    if (address >= first && address < end)
        data_assign(first, end - first, symbol->datum);
    return symbol->datum;
}

uint32_t data_at(uint64_t address)
{
    const struct page_owners *chunk =
        address < TRACKED_BYTES ? chunks[address / CHUNK_BYTES] : NULL;

    if (!chunk)
        return DATUM_OTHER;

    const struct page_owners *page = &chunk[address / PAGE_BYTES % CHUNK_PAGES];
    const uint32_t index =
        page->granules ? page->granules[address % PAGE_BYTES / GRANULE_BYTES] : page->whole;
    return data[index]->kind == DATUM_FILE ? symbol_in(data[index], address) : index;
}

uint64_t data_announce(uint32_t index)
{
    struct datum *datum = data[index];

    if (datum->is_announced)
        return datum->number;

    struct audit_datum told = {datum->number, datum->kind, .site_count = datum->place_count};
    for (uint32_t i = 0; i < datum->place_count; i++)
        told.sites[i] = object_announce(datum->places[i]);
    audit_ring_claim(AUDIT_DATUM, names_demangle(datum->name))->datum = told;
    audit_ring_publish();
    datum->is_announced = true;
    return datum->number;
}
