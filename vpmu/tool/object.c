/* Valgrind's own reader of symbols takes in all debugging information too, which would be most of
 * a short program's time. */
#include "object.h"

#include <linux/elf.h>

#include "pub_tool_xarray.h"

#include "audit_ring.h"

#define SECTION_BYTES_MAX (UINT64_C(1) << 31)
#define R_X86_64_GLOB_DAT 6
#define R_X86_64_JUMP_SLOT 7

struct symbol {
    uint64_t address;
    const struct api_function *function; /* NULL for a slot */
};

struct object {
    struct object *next;
    uint64_t device, inode;
    char *path;
    Elf64_Phdr *segments;
    uint32_t segment_count;
    XArray *symbols;
    bool is_library, is_drop_in, has_main, is_announced;
};

struct reader {
    int fd;
    const Elf64_Shdr *sections;
    uint32_t section_count;
};

struct symbol_table {
    Elf64_Sym *symbols;
    char *names;
    uint64_t count, name_bytes;
};

static struct object *objects;

/* With a null byte after it; or NULL. */
static void *read_part(int fd, uint64_t offset, uint64_t bytes)
{
    char *part = bytes && bytes < SECTION_BYTES_MAX ? VG_(calloc)("vpmu.elf", bytes + 1, 1) : NULL;

    if (!part || HOST_CALL(pread64, fd, (uint64_t)part, bytes, offset) == (int64_t)bytes)
        return part;
    VG_(free)(part);
    return NULL;
}

static struct symbol_table read_table(const struct reader *reader, const Elf64_Shdr *section)
{
    if (section->sh_link >= reader->section_count)
        return (struct symbol_table){0};

    const Elf64_Shdr *names = &reader->sections[section->sh_link];
    struct symbol_table table = {read_part(reader->fd, section->sh_offset, section->sh_size),
                                 read_part(reader->fd, names->sh_offset, names->sh_size), 0,
                                 names->sh_size};
    table.count = table.symbols && table.names ? section->sh_size / sizeof(Elf64_Sym) : 0;
    return table;
}

static const char *name_of(const struct symbol_table *table, uint64_t index)
{
    return index < table->count && table->symbols[index].st_name < table->name_bytes
               ? table->names + table->symbols[index].st_name
               : "";
}

static bool wants_drop_in(void)
{
    const char *value = VG_(getenv)("PAPI_RDPMC_DROP_IN");

    return value && !VG_(strcmp)(value, "1");
}

static void take_functions(struct object *object, const struct symbol_table *table)
{
    for (uint64_t i = 0; i < table->count; i++) {
        const Elf64_Sym *symbol = &table->symbols[i];
        const char *name = name_of(table, i);

        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF)
            continue;

        const struct api_function *function = audit_function_named(name);
        if (function)
            VG_(addToXA)(object->symbols, &(struct symbol){symbol->st_value, function});
        object->is_library |= function && function->kind != AUDIT_NONE;
        object->is_drop_in |= function && !VG_(strcmp)(name, "papi_rdpmc_front") && wants_drop_in();
        object->has_main |= !VG_(strcmp)(name, "main");
    }
}

static void take_slots(struct object *object, const struct reader *reader,
                       const Elf64_Shdr *section, const struct symbol_table *table)
{
    Elf64_Rela *relocations = read_part(reader->fd, section->sh_offset, section->sh_size);

    for (uint64_t i = 0; relocations && i < section->sh_size / sizeof *relocations; i++) {
        const uint64_t type = ELF64_R_TYPE(relocations[i].r_info);

        if ((type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT) &&
            audit_function_named(name_of(table, ELF64_R_SYM(relocations[i].r_info))))
            VG_(addToXA)(object->symbols, &(struct symbol){relocations[i].r_offset, NULL});
    }
    VG_(free)(relocations);
}

static void take_symbols(struct object *object, const struct reader *reader)
{
    const Elf64_Shdr *const sections = reader->sections, *const end =
                                                             sections + reader->section_count;

    for (const Elf64_Shdr *section = sections; section < end; section++) {
        if (section->sh_type != SHT_SYMTAB && section->sh_type != SHT_DYNSYM)
            continue;

        const struct symbol_table table = read_table(reader, section);
        take_functions(object, &table);
        for (const Elf64_Shdr *user = sections; user < end; user++) {
            if (user->sh_type == SHT_RELA && user->sh_link == section - sections &&
                section->sh_type == SHT_DYNSYM)
                take_slots(object, reader, user, &table);
        }
        VG_(free)(table.symbols);
        VG_(free)(table.names);
    }
}

