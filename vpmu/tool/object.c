/* A slot leads to the API if some file that has been loaded exports its name as part of it. */
#include "object.h"

#include "audit_ring.h"
#include "elf_file.h"

#include "pub_tool_oset.h"
#include "pub_tool_xarray.h"

#define R_X86_64_GLOB_DAT 6
#define R_X86_64_JUMP_SLOT 7

/* Each of the three tables is sorted by the address with which its items start. */
struct function_symbol {
    uint64_t address;
    struct api_function function;
};

struct slot {
    uint64_t address;
    const char *name;
};

struct object {
    struct object *next;
    uint64_t device, inode;
    struct file_traits traits;
    Elf64_Phdr *segments;
    uint32_t segment_count;
    XArray *functions, *slots, *symbols;
    enum audit_linkage linkage;
    bool is_announced;
};

static struct object *objects;
static OSet *exported; /* names */
static uint64_t entry_point;

static Word compare_names(const void *key, const void *element)
{
    return VG_(strcmp)(*(const char *const *)key, *(const char *const *)element);
}

void object_note_entry(uint64_t address)
{
    entry_point = address;
    exported = VG_(OSetGen_Create)(0, compare_names, VG_(malloc), "vpmu.exported", VG_(free));
}

static void note_export(const char *name)
{
    if (VG_(OSetGen_Contains)(exported, &name))
        return;

    const char **node = VG_(OSetGen_AllocNode)(exported, sizeof name);
    *node = name;
    VG_(OSetGen_Insert)(exported, node);
}

static bool is_defined(const Elf64_Sym *symbol, uint32_t type)
{
    return ELF64_ST_TYPE(symbol->st_info) == type && symbol->st_shndx != SHN_UNDEF;
}

static void take_symbols(struct object *object, const struct elf_symbols *symbols,
                         bool are_exported)
{
    for (uint64_t i = 0; i < symbols->count; i++) {
        if (is_defined(&symbols->of[i], STT_FUNC))
            names_survey(&object->traits, elf_symbol_name(symbols, i));
    }
    for (uint64_t i = 0; i < symbols->count; i++) {
        const Elf64_Sym *symbol = &symbols->of[i];
        const char *name = elf_symbol_name(symbols, i);
        const struct sized_symbol sized = {{symbol->st_value, symbol->st_size}, name, 0};

        if ((is_defined(symbol, STT_OBJECT) || is_defined(symbol, STT_FUNC)) && symbol->st_size)
            VG_(addToXA)(object->symbols, &sized);
        if (!is_defined(symbol, STT_FUNC))
            continue;

        const struct function_symbol found = {
            symbol->st_value,
            names_classify(&object->traits, name, ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL)};
        if (found.function.role != ROLE_NONE)
            VG_(addToXA)(object->functions, &found);
        if (are_exported && found.function.role != ROLE_NONE &&
            found.function.role != ROLE_ALLOCATOR)
            note_export(name);
    }
}

static void take_slots(struct object *object, const struct elf_file *file,
                       const Elf64_Shdr *section, const struct elf_symbols *symbols)
{
    Elf64_Rela *relocations = elf_read_relocations(file, section);

    for (uint64_t i = 0; relocations && i < section->sh_size / sizeof *relocations; i++) {
        const uint64_t type = ELF64_R_TYPE(relocations[i].r_info);
        const struct slot slot = {relocations[i].r_offset,
                                  elf_symbol_name(symbols, ELF64_R_SYM(relocations[i].r_info))};

        if (type != R_X86_64_GLOB_DAT && type != R_X86_64_JUMP_SLOT)
            continue;
        VG_(addToXA)(object->slots, &slot);
        names_survey_slot(&object->traits, slot.name);
    }
    VG_(free)(relocations);
}

/* The names are kept, since the tables point to them. */
static void read_object(struct object *object)
{
    struct elf_file file = elf_open(object->traits.path);

    object->segments = file.segments;
    object->segment_count = file.segment_count;
    for (uint32_t table = 0; table < file.section_count; table++) {
        const uint32_t type = file.sections[table].sh_type;

        if (type != SHT_SYMTAB && type != SHT_DYNSYM)
            continue;

        const struct elf_symbols symbols = elf_read_symbols(&file, &file.sections[table]);
        take_symbols(object, &symbols, type == SHT_DYNSYM);
        for (uint32_t user = 0; type == SHT_DYNSYM && user < file.section_count; user++) {
            if (file.sections[user].sh_type == SHT_RELA && file.sections[user].sh_link == table)
                take_slots(object, &file, &file.sections[user], &symbols);
        }
        VG_(free)(symbols.of);
    }
    elf_close(&file);
    object->linkage = names_linkage(&object->traits);
}

