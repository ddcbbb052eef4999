/* The loaded objects, and the slots through which they call other objects' functions. */
#include "binding.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE_BYTES 4096

struct relocations {
    const Elf64_Rela *first;
    uint64_t bytes;
};

struct tables {
    struct relocations lazy, eager;
    const Elf64_Sym *symbols;
    const char *names;
    uint64_t soname; /* among the names; the first of them is empty */
};

struct segments {
    const struct link_map *object;
    const Elf64_Phdr *first, *end;
};

struct search {
    uintptr_t address;
    const struct link_map *found;
};

static int take_if_holding(struct dl_phdr_info *loaded, size_t bytes, void *wanted)
{
    struct search *search = wanted;

    (void)bytes;
    for (uint32_t i = 0; i < loaded->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &loaded->dlpi_phdr[i];

        if (segment->p_type != PT_LOAD ||
            search->address - loaded->dlpi_addr - segment->p_vaddr >= segment->p_memsz)
            continue;
        search->found = binding_program();
        while (search->found && search->found->l_name != loaded->dlpi_name)
            search->found = search->found->l_next;
        return 1;
    }
    return 0;
}

/* dladdr would search the object's symbols too, which takes tens of thousands of instructions. */
const struct link_map *binding_object_at(uintptr_t address)
{
    struct search search = {address, NULL};

    dl_iterate_phdr(take_if_holding, &search);
    return search.found;
}

const struct link_map *binding_program(void)
{
    return _r_debug.r_map;
}

const char *binding_name(const struct link_map *object)
{
    return *object->l_name ? object->l_name : program_invocation_name;
}

static struct tables tables_of(const struct link_map *object)
{
    struct tables tables = {0};

    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        const uint64_t value = entry->d_un.d_val;
        /* glibc has added the load address, unless the section is read-only. */
        const uintptr_t address = value < object->l_addr ? object->l_addr + value : value;

        if (entry->d_tag == DT_JMPREL)
            tables.lazy.first = (const Elf64_Rela *)address;
        else if (entry->d_tag == DT_PLTRELSZ)
            tables.lazy.bytes = value;
        else if (entry->d_tag == DT_RELA)
            tables.eager.first = (const Elf64_Rela *)address;
        else if (entry->d_tag == DT_RELASZ)
            tables.eager.bytes = value;
        else if (entry->d_tag == DT_SYMTAB)
            tables.symbols = (const Elf64_Sym *)address;
        else if (entry->d_tag == DT_STRTAB)
            tables.names = (const char *)address;
        else if (entry->d_tag == DT_SONAME)
            tables.soname = value;
    }
    return tables;
}

const char *binding_soname(const struct link_map *object)
{
    const struct tables tables = tables_of(object);

    return tables.names ? tables.names + tables.soname : "";
}

/* The relocation of slot `number` or of the next one, whose number it stores; NULL after the last.
 * An undefined function with a value is one whose address the program takes: the value is its own
 * stub, which is also what dlsym would give. */
static const Elf64_Rela *find_slot(const struct tables *tables, uint64_t *number, const char **name)
{
    const uint64_t lazy = tables->lazy.first ? tables->lazy.bytes / sizeof(Elf64_Rela) : 0,
                   eager = tables->eager.first ? tables->eager.bytes / sizeof(Elf64_Rela) : 0;

    for (; tables->symbols && tables->names && *number < lazy + eager; ++*number) {
        const Elf64_Rela *slot =
            *number < lazy ? &tables->lazy.first[*number] : &tables->eager.first[*number - lazy];
        const uint64_t type = ELF64_R_TYPE(slot->r_info);
        const Elf64_Sym *symbol = &tables->symbols[ELF64_R_SYM(slot->r_info)];

        *name = tables->names + symbol->st_name;
        if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
            (symbol->st_shndx != SHN_UNDEF || !symbol->st_value))
            return slot;
    }
    return NULL;
}

static int take_segments(struct dl_phdr_info *loaded, size_t bytes, void *wanted)
{
    struct segments *segments = wanted;

    (void)bytes;
    if (loaded->dlpi_name != segments->object->l_name)
        return 0;
    segments->first = loaded->dlpi_phdr;
    segments->end = loaded->dlpi_phdr + loaded->dlpi_phnum;
    return 1;
}

static struct segments segments_of(const struct link_map *object)
{
    struct segments segments = {object, NULL, NULL};

    dl_iterate_phdr(take_segments, &segments);
    return segments;
}

/* The dynamic linker protects the pages that lie before the end of such a segment. */
static bool is_read_only(const struct link_map *object, uintptr_t address)
{
    const struct segments segments = segments_of(object);

    for (const Elf64_Phdr *segment = segments.first; segment != segments.end; segment++) {
        const uintptr_t start = object->l_addr + segment->p_vaddr;

        if (segment->p_type == PT_GNU_RELRO && address >= start &&
            address < (start + segment->p_memsz) / PAGE_BYTES * PAGE_BYTES)
            return true;
    }
    return false;
}

static void write_slot(const struct link_map *object, uintptr_t *slot, uintptr_t target)
{
    char *page = (char *)slot - (uintptr_t)slot % PAGE_BYTES;

    if (!is_read_only(object, (uintptr_t)slot)) {
        *slot = target;
    } else if (mprotect(page, PAGE_BYTES, PROT_READ | PROT_WRITE) == 0) {
        *slot = target;
        mprotect(page, PAGE_BYTES, PROT_READ);
    }
}

void binding_fill(const struct link_map *object, binding_choice *choose)
{
    const struct tables tables = tables_of(object);
    const Elf64_Rela *relocation;
    const char *name;

    for (uint64_t number = 0; (relocation = find_slot(&tables, &number, &name)); number++) {
        uintptr_t *slot = (uintptr_t *)(object->l_addr + relocation->r_offset);
        const uintptr_t target = choose(object, name, *slot);

        if (target && target != *slot)
            write_slot(object, slot, target);
    }
}

bool binding_has_slot(const struct link_map *object, const char *name)
{
    const struct tables tables = tables_of(object);
    const char *found;

    for (uint64_t number = 0; find_slot(&tables, &number, &found); number++) {
        if (!strcmp(found, name))
            return true;
    }
    return false;
}

bool binding_has_text(const struct link_map *object, const char *text)
{
    const struct segments segments = segments_of(object);

    for (const Elf64_Phdr *segment = segments.first; segment != segments.end; segment++) {
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
            memmem((const char *)(object->l_addr + segment->p_vaddr), segment->p_filesz, text,
                   strlen(text)))
            return true;
    }
    return false;
}