static void read_object(struct object *object)
{
    const int fd = VG_(fd_open)(object->path, VKI_O_RDONLY, 0);
    Elf64_Ehdr *header = fd < 0 ? NULL : read_part(fd, 0, sizeof *header);

    if (header && !VG_(memcmp)(header->e_ident, ELFMAG, SELFMAG)) {
        Elf64_Shdr *sections = read_part(fd, header->e_shoff, header->e_shnum * sizeof *sections);

        object->segments = read_part(fd, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
        object->segment_count = object->segments ? header->e_phnum : 0;
        if (sections)
            take_symbols(object, &(struct reader){fd, sections, header->e_shnum});
        VG_(free)(sections);
    }
    VG_(free)(header);
    if (fd >= 0)
        VG_(close)(fd);
}

static Int compare_symbols(const void *a, const void *b)
{
    const struct symbol *first = a, *second = b;

    return (first->address > second->address) - (first->address < second->address);
}

static struct object *object_of(const NSegment *segment)
{
    for (struct object *object = objects; object; object = object->next) {
        if (object->inode == segment->ino && object->device == segment->dev)
            return object;
    }

    const char *path = VG_(am_get_filename)(segment);
    if (!path)
        return NULL;

    struct object read = {objects, segment->dev, segment->ino,
                          .path = VG_(strdup)("vpmu.path", path)};
    read.symbols = VG_(newXA)(VG_(malloc), "vpmu.symbols", VG_(free), sizeof(struct symbol));
    read_object(&read);
    VG_(setCmpFnXA)(read.symbols, compare_symbols);
    VG_(sortXA)(read.symbols);
    objects = VG_(malloc)("vpmu.object", sizeof read);
    *objects = read;
    return objects;
}

struct place object_place(uint64_t address)
{
    const NSegment *mapped = VG_(am_find_nsegment)(address);

    if (!mapped || mapped->kind != SkFileC)
        return (struct place){NULL, address};

    /* Allocating may move Valgrind's segments. */
    const uint64_t offset = address - mapped->start + (uint64_t)mapped->offset;
    struct object *object = object_of(mapped);
    for (uint32_t i = 0; object && i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];

        if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz)
            return (struct place){object, offset - segment->p_offset + segment->p_vaddr};
    }
    return (struct place){NULL, address};
}

/* Of a function's several names, one that is recorded wins. */
static const struct symbol *symbol_at(struct place place)
{
    const struct symbol *found = NULL;
    Word first, last;

    if (!place.object ||
        !VG_(lookupXA)(place.object->symbols, &(struct symbol){place.address, NULL}, &first, &last))
        return NULL;
    for (; first <= last; first++) {
        const struct symbol *symbol = VG_(indexXA)(place.object->symbols, first);

        if (!found || (symbol->function && symbol->function->name))
            found = symbol;
    }
    return found;
}

/* A program may call a function of its own PAPI_something. */
const struct api_function *object_function_at(struct place place)
{
    const struct symbol *symbol = symbol_at(place);

    return symbol && place.object->is_library ? symbol->function : NULL;
}

bool object_has_api_slot(struct place place)
{
    const struct symbol *symbol = symbol_at(place);

    return symbol && !symbol->function;
}

enum audit_linkage object_linkage(const struct object *library)
{
    if (library->is_drop_in)
        return LINKAGE_DROP_IN;
    return library->has_main ? LINKAGE_STATIC : LINKAGE_SHARED;
}

uint64_t object_announce(struct object *object)
{
    if (!object)
        return 0;

    const uint64_t number = object->inode ^ object->device << 40;
    if (!object->is_announced) {
        struct audit_record *record = audit_ring_claim(AUDIT_OBJECT);

        record->library = number;
        VG_(strncpy)(record->text, object->path, sizeof record->text - 1);
        record->text[sizeof record->text - 1] = '\0';
        audit_ring_publish();
    }
    object->is_announced = true;
    return number;
}