static Int compare_addresses(const void *a, const void *b)
{
    const uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

    return (first > second) - (first < second);
}

static XArray *new_table(size_t item_bytes)
{
    XArray *table = VG_(newXA)(VG_(malloc), "vpmu.symbols", VG_(free), (Word)item_bytes);

    VG_(setCmpFnXA)(table, compare_addresses);
    return table;
}

/* `segment` is a copy, since allocating may move Valgrind's. */
static struct object *object_of(NSegment segment)
{
    for (struct object *object = objects; object; object = object->next) {
        if (object->inode == segment.ino && object->device == segment.dev)
            return object;
    }

    const char *path = VG_(am_get_filename)(&segment);
    const NSegment *program = VG_(am_find_nsegment)(entry_point);
    const bool is_program = program && program->ino == segment.ino && program->dev == segment.dev;
    if (!path)
        return NULL;

    struct object *object = VG_(malloc)("vpmu.object", sizeof *object);
    *object = (struct object){
        objects,
        segment.dev,
        segment.ino,
        {VG_(strdup)("vpmu.path", path), .is_program = is_program, names_is_runtime(path)},
        .functions = new_table(sizeof(struct function_symbol)),
        .slots = new_table(sizeof(struct slot)),
        .symbols = new_table(sizeof(struct sized_symbol))};
    read_object(object);
    VG_(sortXA)(object->functions);
    VG_(sortXA)(object->slots);
    VG_(sortXA)(object->symbols);
    return objects = object;
}

struct place object_place(uint64_t address)
{
    const NSegment *mapped = VG_(am_find_nsegment)(address);

    if (!mapped || mapped->kind != SkFileC)
        return (struct place){NULL, address};

    const uint64_t offset = address - mapped->start + (uint64_t)mapped->offset;
    struct object *object = object_of(*mapped);
    if (object && elf_code_address(object->segments, object->segment_count, offset, &address))
        return (struct place){object, address};
    return (struct place){NULL, address};
}

/* Of a function's several names, one that is followed wins. */
const struct api_function *object_function_at(struct place place)
{
    const struct api_function *found = NULL;
    Word first, last;

    if (!place.object || !VG_(lookupXA)(place.object->functions, &place.address, &first, &last))
        return NULL;
    for (; first <= last; first++) {
        const struct function_symbol *symbol = VG_(indexXA)(place.object->functions, first);

        if (!found || symbol->function.signature != TAKES_UNKNOWN)
            found = &symbol->function;
    }
    return found;
}

bool object_has_api_slot(struct place place)
{
    Word index;

    if (!place.object || !VG_(lookupXA)(place.object->slots, &place.address, &index, NULL))
        return false;

    const struct slot *slot = VG_(indexXA)(place.object->slots, index);
    return VG_(OSetGen_Contains)(exported, &slot->name);
}

struct sized_symbol *object_symbol_at(struct place place)
{
    struct sized_symbol *found = NULL;

    for (Word low = 0, high = place.object ? VG_(sizeXA)(place.object->symbols) : 0; low < high;) {
        const Word middle = (low + high) / 2;
        struct sized_symbol *symbol = VG_(indexXA)(place.object->symbols, middle);

        if (symbol->extent.start > place.address) {
            high = middle;
        } else {
            found = symbol;
            low = middle + 1;
        }
    }
    return found && place.address - found->extent.start < found->extent.bytes ? found : NULL;
}

/* The segments are in the order of their addresses. */
struct extent object_extent(const struct object *object)
{
    struct extent extent = {0};

    for (uint32_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];

        if (segment->p_type != PT_LOAD)
            continue;
        extent.start = extent.bytes ? extent.start : segment->p_vaddr;
        extent.bytes = segment->p_vaddr + segment->p_memsz - extent.start;
    }
    return extent;
}

enum audit_linkage object_linkage(const struct object *library)
{
    return library->linkage;
}

bool object_is_runtime(const struct object *object)
{
    return object && object->traits.is_runtime;
}

uint64_t object_number(const struct object *object)
{
    return object ? object->inode ^ object->device << 40 : 0;
}

struct audit_site object_announce(struct place place)
{
    const uint64_t number = object_number(place.object);

    if (place.object && !place.object->is_announced) {
        audit_ring_tell(AUDIT_OBJECT, place.object->traits.path, number);
        place.object->is_announced = true;
    }
    return (struct audit_site){number, place.address};
}
