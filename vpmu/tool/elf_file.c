/* Nothing that the file says of its own sizes is trusted. */
#include "elf_file.h"

#define SECTION_BYTES_MAX (UINT64_C(1) << 31)

/* With a null byte after it; or NULL. */
static void *read_part(int fd, uint64_t offset, uint64_t bytes)
{
    char *part = bytes && bytes < SECTION_BYTES_MAX ? VG_(calloc)("vpmu.elf", bytes + 1, 1) : NULL;

    if (!part || HOST_CALL(pread64, fd, (uint64_t)part, bytes, offset) == (int64_t)bytes)
        return part;
    VG_(free)(part);
    return NULL;
}

struct elf_file elf_open(const char *path)
{
    struct elf_file file = {.fd = VG_(fd_open)(path, VKI_O_RDONLY, 0)};
    Elf64_Ehdr *header = file.fd < 0 ? NULL : read_part(file.fd, 0, sizeof *header);

    if (header && !VG_(memcmp)(header->e_ident, ELFMAG, SELFMAG)) {
        file.sections = read_part(file.fd, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
        file.segments = read_part(file.fd, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
        file.section_count = file.sections ? header->e_shnum : 0;
        file.segment_count = file.segments ? header->e_phnum : 0;
    }
    VG_(free)(header);
    return file;
}

void elf_close(struct elf_file *file)
{
    VG_(free)(file->sections);
    if (file->fd >= 0)
        VG_(close)(file->fd);
}

bool elf_code_address(const Elf64_Phdr *segments, uint32_t count, uint64_t offset,
                      uint64_t *address)
{
    for (uint32_t i = 0; i < count; i++) {
        const Elf64_Phdr *segment = &segments[i];
        const uint64_t start = VG_PGROUNDDN(segment->p_offset);

        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
            offset - start < segment->p_offset + segment->p_filesz - start) {
            *address = offset - segment->p_offset + segment->p_vaddr;
            return true;
        }
    }
    return false;
}

struct elf_symbols elf_read_symbols(const struct elf_file *file, const Elf64_Shdr *section)
{
    if (section->sh_link >= file->section_count)
        return (struct elf_symbols){0};

    const Elf64_Shdr *names = &file->sections[section->sh_link];
    struct elf_symbols symbols = {read_part(file->fd, section->sh_offset, section->sh_size),
                                  read_part(file->fd, names->sh_offset, names->sh_size), 0,
                                  names->sh_size};
    symbols.count = symbols.of && symbols.names ? section->sh_size / sizeof(Elf64_Sym) : 0;
    return symbols;
}

Elf64_Rela *elf_read_relocations(const struct elf_file *file, const Elf64_Shdr *section)
{
    return read_part(file->fd, section->sh_offset, section->sh_size);
}

const char *elf_symbol_name(const struct elf_symbols *symbols, uint64_t index)
{
    return index < symbols->count && symbols->of[index].st_name < symbols->name_bytes
               ? symbols->names + symbols->of[index].st_name
               : "";
}
